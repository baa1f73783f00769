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
import org.skybridge.zenoh.mapping.TopicKeys;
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
    private final GraphTokens.Entry entry;
    private final byte[] clock;
    private final byte[] encoding;
    private final KeyExpr cacheKey;
    private final List<Handle> held = new ArrayList<>();
    private @Nullable Handle cacheToken;

    KeyPublisher(ZenohNetwork network, TopicPublisher publisher, String hash, long origin, Set<String> nodes) {
        this.publisher = publisher;
        this.broker = network.broker;
        this.message = network.context.message();
        this.key = TopicKeys.key(publisher.topic, hash);
        this.encoding = WriterMetadata.encoding(origin);
        this.entry = network.graph.add(publisher.topic, LivelinessTokens.PUBLISHER, origin, hash);
        entry.nameNodes(nodes);
        held.add(entry);
        // A subscriber remembers the last timestamp of each clock. So each writer has a clock of its own, which stays
        // the same when the writer's node changes.
        this.clock = LivelinessTokens.gid(KeyExpr.of(network.context.zid() + "/" + origin + "/" + hash));
        this.cacheKey = KeyExpr.of(key + "/@adv/pub/" + Zid.fromWire(clock) + "/uhlc/_");
        if (publisher.cache != null) {
            held.add(broker.declare(new Declaration(DeclarationKind.QUERYABLE, cacheKey, this)));
            announceCache();
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        entry.nameNodes(nodes);
    }

    /** Declares the cache's token anew, which makes subscribers ask for the cached samples. */
    void announceCache() {
        if (cacheToken != null) {
            cacheToken.close();
        }
        cacheToken = broker.declare(Declaration.token(cacheKey));
    }

    void push(PushDestination destination, Sample value, long sequence, long wallNs, long expiresNs) {
        byte[] gid = entry.gid();
        WireWriter head = destination.startPush(message.start(value.buffer(), value.offset(), value.length()), 0);
        writePut(head, destination.face(), value, sequence, wallNs, gid);
        destination.face().sender.sendRouted(message, publisher.topic.qos().reliable(), expiresNs, destination.drops());
    }

    @Override
    public void onQuery(QueryTable.OpenQuery query, KeyExpr asked, Payload body, long receivedNs) {
        if (!query.asker.refuses(key)) {
            replay(
                    query.asker,
                    query.id,
                    new String(body.bytes, body.parametersAt, body.parametersLength, StandardCharsets.UTF_8));
        }
        query.close();
    }

    private void replay(Face from, long requestId, String parameters) {
        PublisherCache cache = Objects.requireNonNull(publisher.cache);
        byte[] gid = entry.gid();
        Matcher most = MOST_SAMPLES.matcher(parameters);
        int count = most.find() ? Math.min(Integer.parseInt(most.group(1)), cache.depth()) : cache.depth();
        for (long sequence = publisher.sequence() - count + 1; sequence <= publisher.sequence(); sequence++) {
            PublisherCache.Slot slot = cache.find(sequence);
            if (slot != null) {
                WireWriter head = message.start(slot.value.buffer(), 0, slot.value.length());
                head.u8(Zenoh.RESPONSE | Zenoh.SUFFIX)
                        .varint(requestId)
                        .key(key)
                        .u8(Zenoh.REPLY);
                writePut(head, from, slot.value, sequence, slot.wallNs, gid);
                from.sender.send(message);
            }
        }
    }

    private void writePut(WireWriter head, Face to, Sample value, long sequence, long wallNs, byte[] gid) {
        boolean timestamped = publisher.cache != null;
        boolean marked = to.leadsToGateways;
        boolean attached = publisher.format == ValueFormat.ROS;
        head.u8(Zenoh.PUT
                | (timestamped ? Zenoh.TIMESTAMPED : 0)
                | (marked ? Zenoh.ENCODED : 0)
                | (attached ? Zenoh.EXTENDED : 0));
        if (timestamped) {
            WriterMetadata.writeTimestamp(head, wallNs, clock);
        }
        if (marked) {
            head.raw(encoding);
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
