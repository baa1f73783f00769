package org.skybridge.zenoh.fleet;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Mark;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.EndpointToken;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.SharedHandles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Query;

/**
 * Answers other gateways' questions for this one's time, and asks for theirs. It asks the gateway at the other end of a
 * session, which dates all that it passes on. Behind any other router it asks each gateway that has an endpoint on a
 * routed name. So the clock is known before the first command comes, and vehicles do not ask each other.
 */
public final class ClockQueries implements Declaration.Handler {
    private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(5);

    /** The first answers come behind a new session's declarations, so better ones are fetched soon. */
    private static final long FIRST_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private record Gateway(Face via, Zid zid) {}

    /** The questions to one gateway. One is open at a time. */
    private final class Asker implements Declaration.Handler, Handle {
        final Gateway gateway;
        final Task task = link.task("zenoh clock", this::ask);
        int answers;
        long askedNs;
        boolean closed;

        Asker(Gateway gateway) {
            this.gateway = gateway;
            ask();
        }

        void ask() {
            askedNs = link.nowNs();
            broker.queries.ask(gateway.via(), ZenohContext.clockKey(gateway.zid()), "", this);
        }

        @Override
        public void onReply(Face from, Payload put) {
            answers = !closed && ages.onAnswer(from, put, askedNs) ? 0 : answers + 1;
        }

        @Override
        public void onEnd() {
            if (!closed) {
                task.at(link.nowNs() + (answers < GatewayClock.FIRST_ANSWERS ? FIRST_INTERVAL_NS : INTERVAL_NS));
            }
        }

        @Override
        public void close() {
            closed = true;
            task.close();
        }
    }

    private final LinkContext link;
    private final Broker broker;
    private final SampleAges ages;
    private final SharedHandles<Gateway> askers = new SharedHandles<>(Asker::new);

    public ClockQueries(ZenohContext context, Broker broker, SampleAges ages) {
        this.link = context.link();
        this.broker = broker;
        this.ages = ages;
        broker.declare(DeclarationKind.QUERYABLE, ZenohContext.clockKey(context.zid()), this, true);
    }

    @Override
    public void onQuery(Face from, Query query, Payload body) {
        WireWriter head = query.startReply(from.context.message().start(), query.key, link.nowNs());
        head.u8(Zenoh.PUT | Zenoh.ENCODED);
        WriterMetadata.writeMark(head, from, link.exchange().mark().origin(0), link.nowNs());
        head.varint(0);
        query.sendReply();
    }

    public void onOpened(Face face) {
        if (face.isGateway) {
            face.held.add(askers.hold(new Gateway(face, face.remote.zid())));
        }
    }

    /** For another's token, with what it says if it is an endpoint's. */
    public void onToken(Face from, Declaration token, @Nullable EndpointToken endpoint) {
        Mark gateway = LivelinessTokens.linkOf(token.key);
        if (from.isGateway || !from.leadsToGateways) {
            return;
        } else if (!gateway.equals(Mark.NONE)) {
            // A gateway that has gone may return by another way.
            token.held.add(() -> ages.onPathLost(from, gateway.gateway()));
        } else if (endpoint != null
                && endpoint.zid().isGateway()
                && !endpoint.isBridged()
                && isRouted(token.key, endpoint)) {
            token.held.add(askers.hold(new Gateway(from, endpoint.zid())));
        }
    }

    /** A router reports ROS endpoints only on routed names, but every gateway's plain publishers. */
    private boolean isRouted(KeyExpr token, EndpointToken endpoint) {
        return !LivelinessTokens.OF_GATEWAYS.intersects(token)
                || link.exchange().routedNames().stream().anyMatch(names -> names.matches(endpoint.keys()));
    }
}
