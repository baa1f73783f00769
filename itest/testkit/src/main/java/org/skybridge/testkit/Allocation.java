package org.skybridge.testkit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Measures what the calling thread allocates. */
public final class Allocation {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Allocation() {}

    /** Whole bytes for each run of the step, after as many runs to warm up. Any object for each run gives 16 or more. */
    public static long bytesPerRun(int runs, Runnable step) {
        long before = 0;
        for (int i = 0; i < 2 * runs; i++) {
            if (i == runs) {
                before = THREADS.getCurrentThreadAllocatedBytes();
            }
            step.run();
        }
        return (THREADS.getCurrentThreadAllocatedBytes() - before) / runs;
    }
}
