package org.skybridge.testkit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Measures what the calling thread allocates. */
public final class Allocation {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Allocation() {}

    /**
     * Whole bytes for each run of the step, after as many runs to warm up. Any object for each run gives 16 or more.
     *
     * <p>The JVM allocates on this thread too, once, when it hands a method to its compiler. When that happens depends on
     * the host's load, so anything but 0 is measured again. That takes as many runs as have been made, in which a
     * collection that keeps growing must grow again.
     */
    public static long bytesPerRun(int runs, Runnable step) {
        measure(runs, step);
        return measure(runs, step) == 0 ? 0 : measure(2 * runs, step);
    }

    private static long measure(int runs, Runnable step) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < runs; i++) {
            step.run();
        }
        return (THREADS.getCurrentThreadAllocatedBytes() - before) / runs;
    }
}
