package org.skybridge.zenoh;

import java.util.ArrayDeque;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;

/** The gateway's reader for one topic. A durable one also asks each publisher's cache for what it has missed. */
final class TopicTap implements Declaration.Local, Graph.Member {
    /** Durable writers whose place is remembered; past that, the longest known is forgotten. */
    private static final int MAX_WRITERS = 64;

    private final Endpoints endpoints;
    private final Topic topic;
    private final KeyExpr pattern;
    private final int serial;
    private final Inlet inlet;
    private final Values values;
    private final Drops drops;
    private final Sample sample = new Sample();
    private final ArrayDeque<Handle> held = new ArrayDeque<>();
    private final long[] writers;
    private final long[] lastTimestamps;
    private Graph.@Nullable Entry entry;
    private int writersSeen;
    private long count;
    private boolean closed;

    TopicTap(Endpoints endpoints, Topic topic, KeyExpr pattern, int serial, Inlet inlet) {
        this.endpoints = endpoints;
        this.topic = topic;
        this.pattern = pattern;
        this.serial = serial;
        this.inlet = inlet;
        this.values = Values.of(topic);
        this.drops = endpoints.node.drops();
        this.writers = new long[topic.qos().durable() ? MAX_WRITERS : 0];
        this.lastTimestamps = new long[writers.length];
    }

    void start() {
        held.push(endpoints.graph.watch(topic));
        held.push(endpoints.broker.declare(new Declaration(Kind.SUBSCRIBER, pattern, this)));
        if (values == Values.ROS && !topic.type().isEmpty()) {
            entry = endpoints.graph.add(topic, Tokens.SUBSCRIPTION, serial, TopicKeys.hashOf(topic));
            held.push(entry);
        }
        if (topic.qos().durable()) {
            held.push(endpoints.watchCaches(KeyExpr.of(pattern + "/@adv/pub/**"), this));
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        if (entry != null) {
            entry.nameNodes(nodes);
        }
    }

    /** A publisher's cache has appeared; its token and its queryable have one key. */
    void onCache(Declaration token) {
        int end = token.key.text().indexOf("/@adv/");
        KeyExpr key = end < 0 ? null : KeyExpr.parse(token.key.text().substring(0, end));
        if (token.owner != null
                && key != null
                && accepts(key)
                && !endpoints.broker.vehicles.refuses(token.owner, key)) {
            endpoints.broker.queries.ask(
                    token.owner, token.key, "_anyke;_max=" + topic.qos().depth(), this);
        }
    }

    @Override
    public boolean accepts(KeyExpr key) {
        String hash = TopicKeys.hashOf(key);
        return values != Values.ROS || (!hash.isEmpty() && TopicKeys.agrees(topic, hash));
    }

    @Override
    public void onSample(Face from, Payload put, long receivedNs) {
        if (closed) {
            return;
        }
        Sample.Encoding encoding = values.read(put, sample, endpoints.text, drops);
        boolean attached = values == Values.ROS && Stamps.hasAttachment(put);
        long marked = Stamps.markedOrigin(put);
        long origin = marked != 0 ? marked : attached ? Stamps.gidDigest(put) : from.id.hashCode();
        long sequence = attached ? Stamps.sequence(put) : ++count;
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

    /** A cache's answer overlaps the live samples, and comes again after a reconnection. */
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
        if (endpoints.forget(this)) {
            closed = true;
            held.forEach(Handle::close);
        }
    }
}
