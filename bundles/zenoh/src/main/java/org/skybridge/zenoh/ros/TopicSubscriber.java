package org.skybridge.zenoh.ros;

import java.util.ArrayDeque;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.session.ZenohDrops;

/** The gateway's subscriber to one topic. A durable one also asks each publisher's cache for earlier samples. */
final class TopicSubscriber implements Declaration.Handler, GraphTokens.Member {
    /** Durable writers whose place is remembered; past that, the longest known is forgotten. */
    private static final int MAX_WRITERS = 64;

    private final ZenohNetwork network;
    private final Topic topic;
    private final KeyExpr pattern;
    private final int serial;
    private final Inlet inlet;
    private final ValueFormat format;
    private final ZenohDrops drops;
    private final Sample sample = new Sample();
    private final ArrayDeque<Handle> held = new ArrayDeque<>();
    private final long[] writers;
    private final long[] lastTimestamps;
    private GraphTokens.@Nullable Entry entry;
    private int writersSeen;
    private long count;
    private boolean closed;

    TopicSubscriber(ZenohNetwork network, Topic topic, KeyExpr pattern, int serial, Inlet inlet) {
        this.network = network;
        this.topic = topic;
        this.pattern = pattern;
        this.serial = serial;
        this.inlet = inlet;
        this.format = ValueFormat.of(topic);
        this.drops = network.context.drops();
        this.writers = new long[topic.qos().durable() ? MAX_WRITERS : 0];
        this.lastTimestamps = new long[writers.length];
    }

    void start() {
        held.push(network.graph.watch(topic));
        held.push(network.broker.declare(new Declaration(DeclarationKind.SUBSCRIBER, pattern, this)));
        if (format == ValueFormat.ROS && !topic.type().isEmpty()) {
            entry = network.graph.add(topic, LivelinessTokens.SUBSCRIPTION, serial, TopicKeys.hashOf(topic));
            held.push(entry);
        }
        if (topic.qos().durable()) {
            held.push(network.watchCaches(KeyExpr.of(pattern + "/@adv/pub/**"), this));
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        if (entry != null) {
            entry.nameNodes(nodes);
        }
    }

    /** Queries a publisher's cache that has appeared. The cache's token and its queryable have the same key. */
    void onCache(Declaration token) {
        int end = token.key.text().indexOf("/@adv/");
        KeyExpr key = end < 0 ? null : KeyExpr.parse(token.key.text().substring(0, end));
        if (token.owner != null && key != null && accepts(key) && !token.owner.refuses(key)) {
            network.broker.queries.ask(
                    token.owner, token.key, "_anyke;_max=" + topic.qos().depth(), this);
        }
    }

    @Override
    public boolean accepts(KeyExpr key) {
        String hash = TopicKeys.hashOf(key);
        return format != ValueFormat.ROS || (!hash.isEmpty() && TopicKeys.agrees(topic, hash));
    }

    @Override
    public void onSample(Face from, Payload put, long receivedNs) {
        if (closed) {
            return;
        }
        Sample.Encoding encoding = format.read(put, sample, network.textBuffer, drops);
        boolean attached = format == ValueFormat.ROS && WriterMetadata.hasAttachment(put);
        long marked = WriterMetadata.markedOrigin(put);
        long origin = marked != 0 ? marked : attached ? WriterMetadata.gidDigest(put) : from.id.hashCode();
        long sequence = attached ? WriterMetadata.sequence(put) : ++count;
        if (encoding == null) {
            return;
        }
        if (writers.length > 0 && put.timestamp != 0 && isRepeat(origin, put.timestamp)) {
            drops.repeatedSample.increment();
        } else {
            inlet.publish(sample.stamp(encoding, origin, sequence, receivedNs));
        }
    }

    @Override
    public void onReply(Face from, Payload put, long receivedNs) {
        onSample(from, put, receivedNs);
    }

    /**
     * Notes a writer's timestamp, and returns whether the sample is a repeat. A cache's answer overlaps the live
     * samples, and comes again after a reconnection.
     */
    private boolean isRepeat(long origin, long timestamp) {
        for (int i = 0; i < Math.min(writersSeen, MAX_WRITERS); i++) {
            if (writers[i] == origin) {
                boolean repeat = Long.compareUnsigned(timestamp, lastTimestamps[i]) <= 0;
                lastTimestamps[i] = repeat ? lastTimestamps[i] : timestamp;
                return repeat;
            }
        }
        writers[writersSeen % MAX_WRITERS] = origin;
        lastTimestamps[writersSeen++ % MAX_WRITERS] = timestamp;
        return false;
    }

    @Override
    public void close() {
        if (network.forget(this)) {
            closed = true;
            held.forEach(Handle::close);
        }
    }
}
