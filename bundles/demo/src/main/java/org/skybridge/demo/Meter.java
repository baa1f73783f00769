package org.skybridge.demo;

import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.skybridge.api.Handle;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;

/** Measures the vehicle's samples once they have come out of the agent's link. Any thread. */
final class Meter {
    /**
     * What arrived in a stretch of time.
     *
     * @param longestGapNs between two IMU samples
     * @param lost IMU samples that were skipped
     */
    record Reading(long spanNs, Map<VehicleTopic, Long> samples, long longestGapNs, long lost) {
        long of(VehicleTopic feed) {
            return samples.getOrDefault(feed, 0L);
        }
    }

    private final LongSupplier clockNs;
    private final Map<VehicleTopic, AtomicLong> samples = new EnumMap<>(VehicleTopic.class);
    private long sinceNs;
    private long longestGapNs;
    private long lost;
    private long lastArrivalNs;
    private long lastStampNs;

    Meter(LongSupplier clockNs) {
        this.clockNs = clockNs;
        sinceNs = clockNs.getAsLong();
    }

    /** Measures one feed until the handle is closed. */
    Handle attach(Registry registry, VehicleTopic feed) {
        Subscription subscription = registry.subscribe(TopicId.toLocal(feed.topic), "demo-meter");
        Sample sample = new Sample();
        Runnable drain = () -> drain(feed, subscription, sample);
        subscription.onPublishInline(drain);
        drain.run();
        return subscription;
    }

    private synchronized void drain(VehicleTopic feed, Subscription subscription, Sample sample) {
        while (subscription.update(sample)) {
            count(feed, sample);
        }
    }

    synchronized void count(VehicleTopic feed, Sample sample) {
        samples.computeIfAbsent(feed, first -> new AtomicLong()).incrementAndGet();
        if (feed != VehicleTopic.IMU || sample.length() < 2 * Integer.BYTES) {
            return;
        }
        ByteBuffer bytes = BodyWriter.bytesOf(sample);
        long stampNs = Integer.toUnsignedLong(bytes.getInt(sample.offset())) * 1_000_000_000
                + bytes.getInt(sample.offset() + Integer.BYTES);
        long nowNs = clockNs.getAsLong();
        if (lastStampNs != 0) {
            longestGapNs = Math.max(longestGapNs, nowNs - lastArrivalNs);
            lost += Math.max(0, (stampNs - lastStampNs) / Vehicle.TICK_NS - 1);
        }
        lastArrivalNs = nowNs;
        lastStampNs = Math.max(lastStampNs, stampNs);
    }

    synchronized boolean heardSince(long timeNs) {
        return lastStampNs != 0 && lastArrivalNs >= timeNs;
    }

    /** Ends one stretch and begins the next. A gap that is still open counts too. */
    synchronized Reading take() {
        long nowNs = clockNs.getAsLong();
        long gapNs = lastStampNs == 0 ? 0 : Math.max(longestGapNs, nowNs - lastArrivalNs);
        Map<VehicleTopic, Long> counts = new EnumMap<>(VehicleTopic.class);
        samples.forEach((feed, count) -> counts.put(feed, count.getAndSet(0)));
        Reading reading = new Reading(nowNs - sinceNs, counts, gapNs, lost);
        sinceNs = nowNs;
        longestGapNs = 0;
        lost = 0;
        return reading;
    }
}
