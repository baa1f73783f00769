package org.skybridge.api.loop;

import java.util.List;

/** The loop's totals since it started. */
public record LoopInfo(
        long turns, long busyNs, long longestTurnNs, long stalls, long bufferBytes, long bufferLimit, List<Work> work) {
    /** One named piece of work. {@code lastFault} is empty if it never threw. */
    public record Work(
            String name, long runs, long busyNs, long longestNs, long overruns, long faults, String lastFault) {}
}
