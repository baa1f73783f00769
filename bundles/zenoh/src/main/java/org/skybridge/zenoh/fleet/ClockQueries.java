package org.skybridge.zenoh.fleet;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Mark;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.QueryTable;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * Answers other gateways' questions for this one's time, and asks for theirs. It asks the gateway at the other end of a
 * session, which dates all that it passes on. Behind any other router it asks each gateway that has an endpoint on a
 * routed name. So the clock is known before the first command comes, and vehicles do not ask each other.
 */
public final class ClockQueries implements Declaration.Handler, Handle {

    private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(5);

    /** The first answers come behind a new session's declarations, so better ones are fetched soon. */
    private static final long FIRST_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private record Gateway(Face via, Zid zid) {}

    /** The questions to one gateway. One is open at a time. */
    private final class Asker implements Declaration.Handler {
        final Gateway gateway;
        final Task task = context.link().task("zenoh clock", this::ask);
        int holders;
        int answers;

        long askedNs;

        Asker(Gateway gateway) {
            this.gateway = gateway;
        }

        void ask() {
            askedNs = context.link().nowNs();
            broker.queries.ask(gateway.via(), ZenohContext.clockKey(gateway.zid()), "", this);
        }

        @Override
        public void onReply(Face from, Payload put, long receivedNs) {
            if (holders > 0) {
                answers = ages.onAnswer(from, put, askedNs) ? 0 : answers + 1;
            }
        }

        @Override
        public void onEnd() {
            if (holders > 0) {
                task.at(context.link().nowNs()
                        + (answers < GatewayClock.FIRST_ANSWERS ? FIRST_INTERVAL_NS : INTERVAL_NS));
            }
        }
    }

    private final ZenohContext context;
    private final Broker broker;
    private final SampleAges ages;
    private final Map<Gateway, Asker> askers = new HashMap<>();

    /** By the session or token that is the reason to ask. */
    private final Map<Object, Asker> reasons = new HashMap<>();

    public ClockQueries(ZenohContext context, Broker broker, SampleAges ages) {
        this.context = context;
        this.broker = broker;
        this.ages = ages;
        broker.declare(Declaration.completeQueryable(ZenohContext.clockKey(context.zid()), this));
    }

    @Override
    public void onQuery(QueryTable.OpenQuery query, KeyExpr key, Payload body, long receivedNs) {
        long nowNs = context.link().nowNs();
        WireWriter head =
                query.startReply(context.message().start(), key, nowNs).u8(Zenoh.PUT | Zenoh.ENCODED);
        WriterMetadata.writeMark(
                head, query.asker, context.link().exchange().mark().origin(0), nowNs);
        head.varint(0);
        query.sendReply();
        query.close();
    }

    public void onOpened(Face face) {
        if (face.isGateway) {
            hold(face, new Gateway(face, face.remote.zid()));
        }
    }

    public void onToken(Face from, Declaration token) {
        Zid zid = from.isGateway || !from.leadsToGateways ? null : LivelinessTokens.gatewayOfEndpoint(token.key);
        if (zid != null && !zid.equals(context.zid()) && isRouted(token.key)) {
            hold(token, new Gateway(from, zid));
        }
    }

    /** A router reports ROS endpoints only on routed names, but every gateway's plain publishers. */
    private boolean isRouted(KeyExpr token) {
        String key = String.valueOf(LivelinessTokens.keyOf(token));
        return !LivelinessTokens.OF_GATEWAYS.intersects(token)
                || context.link().exchange().routedNames().stream().anyMatch(names -> names.matches(key));
    }

    private void hold(Object reason, Gateway gateway) {
        Asker asker = askers.computeIfAbsent(gateway, Asker::new);
        reasons.put(reason, asker);
        if (asker.holders++ == 0) {
            asker.ask();
        }
    }

    public void onClosed(Face face) {
        release(face);
        ages.onClosed(face);
    }

    public void onTokenGone(Face from, Declaration token) {
        release(token);
        Mark link = LivelinessTokens.linkOf(token.key);
        if (!link.equals(Mark.NONE) && !from.isGateway) {
            ages.onPathLost(from, link.gateway());
        }
    }

    private void release(Object reason) {
        Asker asker = reasons.remove(reason);
        if (asker != null && --asker.holders == 0) {
            asker.task.close();
            askers.remove(asker.gateway);
        }
    }

    @Override
    public void close() {
        askers.values().forEach(asker -> asker.task.close());
    }
}
