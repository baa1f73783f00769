package org.skybridge.zenoh.ros;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.QueryTable;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * The gateway's server of one ROS service: a complete queryable and a token, as in rmw_zenoh. The queryable is under
 * every hash, since neither DDS nor XRCE gives a service's hash.
 */
final class ServiceQueryable implements Declaration.Handler, GraphTokens.Member {
    private static final String MISMATCH = "type_hash_mismatch";

    private final ZenohNetwork network;
    private final ZenohContext context;
    private final Topic service;
    private final KeyExpr pattern;
    private final Requests requests;
    private final FindingSet findings;
    private final GraphTokens.Entry entry;
    private final List<Handle> held;
    private final Set<Call> unanswered = new LinkedHashSet<>();
    private final Sample request = new Sample();

    /** An unanswered call. The router limits their number, and ends each. */
    private final class Call implements Caller {
        private final QueryTable.OpenQuery query;
        private final KeyExpr key;
        private final byte[] attachment;

        Call(QueryTable.OpenQuery query, KeyExpr key, byte[] attachment) {
            this.query = query;
            this.key = key;
            this.attachment = attachment;
        }

        @Override
        public void onReply(Sample reply) {
            if (reply.encoding() == Sample.Encoding.OPAQUE) {
                context.drops().notCdr.increment();
            } else if (unanswered.contains(this)) {
                Message message = context.message();
                WireWriter head = message.start(reply.buffer(), reply.offset(), reply.length());
                query.startReply(head, key, reply.receivedNs());
                head.u8(Zenoh.PUT | (attachment.length > 0 ? Zenoh.EXTENDED : 0));
                if (attachment.length > 0) {
                    WriterMetadata.restamp(
                            attachment, context.link().wallNs(context.link().nowNs()));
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

    ServiceQueryable(ZenohNetwork network, Topic service, KeyExpr pattern, long id, Requests requests) {
        this.network = network;
        this.context = network.context;
        this.service = service;
        this.pattern = pattern;
        this.requests = requests;
        this.findings = new FindingSet(context.link().health());
        this.entry = network.graph.add(service, LivelinessTokens.SERVER, id, TopicKeys.hashOf(service));
        this.held = List.of(
                entry,
                network.broker.declare(Declaration.completeQueryable(pattern, this)),
                network.bridges.whileAnnounced(
                        LivelinessTokens.CLIENT,
                        service,
                        key -> network.broker.declare(Declaration.completeQueryable(key, this))),
                network.graph.watch(service));
    }

    /** Ignores a query with a wildcard: a search must not run a command. */
    @Override
    public boolean accepts(KeyExpr key) {
        String hash = TopicKeys.hashOf(key);
        if (hash.isEmpty()) {
            return service.match() != HashMatch.SAME && key.text().equals(BridgeTokens.keyOf(service));
        }
        return !service.match().isSelective() || TopicKeys.agrees(service, hash);
    }

    @Override
    public void onQuery(QueryTable.OpenQuery query, KeyExpr key, Payload body, long receivedNs) {
        String hash = TopicKeys.hashOf(key);
        if (network.vehicleTokens.withholds(pattern)) {
            context.drops().vehicleRefused.increment();
            query.close();
            return;
        }
        if (!hash.isEmpty() && !TopicKeys.agrees(service, hash)) {
            reportMismatch(hash);
            query.close();
            return;
        }
        Sample.Encoding encoding = ValueFormat.ROS.read(body, request, network.textBuffer, context.drops());
        if (encoding == null) {
            query.close();
            return;
        }
        Call call = new Call(query, key, WriterMetadata.attachment(body));
        unanswered.add(call);
        requests.call(request.stamp(encoding, 0, 0, receivedNs), call);
    }

    private void reportMismatch(String hash) {
        context.drops().hashMismatch.increment();
        findings.raise(
                MISMATCH,
                pattern.text(),
                "a client of " + service.name() + " wants " + hash + ", but the service is " + service.hash(),
                "Build both sides from the same definition of " + service.type() + ".");
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        entry.nameNodes(nodes);
    }

    @Override
    public void close() {
        if (network.forget(this)) {
            held.forEach(Handle::close);
            List.copyOf(unanswered).forEach(Call::onFailure);
            findings.close();
        }
    }
}
