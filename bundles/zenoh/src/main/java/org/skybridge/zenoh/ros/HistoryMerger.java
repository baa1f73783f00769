package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.session.ZenohDrops;

/**
 * Joins the caches' answers to a durable topic's live samples, so that each writer's samples come once and in order. A
 * live sample waits while its writer's cache is being asked, since the history would otherwise come after it.
 */
final class HistoryMerger {
    /** Writers whose place is remembered; past that, the longest known is forgotten. */
    private static final int MAX_WRITERS = 64;

    /** Past either, the live samples go on, and the history that has not come yet is lost. */
    private static final int MAX_HELD = 1024;

    private static final int MAX_HELD_BYTES = 2 * Sample.MAX_BYTES;

    private record Held(Sample sample, long timestamp) {}

    /** The live samples from one clock, which is one node's or one gateway's writer's. */
    private static final class Hold {
        final List<Held> samples = new ArrayList<>();
        int queries;
        long bytes;
    }

    private final Inlet inlet;
    private final Buffers memory;
    private final ZenohDrops drops;
    private final long[] writers = new long[MAX_WRITERS];
    private final long[] lastTimestamps = new long[MAX_WRITERS];
    private final Map<Long, Hold> holds = new HashMap<>();
    private int writersSeen;

    HistoryMerger(Inlet inlet, Buffers memory, ZenohDrops drops) {
        this.inlet = inlet;
        this.memory = memory;
        this.drops = drops;
    }

    /** Holds back the live samples that bear a clock's timestamps, until the handle is closed. */
    Handle await(long clock) {
        Hold hold = holds.computeIfAbsent(clock, unused -> new Hold());
        hold.queries++;
        return () -> {
            if (--hold.queries == 0) {
                holds.remove(clock);
                release(hold);
            }
        };
    }

    void onLive(Sample sample, Payload put) {
        Hold hold = holds.isEmpty() || put.timestamp == 0
                ? null
                : holds.get(Payload.digest(put.bytes, put.clockAt, put.clockLength));
        if (hold == null) {
            publish(sample, put.timestamp);
        } else if (hold.samples.size() < MAX_HELD && hold.bytes < MAX_HELD_BYTES && memory.charge(sample.length())) {
            hold.bytes += sample.length();
            Sample copy = new Sample()
                    .copy(sample.buffer(), sample.offset(), sample.length())
                    .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
            hold.samples.add(new Held(copy, put.timestamp));
        } else {
            release(hold);
            publish(sample, put.timestamp);
        }
    }

    private void release(Hold hold) {
        List<Held> samples = List.copyOf(hold.samples);
        forget(hold);
        samples.forEach(held -> publish(held.sample(), held.timestamp()));
    }

    private void forget(Hold hold) {
        hold.samples.clear();
        memory.refund(hold.bytes);
        hold.bytes = 0;
    }

    /** A cache's answer overlaps the live samples, and comes again after a reconnection. */
    void publish(Sample sample, long timestamp) {
        if (timestamp != 0 && isRepeat(sample.origin(), timestamp)) {
            drops.repeatedSample.increment();
        } else {
            inlet.publish(sample);
        }
    }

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

    void close() {
        for (Hold hold : holds.values()) {
            drops.noSubscriber.add(hold.samples.size());
            forget(hold);
        }
    }
}
