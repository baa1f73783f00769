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
import org.skybridge.zenoh.session.Traffic;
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
    private final boolean isCommand;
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
        this.isCommand = context.vehicleOf(pattern) != null;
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
        if (server == null || !server.face().sender.takes(isCommand ? Traffic.COMMAND : Traffic.CALL, server.key())) {
            return false;
        }
        Face to = server.face();
        byte[] gid = entry.gid();
        WireWriter head = context.message().start(request.buffer(), request.offset(), request.length());
        QueryTable.Request query = network.broker.queries.startRequest(
                head, to, server.key(), extensions, request.receivedNs(), new Call(call));
        if (query != null) {
            head.u8(Zenoh.QUERY | Zenoh.EXTENDED);
            if (!server.isBridge()) {
                head.u8(Zenoh.EXT_QUERY_ATTACHMENT | Zenoh.EXTENDED);
                WriterMetadata.writeAttachment(head, ++sequence, context.link().wallNs(request.receivedNs()), gid);
            }
            writeValue(head, to, request);
            query.send(isCommand, expiresNs, to.isPico || isCommand ? deviceDrops : context.drops().ofOthers);
        }
        return true;
    }

    /** The value is the last extension, since it ends the message. Past a router, only its mark can hold the stamp. */
    private void writeValue(WireWriter head, Face to, Sample request) {
        boolean marked = to.leadsToGateways && !to.isGateway;
        head.u8(Zenoh.EXT_QUERY_VALUE)
                .varint((long) (marked ? WriterMetadata.markBytes(to) : 1)
                        + ValueFormat.HEADER_BYTES
                        + request.length());
        if (marked) {
            WriterMetadata.writeMark(head, to, context.link().exchange().mark().origin(0), request.receivedNs());
        } else {
            head.varint(PLAIN_ENCODING);
        }
        ValueFormat.writeHeader(head, request);
    }

    private OfferReporter.@Nullable Server choose() {
        for (OfferReporter.Server server : network.offers.servers(pattern)) {
            if (TopicKeys.agrees(service, server.hash()) && !server.face().refuses(server.key())) {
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
