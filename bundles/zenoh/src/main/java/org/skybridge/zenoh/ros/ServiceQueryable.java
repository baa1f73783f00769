package org.skybridge.zenoh.ros;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Query;

/**
 * The gateway's server of one ROS service: a complete queryable and a token, as in rmw_zenoh. The queryable is under
 * every hash, since neither DDS nor XRCE gives a service's hash.
 */
final class ServiceQueryable extends Endpoint implements Declaration.Handler {
    private final Requests requests;
    private final Set<Call> unanswered = new LinkedHashSet<>();
    private final Sample request = new Sample();

    /** An unanswered call. The router limits their number, and ends each. */
    private final class Call implements Caller {
        private final Query query;
        private final byte[] attachment;

        Call(Query query, byte[] attachment) {
            this.query = query;
            this.attachment = attachment;
        }

        @Override
        public void onReply(Sample reply) {
            if (reply.encoding() == Sample.Encoding.OPAQUE) {
                context.drops().notCdr.increment();
            } else if (unanswered.contains(this)) {
                WireWriter head = context.message().start(reply.buffer(), reply.offset(), reply.length());
                query.startReply(head, query.key, reply.receivedNs());
                head.u8(Zenoh.PUT | (attachment.length > 0 ? Zenoh.EXTENDED : 0));
                if (attachment.length > 0) {
                    LinkContext link = context.link();
                    WriterMetadata.restamp(attachment, link.wallNs(link.nowNs()));
                    head.u8(Zenoh.EXT_ATTACHMENT).sized(attachment);
                }
                ValueFormat.ROS.writePrefix(head, reply);
                query.sendReply();
            }
            onFailure();
        }

        /** Ends the query, which tells the caller that nothing more will come. */
        @Override
        public void onFailure() {
            if (unanswered.remove(this)) {
                query.close();
            }
        }
    }

    ServiceQueryable(ZenohNetwork network, Service service, long id, Requests requests) {
        super(network, TopicKeys.topic(service));
        this.requests = requests;
        held.add(() -> List.copyOf(unanswered).forEach(Call::onFailure));
        held.add(serve(pattern));
        held.add(network.bridges.whileAnnounced(LivelinessTokens.CLIENT, topic, this::serve));
        held.add(new GraphEntry(this, LivelinessTokens.SERVER, id, TopicKeys.hashOf(topic)));
    }

    private Handle serve(KeyExpr key) {
        return broker.declare(DeclarationKind.QUERYABLE, key, this, true);
    }

    /** Ignores a query with a wildcard: a search must not run a command. */
    @Override
    public boolean accepts(KeyExpr key) {
        String hash = TopicKeys.hashOf(key);
        if (hash.isEmpty()) {
            return topic.match() != HashMatch.SAME && key.text().equals(BridgeTokens.keyOf(topic));
        }
        return !topic.match().isSelective() || TopicKeys.agrees(topic, hash);
    }

    @Override
    public void onQuery(Face from, Query query, Payload body) {
        String hash = TopicKeys.hashOf(query.key);
        if (network.vehicleTokens.withholds(pattern)) {
            context.drops().vehicleRefused.increment();
        } else if (!hash.isEmpty() && !TopicKeys.agrees(topic, hash)) {
            context.drops().hashMismatch.increment();
            reportMismatch("client", hash, "the service is");
        } else {
            Sample.Encoding encoding = ValueFormat.ROS.read(body, request, network.textBuffer, context.drops());
            if (encoding != null) {
                Call call = new Call(query.hold(), WriterMetadata.attachment(body));
                unanswered.add(call);
                requests.call(request.stamp(encoding, 0, 0, body.writtenNs), call);
            }
        }
    }
}
