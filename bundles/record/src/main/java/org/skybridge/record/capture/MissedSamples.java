package org.skybridge.record.capture;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Samples that a recording should have and has not. Any thread. */
final class MissedSamples {
    final AtomicLong overrun = new AtomicLong();
    final AtomicLong queueFull = new AtomicLong();
    final AtomicLong tooManyTopics = new AtomicLong();
    final AtomicLong writeFailed = new AtomicLong();

    /** By reason, without those at 0. */
    Map<String, Long> counts() {
        Map<String, Long> counts = new TreeMap<>(Map.of(
                "overrun", overrun.get(),
                "queue_full", queueFull.get(),
                "too_many_topics", tooManyTopics.get(),
                "write_failed", writeFailed.get()));
        counts.values().removeIf(count -> count == 0);
        return counts;
    }
}
