package org.skybridge.testkit;

/** The longest time between two arrivals. Any thread. */
public final class Gaps {
    private long lastNs;
    private long longestNs;

    public synchronized void mark() {
        long nowNs = System.nanoTime();
        if (lastNs != 0) {
            longestNs = Math.max(longestNs, nowNs - lastNs);
        }
        lastNs = nowNs;
    }

    /** The longest since the last call. */
    public synchronized double takeLongestMs() {
        double longestMs = longestNs / 1e6;
        longestNs = 0;
        return longestMs;
    }
}
