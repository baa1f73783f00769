package org.skybridge.scheduler;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.LoopInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each named piece of work has cost, and how it failed. It keeps text only: a throwable would pin its classes. */
final class Meters {
    private static final Logger LOG = LoggerFactory.getLogger(Meters.class);
    private static final long BUDGET_NS = 5_000_000;
    private static final long LOGGED_OVERRUN_NS = 250_000_000;
    private static final int MAX_NAMES = 1024;

    private final Map<String, Meter> byName = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Meter> running = new AtomicReference<>();
    private final AtomicLong finished = new AtomicLong();
    private long finishedAtLastLook = -1;

    /** Any thread. */
    Meter named(String name) {
        return byName.computeIfAbsent(
                byName.size() < MAX_NAMES || byName.containsKey(name) ? name : "other", Meter::new);
    }

    void begin(Meter meter) {
        running.setOpaque(meter);
    }

    void end(Meter meter, long tookNs) {
        running.setOpaque(null);
        finished.setOpaque(finished.getPlain() + 1);
        meter.runs++;
        meter.busyNs += tookNs;
        if (tookNs > BUDGET_NS) {
            meter.overruns++;
            if (tookNs > LOGGED_OVERRUN_NS && tookNs > meter.longestNs) {
                LOG.warn("'{}' held the loop for {} ms", meter.name, tookNs / 1_000_000);
            }
        }
        meter.longestNs = Math.max(meter.longestNs, tookNs);
    }

    @Nullable
    String stuckIn() {
        Meter meter = running.getOpaque();
        long before = finishedAtLastLook;
        finishedAtLastLook = meter == null ? -1 : finished.getOpaque();
        return meter != null && before == finishedAtLastLook ? meter.name : null;
    }

    List<LoopInfo.Work> snapshot() {
        return byName.values().stream()
                .filter(m -> m.runs > 0)
                .sorted(Comparator.comparing(m -> m.name))
                .map(m -> new LoopInfo.Work(m.name, m.runs, m.busyNs, m.longestNs, m.overruns, m.faults, m.lastFault))
                .toList();
    }

    static final class Meter {
        private final String name;
        private long runs;
        private long busyNs;
        private long longestNs;
        private long overruns;
        private long faults;
        private String lastFault = "";

        private Meter(String name) {
            this.name = name;
        }

        /** Logs the 1st, 2nd, 4th, 8th... fault, so that one on every sample cannot flood the log. */
        void fault(Throwable fault) {
            StackTraceElement[] trace = fault.getStackTrace();
            lastFault = fault + (trace.length == 0 ? "" : " at " + trace[0]);
            if (Long.bitCount(++faults) == 1) {
                LOG.error("'{}' failed (fault {}): {}", name, faults, lastFault);
            }
        }
    }
}
