package org.skybridge.record.replay;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.skybridge.api.loop.Loop;

/** The recording's own pace, with a line of progress now and then. */
final class RealTimePace implements Player.Pace {
    private static final long PROGRESS_PERIOD_NS = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final long durationNs;
    private final Consumer<String> progress;
    private boolean started;
    private long startNs;
    private long progressDueNs = PROGRESS_PERIOD_NS;
    private long latestNs;

    RealTimePace(Loop loop, long durationNs, Consumer<String> progress) {
        this.loop = loop;
        this.durationNs = durationNs;
        this.progress = progress;
    }

    static String seconds(long ns) {
        return String.format(Locale.ROOT, "%.1f s", ns / 1e9);
    }

    /** The clock starts with the first sample that is played. */
    @Override
    public void reach(long offsetNs) throws InterruptedException {
        if (!started) {
            started = true;
            startNs = loop.clockNs() - offsetNs;
            progressDueNs = offsetNs + PROGRESS_PERIOD_NS;
        }
        while (true) {
            long elapsedNs = loop.clockNs() - startNs;
            if (elapsedNs >= progressDueNs) {
                progressDueNs = elapsedNs + PROGRESS_PERIOD_NS;
                progress.accept(seconds(Math.min(elapsedNs, offsetNs)) + " of " + seconds(durationNs));
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (elapsedNs >= offsetNs) {
                latestNs = Math.max(latestNs, elapsedNs - offsetNs);
                return;
            }
            LockSupport.parkNanos(Math.min(offsetNs, progressDueNs) - elapsedNs);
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
