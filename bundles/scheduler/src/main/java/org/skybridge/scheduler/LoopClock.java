package org.skybridge.scheduler;

import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** A monotonic clock whose 0 lies a day back, so that 0 reads as long ago; and the wall clock beside it. */
final class LoopClock {
    private static final long STEP_NS = 1_000_000;

    private final Platform platform;
    private final long originNs;
    private volatile long wallOffsetNs;

    LoopClock(Platform platform) {
        this.platform = platform;
        this.originNs = platform.monotonicNs() - TimeUnit.DAYS.toNanos(1);
        this.wallOffsetNs = measureOffsetNs();
    }

    long nowNs() {
        return platform.monotonicNs() - originNs;
    }

    long wallNs(long atNs) {
        return atNs + wallOffsetNs;
    }

    /** Slewing moves both clocks alike, so the offset changes only with a step. */
    void followWallClock() {
        // Reading the wall clock in full allocates, so the milliseconds say first whether it may have stepped.
        if (Math.abs(platform.wallClockMs() * 1_000_000 + STEP_NS / 2 - wallNs(nowNs())) <= STEP_NS) {
            return;
        }
        long offsetNs = measureOffsetNs();
        if (Math.abs(offsetNs - wallOffsetNs) > STEP_NS) {
            wallOffsetNs = offsetNs;
        }
    }

    /** The best of three, since the thread may lose the processor between two readings. */
    private long measureOffsetNs() {
        long offsetNs = 0;
        long shortestNs = Long.MAX_VALUE;
        for (int i = 0; i < 3; i++) {
            long beforeNs = nowNs();
            Instant wall = platform.wallClock();
            long tookNs = nowNs() - beforeNs;
            if (tookNs < shortestNs) {
                shortestNs = tookNs;
                offsetNs = TimeUnit.SECONDS.toNanos(wall.getEpochSecond()) + wall.getNano() - beforeNs - tookNs / 2;
            }
        }
        return offsetNs;
    }
}
