package org.skybridge.zenoh.ros;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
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
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.PushDestination;
import org.skybridge.zenoh.tables.Query;

/**
 * A {@link TopicPublisher} under one key. It owns the tokens, and writes the Puts. A durable one is what Zenoh calls an
 * advanced publisher: it has a queryable for its cache, and timestamps by which a subscriber joins the cache to the
 * live samples.
 */
final class KeyPublisher implements Declaration.Handler, Handle {
    private static final Pattern MOST_SAMPLES = Pattern.compile("(?:^|;)_max=(\\d{1,9})(?:;|$)");

    final KeyExpr key;

    private final TopicPublisher publisher;
    private final Message message;
    private final @Nullable GraphEntry entry;
    private final byte[] clock;
    private final Sample cached = new Sample();
    private final KeyExpr cacheKey;
    private final Handles held = new Handles();
    private final Handles cacheToken = new Handles();

    /** @param entry null under a bridge's key, for which the topic's other key has the tokens */
    KeyPublisher(TopicPublisher publisher, KeyExpr key, @Nullable GraphEntry entry) {
        this.publisher = publisher;
        this.message = publisher.context.message();
        this.key = key;
        this.entry = entry == null ? null : held.add(entry);
        // A subscriber remembers the last timestamp of each clock. So each writer has a clock of its own, which stays
        // the same when the writer's node changes.
        this.clock = LivelinessTokens.gid(KeyExpr.of(publisher.context.zid() + "/" + publisher.origin + "/" + key));
        this.cacheKey = KeyExpr.of(key + "/@adv/pub/" + Zid.fromWire(clock) + "/uhlc/_");
        if (publisher.cache != null) {
            held.add(publisher.broker.declare(DeclarationKind.QUERYABLE, cacheKey, this, false));
            held.add(cacheToken);
            announceCache();
        }
    }

    /** Declares the cache's token anew, which makes subscribers ask for the cached samples. */
    void announceCache() {
        cacheToken.close();
        cacheToken.add(publisher.broker.declareToken(cacheKey));
    }

    private byte[] gid() {
        return entry == null ? clock : entry.gid();
    }

    void push(PushDestination to, Sample value, long wallNs, long expiresNs) {
        byte[] gid = gid();
        long qos = to.isCommand() ? to.face().qos(Zenoh.COMMAND_QOS) : Zenoh.NO_QOS;
        WireWriter head = message.start(value.buffer(), value.offset(), value.length());
        writePut(to.startPush(head, qos, value.receivedNs()), to.face(), value, publisher.sequence, wallNs, gid);
        to.send(publisher.traffic, qos, publisher.topic.qos().reliable(), expiresNs);
    }

    @Override
    public void onQuery(Face from, Query query, Payload body) {
        if (from.refuses(key) || publisher.network.vehicleTokens.mutes(publisher.pattern)) {
            return;
        }
        PublisherCache cache = Objects.requireNonNull(publisher.cache);
        byte[] gid = gid();
        String parameters = new String(body.bytes, body.parametersAt, body.parametersLength, StandardCharsets.UTF_8);
        Matcher most = MOST_SAMPLES.matcher(parameters);
        int count = most.find() ? Math.min(Integer.parseInt(most.group(1)), cache.depth()) : cache.depth();
        for (long sequence = publisher.sequence - count + 1; sequence <= publisher.sequence; sequence++) {
            PublisherCache.Slot slot = cache.find(sequence);
            if (slot != null && publisher.format.select(slot.value, cached)) {
                WireWriter head = message.start(cached.buffer(), cached.offset(), cached.length());
                writePut(query.startReply(head, key, cached.receivedNs()), from, cached, sequence, slot.wallNs, gid);
                query.sendReply();
            }
        }
    }

    private void writePut(WireWriter head, Face to, Sample value, long sequence, long wallNs, byte[] gid) {
        boolean timestamped = publisher.cache != null;
        boolean attached = publisher.format == ValueFormat.ROS && entry != null;
        int flags = (timestamped ? Zenoh.TIMESTAMPED : 0) | (to.leadsToGateways ? Zenoh.ENCODED : 0);
        head.u8(Zenoh.PUT | flags | (attached ? Zenoh.EXTENDED : 0));
        if (timestamped) {
            WriterMetadata.writeTimestamp(head, wallNs, clock);
        }
        if (to.leadsToGateways) {
            WriterMetadata.writeMark(head, to, publisher.origin, value.receivedNs());
        }
        if (attached) {
            WriterMetadata.writeAttachment(head.u8(Zenoh.EXT_ATTACHMENT), sequence, wallNs, gid);
        }
        publisher.format.writePrefix(head, value);
    }

    @Override
    public void close() {
        held.close();
    }
}
