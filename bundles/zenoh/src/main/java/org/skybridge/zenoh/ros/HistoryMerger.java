package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.session.ZenohDrops;
import org.skybridge.zenoh.support.RecentValues;
import org.skybridge.zenoh.support.SharedHandles;

/**
 * Joins the caches' answers to a durable topic's live samples, so that each writer's samples come once and in order. A
 * live sample waits while its writer's cache is being asked, since the history would otherwise come after it.
 */
final class HistoryMerger implements Handle {
    /** Writers whose place is remembered. */
    private static final int MAX_WRITERS = 64;

    /** Past either, the live samples go on, and the history that has not come yet is lost. */
    private static final int MAX_HELD = 1024;

    private static final int MAX_HELD_BYTES = 2 * Sample.MAX_BYTES;

    private record Held(Sample sample, long clock, long timestamp) {}

    /** What is known of a writer's last sample. Its timestamp is 0 before the first. */
    private static final class Writer {
        long clock;
        long timestamp;
        long sequence;
        boolean wasCached;
    }

    /** The live samples from one clock, which is one node's or one gateway's writer's. */
    private static final class Hold {
        final List<Held> samples = new ArrayList<>();

        long bytes;
    }

    private final Inlet inlet;
    private final Buffers memory;
    private final ZenohDrops drops;
    private final RecentValues<Writer> writers = new RecentValues<>(MAX_WRITERS, Writer::new);
    private final Map<Long, Hold> holds = new HashMap<>();
    private final SharedHandles<Long> awaited = new SharedHandles<>(this::hold);

    HistoryMerger(Inlet inlet, Buffers memory, ZenohDrops drops) {
        this.inlet = inlet;
        this.memory = memory;
        this.drops = drops;
    }

    /** Holds back the live samples that bear a clock's timestamps, until the handle is closed. */
    Handle await(long clock) {
        return awaited.hold(clock);
    }

    private Handle hold(long clock) {
        holds.put(clock, new Hold());
        return () -> release(Objects.requireNonNull(holds.remove(clock)));
    }

    void onLive(Sample sample, Payload put) {
        long clock = put.clock;
        Hold hold = holds.isEmpty() || put.timestamp == 0 ? null : holds.get(clock);
        if (hold == null) {
            publish(sample, clock, put.timestamp, false);
        } else if (hold.samples.size() < MAX_HELD && hold.bytes < MAX_HELD_BYTES && memory.charge(sample.length())) {
            hold.bytes += sample.length();
            hold.samples.add(new Held(sample.duplicate(), clock, put.timestamp));
        } else {
            release(hold);
            publish(sample, clock, put.timestamp, false);
        }
    }

    void onCached(Sample sample, Payload put) {
        publish(sample, put.clock, put.timestamp, true);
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
        Writer last = writers.get(sample.origin());
        boolean isEarlier = clock == last.clock
                ? Long.compareUnsigned(timestamp, last.timestamp) <= 0
                : (isCached || last.wasCached) && sample.sequence() <= last.sequence;
        if (last.timestamp != 0 && isEarlier) {
            return true;
        }
        last.clock = clock;
        last.timestamp = timestamp;
        last.sequence = sample.sequence();
        last.wasCached = isCached;
        return false;
    }

    @Override
    public void close() {
        for (Hold hold : holds.values()) {
            drops.noSubscriber.add(hold.samples.size());
            forget(hold);
        }
    }
}
