package org.skybridge.zenoh.ros;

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
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.QueryTable;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * The gateway's client of one ROS service. A call is a query to the session that has announced a server, under that
 * server's hash. The query asks for the best queryable, where rmw_zenoh asks for all, so that a router beyond that
 * session runs the call once.
 */
final class ServiceQuerier implements CallNetwork.Client, GraphTokens.Member {
    private static final int PLAIN_ENCODING = 0;

    private final ZenohNetwork network;
    private final ZenohContext context;
    private final Topic service;
    private final KeyExpr pattern;
    private final Replies replies;
    private final QueryTable.RequestExtensions extensions = new QueryTable.RequestExtensions().reset();
    private final GraphTokens.Entry entry;
    private final List<Handle> held;
    private final Sample reply = new Sample();
    private final DropReport deviceDrops;
    private long sequence;

    private final class Call implements Declaration.Handler {
        private final long number;

        Call(long number) {
            this.number = number;
        }

        @Override
        public void onReply(Face from, Payload put, long receivedNs) {
            Sample.Encoding encoding = ValueFormat.ROS.read(put, reply, network.textBuffer, context.drops());
            if (encoding != null) {
                replies.reply(number, reply.stamp(encoding, 0, 0, receivedNs));
            }
        }
    }

    ServiceQuerier(ZenohNetwork network, Service service, KeyExpr pattern, long id, Replies replies) {
        this.network = network;
        this.context = network.context;
        this.service = TopicKeys.topic(service);
        this.deviceDrops = context.link().exchange().dropsOf(this.service.name());
        this.pattern = pattern;
        this.replies = replies;
        this.entry = network.graph.add(this.service, LivelinessTokens.CLIENT, id, TopicKeys.hashOf(this.service));
        this.held = List.of(entry, network.graph.watch(this.service));
        extensions.timeoutMs = TimeUnit.NANOSECONDS.toMillis(service.replyTimeoutNs());
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        if (request.encoding() == Sample.Encoding.OPAQUE) {
            context.drops().notCdr.increment();
            return true;
        }
        OfferReporter.Server server = choose();
        if (server == null || !server.face().sender.takesSample()) {
            return false;
        }
        byte[] gid = entry.gid();
        WireWriter head = context.message().start(request.buffer(), request.offset(), request.length());
        QueryTable queries = network.broker.queries;
        if (queries.startRequest(head, server.face(), server.key(), extensions, new Call(call))) {
            // The value is the last extension, since it ends the message.
            head.u8(Zenoh.QUERY | Zenoh.EXTENDED).u8(Zenoh.EXT_QUERY_ATTACHMENT | Zenoh.EXTENDED);
            WriterMetadata.writeAttachment(head, ++sequence, context.link().wallNs(request.receivedNs()), gid);
            head.u8(Zenoh.EXT_QUERY_VALUE)
                    .varint(1L + ValueFormat.HEADER_BYTES + request.length())
                    .varint(PLAIN_ENCODING);
            ValueFormat.writeHeader(head, request);
            server.face()
                    .sender
                    .send(
                            context.message(),
                            true,
                            expiresNs,
                            server.face().isPico ? deviceDrops : context.drops().ofOthers);
        }
        return true;
    }

    private OfferReporter.@Nullable Server choose() {
        for (OfferReporter.Server server : network.offers.servers(pattern)) {
            if (TopicKeys.agrees(service, TopicKeys.hashOf(server.key()))
                    && !server.face().refuses(server.key())) {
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
        if (network.forget(this)) {
            held.forEach(Handle::close);
        }
    }
}
