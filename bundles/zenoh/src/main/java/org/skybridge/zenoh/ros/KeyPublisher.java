package org.skybridge.zenoh.ros;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.PushDestination;
import org.skybridge.zenoh.routing.QueryTable;

/**
 * A {@link TopicPublisher} under one key. It owns the tokens, and writes the Puts. A durable one is what Zenoh calls an
 * advanced publisher: it has a queryable for its cache, and timestamps by which a subscriber joins the cache to the
 * live samples.
 */
final class KeyPublisher implements Declaration.Handler, GraphTokens.Member {
    private static final Pattern MOST_SAMPLES = Pattern.compile("(?:^|;)_max=(\\d{1,9})(?:;|$)");

    final KeyExpr key;

    private final TopicPublisher publisher;
    private final Broker broker;
    private final Message message;
    private final ZenohNetwork network;
    private final GraphTokens.@Nullable Entry entry;
    private final byte[] clock;
    private final long origin;
    private final Sample cached = new Sample();
    private final KeyExpr cacheKey;
    private final List<Handle> held = new ArrayList<>();
    private @Nullable Handle cacheToken;

    /** @param entry null under a bridge's key, for which the topic's other key has the tokens */
    KeyPublisher(
            ZenohNetwork network,
            TopicPublisher publisher,
            KeyExpr key,
            GraphTokens.@Nullable Entry entry,
            long origin) {
        this.publisher = publisher;
        this.network = network;
        this.broker = network.broker;
        this.message = network.context.message();
        this.key = key;
        this.origin = origin;
        this.entry = entry;
        if (entry != null) {
            held.add(entry);
        }
        // A subscriber remembers the last timestamp of each clock. So each writer has a clock of its own, which stays
        // the same when the writer's node changes.
        this.clock = LivelinessTokens.gid(KeyExpr.of(network.context.zid() + "/" + origin + "/" + key));
        this.cacheKey = KeyExpr.of(key + "/@adv/pub/" + Zid.fromWire(clock) + "/uhlc/_");
        if (publisher.cache != null) {
            held.add(broker.declare(new Declaration(DeclarationKind.QUERYABLE, cacheKey, this)));
            announceCache();
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        if (entry != null) {
            entry.nameNodes(nodes);
        }
    }

    /** Declares the cache's token anew, which makes subscribers ask for the cached samples. */
    void announceCache() {
        if (cacheToken != null) {
            cacheToken.close();
        }
        cacheToken = broker.declare(Declaration.token(cacheKey));
    }

    private byte[] gid() {
        return entry == null ? clock : entry.gid();
    }

    void push(PushDestination destination, Sample value, long sequence, long wallNs, long expiresNs) {
        byte[] gid = gid();
        Face to = destination.face();
        long qos = destination.isCommand() ? to.qos(Zenoh.COMMAND_QOS) : Zenoh.NO_QOS;
        WireWriter head = message.start(value.buffer(), value.offset(), value.length());
        writePut(destination.startPush(head, qos, value.receivedNs()), to, value, sequence, wallNs, gid);
        boolean reliable = publisher.topic.qos().reliable();
        to.sender.send(message, publisher.trafficTo(destination), key, qos, reliable, expiresNs, destination.drops());
    }

    @Override
    public void onQuery(QueryTable.OpenQuery query, KeyExpr asked, Payload body, long receivedNs) {
        if (!query.asker.refuses(key) && !network.vehicleTokens.mutes(publisher.pattern)) {
            replay(query, new String(body.bytes, body.parametersAt, body.parametersLength, StandardCharsets.UTF_8));
        }
        query.close();
    }

    private void replay(QueryTable.OpenQuery query, String parameters) {
        PublisherCache cache = Objects.requireNonNull(publisher.cache);
        byte[] gid = gid();
        Matcher most = MOST_SAMPLES.matcher(parameters);
        int count = most.find() ? Math.min(Integer.parseInt(most.group(1)), cache.depth()) : cache.depth();
        for (long sequence = publisher.sequence() - count + 1; sequence <= publisher.sequence(); sequence++) {
            PublisherCache.Slot slot = cache.find(sequence);
            if (slot != null && publisher.format.select(slot.value, cached)) {
                WireWriter head = message.start(cached.buffer(), cached.offset(), cached.length());
                writePut(
                        query.startReply(head, key, cached.receivedNs()),
                        query.asker,
                        cached,
                        sequence,
                        slot.wallNs,
                        gid);
                query.sendReply();
            }
        }
    }

    private void writePut(WireWriter head, Face to, Sample value, long sequence, long wallNs, byte[] gid) {
        boolean timestamped = publisher.cache != null;
        boolean marked = to.leadsToGateways;
        boolean attached = publisher.format == ValueFormat.ROS && entry != null;
        head.u8(Zenoh.PUT
                | (timestamped ? Zenoh.TIMESTAMPED : 0)
                | (marked ? Zenoh.ENCODED : 0)
                | (attached ? Zenoh.EXTENDED : 0));
        if (timestamped) {
            WriterMetadata.writeTimestamp(head, wallNs, clock);
        }
        if (marked) {
            WriterMetadata.writeMark(head, to, origin, value.receivedNs());
        }
        if (attached) {
            WriterMetadata.writeAttachment(head.u8(Zenoh.EXT_ATTACHMENT), sequence, wallNs, gid);
        }
        publisher.format.writePrefix(head, value);
    }

    @Override
    public void close() {
        if (cacheToken != null) {
            cacheToken.close();
        }
        held.forEach(Handle::close);
    }
}
