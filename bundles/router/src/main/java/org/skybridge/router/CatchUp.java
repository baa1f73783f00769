package org.skybridge.router;

import org.skybridge.api.loop.Loop;

/**
 * When a route may queue past its reader's depth. After a pause of the gateway or a swap, samples that were sent evenly
 * come as a burst, which a paced line or a reliable stream needs time for. A route that was losing samples anyway gets
 * no such leave, since a longer queue would only make all of them late.
 */
final class CatchUp {
    static final int DEPTH = 1024;
    static final long PERIOD_NS = 1_000_000_000;

    /** As far as a paced line runs ahead, and so absorbs by itself. */
    private static final long PAUSE_NS = 2_000_000;

    private long endsNs = Long.MIN_VALUE;
    private long calmNs = Long.MIN_VALUE;

    boolean isAllowed(Loop loop, Side to) {
        long nowNs = loop.nowNs();
        if (nowNs >= calmNs && (nowNs - loop.arrivalNs() > PAUSE_NS || nowNs < to.settledNs)) {
            endsNs = nowNs + PERIOD_NS;
        }
        return nowNs < endsNs;
    }

    void onLoss(long nowNs) {
        calmNs = nowNs + PERIOD_NS;
    }
}
