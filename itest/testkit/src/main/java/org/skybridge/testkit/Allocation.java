package org.skybridge.testkit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Measures what the calling thread allocates. */
public final class Allocation {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Allocation() {}

    /**
     * Whole bytes for each run of the step, which runs four times {@code runs} in all. Any object for each run gives 16 or more.
     *
     * <p>The JVM allocates on this thread too, once, when it hands a method to its compiler. When that happens depends on
     * the host's load, so the lower of two measurements counts. Each doubles the runs made so far, so a collection
     * that keeps growing must grow in both.
     */
    public static long bytesPerRun(int runs, Runnable step) {
        measure(runs, step);
        return Math.min(measure(runs, step), measure(2 * runs, step));
    }

    private static long measure(int runs, Runnable step) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < runs; i++) {
            step.run();
        }
        return (THREADS.getCurrentThreadAllocatedBytes() - before) / runs;
    }
}
