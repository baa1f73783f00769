package org.skybridge.zenoh;

import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/**
 * A client of ours. A call is a query to the session that has announced a server, under that server's hash. It asks
 * for the best queryable, where rmw_zenoh asks all, so that a router beyond runs it once.
 */
final class ServiceClient implements CallNetwork.Client, Graph.Member {
    private static final int PLAIN_ENCODING = 0;

    private final Endpoints endpoints;
    private final Node node;
    private final Topic service;
    private final KeyExpr pattern;
    private final Replies replies;
    private final Queries.Terms terms = new Queries.Terms().reset();
    private final Graph.Entry entry;
    private final List<Handle> held;
    private final Sample reply = new Sample();
    private final DropReport deviceDrops;
    private long sequence;

    private final class Call implements Declaration.Local {
        private final long number;

        Call(long number) {
            this.number = number;
        }

        @Override
        public void onReply(Face from, Payload put, long receivedNs) {
            Sample.Encoding encoding = Values.ROS.read(put, reply, endpoints.text, node.drops());
            if (encoding != null) {
                replies.reply(number, reply.stamp(encoding, 0, 0, receivedNs));
            }
        }
    }

    ServiceClient(Endpoints endpoints, Service service, KeyExpr pattern, long id, Replies replies) {
        this.endpoints = endpoints;
        this.node = endpoints.node;
        this.service = TopicKeys.topic(service);
        this.deviceDrops = node.link().exchange().dropsOf(this.service.name());
        this.pattern = pattern;
        this.replies = replies;
        this.entry = endpoints.graph.add(this.service, Tokens.CLIENT, id, TopicKeys.hashOf(this.service));
        this.held = List.of(entry, endpoints.graph.watch(this.service));
        terms.timeoutMs = TimeUnit.NANOSECONDS.toMillis(service.replyTimeoutNs());
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        if (request.encoding() == Sample.Encoding.OPAQUE) {
            node.drops().notCdr.increment();
            return true;
        }
        Offers.Server server = choose();
        if (server == null || !server.face().outbox.takesSample()) {
            return false;
        }
        byte[] gid = entry.gid();
        WireWriter head = node.message().start(request.buffer(), request.offset(), request.length());
        Queries queries = endpoints.broker.queries;
        if (queries.startRequest(head, server.face(), server.key(), terms, new Call(call))) {
            // The value is the last extension, since it ends the message.
            head.u8(Wire.QUERY | Wire.EXTENDED).u8(Wire.EXT_QUERY_ATTACHMENT | Wire.EXTENDED);
            Stamps.writeAttachment(head, ++sequence, node.link().wallNs(request.receivedNs()), gid);
            head.u8(Wire.EXT_QUERY_VALUE)
                    .varint(1L + Values.HEADER_BYTES + request.length())
                    .varint(PLAIN_ENCODING);
            Values.writeHeader(head, request);
            server.face()
                    .outbox
                    .send(
                            node.message(),
                            true,
                            expiresNs,
                            server.face().embedded ? deviceDrops : node.drops().ofOthers);
        }
        return true;
    }

    private Offers.@Nullable Server choose() {
        for (Offers.Server server : endpoints.offers.servers(pattern)) {
            if (TopicKeys.agrees(service, TopicKeys.hashOf(server.key()))
                    && !endpoints.broker.vehicles.refuses(server.face(), server.key())) {
                return server;
            }
        }
        return null;
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        entry.nameNodes(nodes);
    }

    @Override
    public void close() {
        if (endpoints.forget(this)) {
            held.forEach(Handle::close);
        }
    }
}
