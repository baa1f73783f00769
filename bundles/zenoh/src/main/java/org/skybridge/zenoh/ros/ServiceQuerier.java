package org.skybridge.zenoh.ros;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.PendingRequests;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Query;

/**
 * The gateway's client of one ROS service. A call is a query to the session that has announced a server, under that
 * server's hash. The query asks for the best queryable, where rmw_zenoh asks for all, so that a router beyond that
 * session runs the call once.
 */
final class ServiceQuerier extends Endpoint implements CallNetwork.Client {
    private static final int PLAIN_ENCODING = 0;

    private final Replies replies;
    private final long timeoutMs;
    private final GraphEntry entry;
    private final Sample reply = new Sample();
    private final DropReport deviceDrops;
    private final boolean isCommand;
    private long sequence;

    ServiceQuerier(ZenohNetwork network, Service service, long id, Replies replies) {
        super(network, TopicKeys.topic(service));
        this.replies = replies;
        this.timeoutMs = TimeUnit.NANOSECONDS.toMillis(service.replyTimeoutNs());
        this.deviceDrops = context.link().exchange().dropsOf(topic.name());
        this.isCommand = context.vehicleOf(pattern) != null;
        this.entry = held.add(new GraphEntry(this, LivelinessTokens.CLIENT, id, TopicKeys.hashOf(topic)));
    }

    @Override
    public boolean offer(long call, Sample value, long expiresNs) {
        if (value.encoding() == Sample.Encoding.OPAQUE) {
            context.drops().notCdr.increment();
            return true;
        }
        OfferReporter.Server server = choose();
        if (server == null || !server.face().sender.takes(isCommand ? Traffic.COMMAND : Traffic.CALL, server.key())) {
            return false;
        }
        Face to = server.face();
        byte[] gid = entry.gid();
        Query query = broker.queries.begin(server.key(), Zenoh.BEST_MATCHING, timeoutMs, repliesTo(call));
        WireWriter head = context.message().start(value.buffer(), value.offset(), value.length());
        PendingRequests.Request request = broker.queries.startRequest(head, to, query, value.receivedNs());
        if (request != null) {
            head.u8(Zenoh.QUERY | Zenoh.EXTENDED);
            if (!server.isBridge()) {
                head.u8(Zenoh.EXT_QUERY_ATTACHMENT | Zenoh.EXTENDED);
                WriterMetadata.writeAttachment(head, ++sequence, context.link().wallNs(value.receivedNs()), gid);
            }
            writeValue(head, to, value);
            request.send(isCommand, expiresNs, to.isPico || isCommand ? deviceDrops : context.drops().ofOthers);
        }
        query.close();
        return true;
    }

    private Declaration.Handler repliesTo(long call) {
        return new Declaration.Handler() {
            @Override
            public void onReply(Face from, Payload put) {
                Sample.Encoding encoding = ValueFormat.ROS.read(put, reply, network.textBuffer, context.drops());
                if (encoding != null) {
                    replies.reply(call, reply.stamp(encoding, 0, 0, put.receivedNs));
                }
            }
        };
    }

    /** The value is the last extension, since it ends the message. Past a router, only its mark can hold the stamp. */
    private void writeValue(WireWriter head, Face to, Sample value) {
        boolean marked = to.leadsToGateways && !to.isGateway;
        long encodingBytes = marked ? WriterMetadata.markBytes(to) : 1;
        head.u8(Zenoh.EXT_QUERY_VALUE).varint(encodingBytes + ValueFormat.HEADER_BYTES + value.length());
        if (marked) {
            WriterMetadata.writeMark(head, to, context.link().exchange().mark().origin(0), value.receivedNs());
        } else {
            head.varint(PLAIN_ENCODING);
        }
        ValueFormat.writeHeader(head, value);
    }

    private OfferReporter.@Nullable Server choose() {
        return network.offers.servers.intersecting(pattern).stream()
                .filter(server ->
                        TopicKeys.agrees(topic, server.hash()) && !server.face().refuses(server.key()))
                .findFirst()
                .orElse(null);
    }
}
