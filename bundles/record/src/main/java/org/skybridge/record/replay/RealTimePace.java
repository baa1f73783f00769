package org.skybridge.record.replay;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.skybridge.api.loop.Loop;

/** The recording's own pace or a multiple of it, with a line of progress now and then. */
final class RealTimePace implements Player.Pace {
    private static final long PROGRESS_PERIOD_NS = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final long durationNs;
    private final double rate;
    private final Consumer<String> progress;
    private boolean started;
    private long startNs;
    private long firstOffsetNs;
    private long reachedNs;
    private long progressDueNs;
    private long latestNs;

    RealTimePace(Loop loop, long durationNs, double rate, Consumer<String> progress) {
        this.rate = rate;
        this.loop = loop;
        this.durationNs = durationNs;
        this.progress = progress;
    }

    static String seconds(long ns) {
        return String.format(Locale.ROOT, "%.1f s", ns / 1e9);
    }

    /** Has the next sample start the clock anew. */
    void rewind() {
        started = false;
    }

    /** The clock starts with the first sample that is played. */
    @Override
    public void reach(long offsetNs) throws InterruptedException {
        if (!started) {
            started = true;
            startNs = loop.clockNs();
            firstOffsetNs = offsetNs;
            reachedNs = 0;
            progressDueNs = PROGRESS_PERIOD_NS;
        }
        // A PX4 log's topics are not quite in order among each other. That is no lateness.
        reachedNs = Math.max(reachedNs, offsetNs - firstOffsetNs);
        long dueNs = (long) ((double) reachedNs / rate);
        while (true) {
            long elapsedNs = loop.clockNs() - startNs;
            if (elapsedNs >= progressDueNs) {
                progressDueNs = elapsedNs + PROGRESS_PERIOD_NS;
                progress.accept(seconds(firstOffsetNs + (long) ((double) Math.min(elapsedNs, dueNs) * rate)) + " of "
                        + seconds(durationNs));
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (elapsedNs >= dueNs) {
                latestNs = Math.max(latestNs, elapsedNs - dueNs);
                return;
            }
            LockSupport.parkNanos(Math.min(dueNs, progressDueNs) - elapsedNs);
        }
    }

    @Override
    public void letLoopCatchUp() {
        loop.run("replay", () -> {});
    }

    /** The most that a sample was behind its time. */
    long latestNs() {
        return latestNs;
    }
}
