package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

    private record Held(Sample sample, long clock, long timestamp) {}

    /** What is known of a writer's last sample. */
    private static final class Writer {
        long origin;
        long clock;
        long timestamp;
        long sequence;
        boolean wasCached;
    }

    /** The live samples from one clock, which is one node's or one gateway's writer's. */
    private static final class Hold {
        final List<Held> samples = new ArrayList<>();
        int queries;
        long bytes;
    }

    private final Inlet inlet;
    private final Buffers memory;
    private final ZenohDrops drops;
    private final List<Writer> writers = new ArrayList<>();
    private final Map<Long, Hold> holds = new HashMap<>();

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
        long clock = clockOf(put);
        Hold hold = holds.isEmpty() || put.timestamp == 0 ? null : holds.get(clock);
        if (hold == null) {
            publish(sample, clock, put.timestamp, false);
        } else if (hold.samples.size() < MAX_HELD && hold.bytes < MAX_HELD_BYTES && memory.charge(sample.length())) {
            hold.bytes += sample.length();
            Sample copy = new Sample()
                    .copy(sample.buffer(), sample.offset(), sample.length())
                    .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
            hold.samples.add(new Held(copy, clock, put.timestamp));
        } else {
            release(hold);
            publish(sample, clock, put.timestamp, false);
        }
    }

    void onCached(Sample sample, Payload put) {
        publish(sample, clockOf(put), put.timestamp, true);
    }

    private static long clockOf(Payload put) {
        return put.timestamp == 0 ? 0 : Payload.digest(put.bytes, put.clockAt, put.clockLength);
    }

    private void release(Hold hold) {
        List<Held> samples = List.copyOf(hold.samples);
        forget(hold);
        samples.forEach(held -> publish(held.sample(), held.clock(), held.timestamp(), false));
    }

    private void forget(Hold hold) {
        hold.samples.clear();
        memory.refund(hold.bytes);
        hold.bytes = 0;
    }

    /** A cache's answer overlaps the live samples, and comes again after a reconnection. */
    private void publish(Sample sample, long clock, long timestamp, boolean isCached) {
        if (timestamp != 0 && isRepeat(sample, clock, timestamp, isCached)) {
            drops.repeatedSample.increment();
        } else {
            inlet.publish(sample);
        }
    }

    /**
     * zenohd puts its own timestamp on a live sample whose writer's clock is ahead, but not on a cached one. Only
     * the writer's numbers then tell the order. Two live samples under two clocks are in order: a router has restarted.
     */
    private boolean isRepeat(Sample sample, long clock, long timestamp, boolean isCached) {
        Writer last = find(sample.origin());
        if (last == null) {
            last = writers.size() < MAX_WRITERS ? new Writer() : writers.remove(0);
            last.origin = sample.origin();
            writers.add(last);
        } else if (clock == last.clock
                ? Long.compareUnsigned(timestamp, last.timestamp) <= 0
                : (isCached || last.wasCached) && sample.sequence() <= last.sequence) {
            return true;
        }
        last.clock = clock;
        last.timestamp = timestamp;
        last.sequence = sample.sequence();
        last.wasCached = isCached;
        return false;
    }

    private @Nullable Writer find(long origin) {
        for (int i = 0; i < writers.size(); i++) {
            if (writers.get(i).origin == origin) {
                return writers.get(i);
            }
        }
        return null;
    }

    void close() {
        for (Hold hold : holds.values()) {
            drops.noSubscriber.add(hold.samples.size());
            forget(hold);
        }
    }
}
