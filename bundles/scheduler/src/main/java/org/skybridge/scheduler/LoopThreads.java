package org.skybridge.scheduler;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.internal.support.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that drives the loop, and the one that names work which never returns. */
final class LoopThreads implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(LoopThreads.class);

    private final SelectorLoop loop;
    private final Thread driver = Threads.daemon("skybridge-loop", this::drive);
    private final Thread watchdog = Threads.daemon("skybridge-watchdog", this::watch);
    private volatile boolean running = true;
    private boolean reported;

    /** With {@code embedded}, the program that holds the framework calls {@link Loop#yield} itself. */
    LoopThreads(SelectorLoop loop, boolean embedded) {
        this.loop = loop;
        if (!embedded) {
            driver.start();
        }
        watchdog.start();
    }

    private void drive() {
        while (running) {
            // An interrupt left behind by a plug-in would make the selector spin, and close the next channel used.
            Thread.interrupted();
            loop.yield(Long.MAX_VALUE);
        }
    }

    /** It runs too seldom to be compiled, so a scheduled executor would cost more than the look. */
    private void watch() {
        try {
            while (true) {
                Thread.sleep(1000);
                look();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void look() {
        loop.followWallClock();
        String stuck = loop.stuckIn();
        if (stuck != null && !reported) {
            StackTraceElement[] trace = driver.getStackTrace();
            LOG.error(
                    "'{}' has blocked the loop for over a second, at {}",
                    stuck,
                    Arrays.asList(trace).subList(0, Math.min(5, trace.length)));
        }
        reported = stuck != null;
    }

    @Override
    public void close() {
        watchdog.interrupt();
        loop.post("stop the loop", () -> running = false);
        try {
            driver.join(TimeUnit.SECONDS.toMillis(5));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
