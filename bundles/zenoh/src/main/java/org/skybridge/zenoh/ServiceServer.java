package org.skybridge.zenoh;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/**
 * A server of ours, as rmw_zenoh has one: a complete queryable and a token. The queryable is under every hash, since a
 * service's own is not known from DDS or XRCE.
 */
final class ServiceServer implements Declaration.Local, Graph.Member {
    private static final String MISMATCH = "type_hash_mismatch";

    private final Endpoints endpoints;
    private final Node node;
    private final Topic service;
    private final KeyExpr pattern;
    private final Requests requests;
    private final Graph.Entry entry;
    private final List<Handle> held;
    private final Set<Call> unanswered = new LinkedHashSet<>();
    private final Sample request = new Sample();

    /** The router bounds these, and ends each. */
    private final class Call implements Caller {
        private final Queries.Promise query;
        private final KeyExpr key;
        private final byte[] attachment;

        Call(Queries.Promise query, KeyExpr key, byte[] attachment) {
            this.query = query;
            this.key = key;
            this.attachment = attachment;
        }

        @Override
        public void onReply(Sample reply) {
            if (reply.encoding() == Sample.Encoding.OPAQUE) {
                node.drops().notCdr.increment();
            } else if (unanswered.contains(this)) {
                Message message = node.message();
                WireWriter head = message.start(reply.buffer(), reply.offset(), reply.length());
                head.u8(Wire.RESPONSE | Wire.SUFFIX).varint(query.id).key(key).u8(Wire.REPLY);
                head.u8(Wire.PUT | (attachment.length > 0 ? Wire.EXTENDED : 0));
                if (attachment.length > 0) {
                    Stamps.restamp(attachment, node.link().wallNs(node.link().nowNs()));
                    head.u8(Wire.EXT_ATTACHMENT).sized(attachment);
                }
                Values.ROS.writePrefix(head, reply);
                query.asker.outbox.send(message);
            }
            onFailure();
        }

        /** The query ends, and so tells the caller that nothing more will come. */
        @Override
        public void onFailure() {
            if (unanswered.remove(this)) {
                query.close();
            }
        }
    }

    ServiceServer(Endpoints endpoints, Topic service, KeyExpr pattern, long id, Requests requests) {
        this.endpoints = endpoints;
        this.node = endpoints.node;
        this.service = service;
        this.pattern = pattern;
        this.requests = requests;
        this.entry = endpoints.graph.add(service, Tokens.SERVER, id, TopicKeys.hashOf(service));
        this.held = List.of(
                entry,
                endpoints.broker.declare(Declaration.completeQueryable(pattern, this)),
                endpoints.graph.watch(service));
    }

    /** A query with a wildcard is someone looking around, and must not run a command. */
    @Override
    public boolean accepts(KeyExpr key) {
        return !TopicKeys.hashOf(key).isEmpty();
    }

    @Override
    public void onQuery(Queries.Promise query, KeyExpr key, Payload body, long receivedNs) {
        String hash = TopicKeys.hashOf(key);
        if (!TopicKeys.agrees(service, hash)) {
            reportMismatch(hash);
            query.close();
            return;
        }
        Sample.Encoding encoding = Values.ROS.read(body, request, endpoints.text, node.drops());
        if (encoding == null) {
            query.close();
            return;
        }
        Call call = new Call(query, key, Stamps.attachment(body));
        unanswered.add(call);
        requests.call(request.stamp(encoding, 0, 0, receivedNs), call);
    }

    private void reportMismatch(String hash) {
        node.drops().hashMismatch.increment();
        node.link()
                .health()
                .raise(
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
        if (endpoints.forget(this)) {
            held.forEach(Handle::close);
            List.copyOf(unanswered).forEach(Call::onFailure);
            node.link().health().clear(MISMATCH, pattern.text());
        }
    }
}
