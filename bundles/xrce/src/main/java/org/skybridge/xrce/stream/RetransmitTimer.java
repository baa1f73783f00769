package org.skybridge.xrce.stream;

import org.skybridge.xrce.wire.Xrce;

/**
 * Says how long a reliable stream waits for an acknowledgement before it tries again.
 *
 * <p>Silence means a lost message, or a receiver that reads slowly and would only be held up by repeats. So the pause
 * is 50 ms, unless the receiver has lately reported a loss: then the stream tries again every two round trips, which
 * gives a command dozens of chances within its age. In a long silence the tries slow down, but only so far that the end
 * of a fade still shows soon.
 */
final class RetransmitTimer {
    private static final long USUAL_PAUSE_NS = 50 * Xrce.MILLISECOND_NS;
    private static final long SHORTEST_PAUSE_NS = 10 * Xrce.MILLISECOND_NS;
    private static final long SILENT_PAUSE_NS = 150 * Xrce.MILLISECOND_NS;
    private static final long LONGEST_ROUND_TRIP_NS = 500 * Xrce.MILLISECOND_NS;
    private static final long LOSSY_FOR_NS = 10 * Xrce.SECOND_NS;
    private static final long SLOW_ROUND_TRIP_NS = 20 * Xrce.MILLISECOND_NS;
    private static final int SLOW_IN_A_ROW = 8;

    /** A long wait for an acknowledgement may have been for repeats, so only a needless repeat raises this. */
    private long roundTripNs;

    /** One step for each acknowledgement: a device that stalls once answers many repeats, and is no further away. */
    private long raisedRoundTripNs;

    private int slowInARow;
    private long lossyUntilNs;
    private long startedNs;

    private long deadlineNs = Xrce.NEVER;

    long deadlineNs() {
        return deadlineNs;
    }

    /** From a message's first sending to its acknowledgement. */
    void measure(long elapsedNs) {
        roundTripNs = Math.min(roundTripNs, elapsedNs);
        raisedRoundTripNs = Math.min(Math.min(elapsedNs, LONGEST_ROUND_TRIP_NS), 2 * roundTripNs + SHORTEST_PAUSE_NS);
        slowInARow = elapsedNs > SLOW_ROUND_TRIP_NS ? Math.min(slowInARow + 1, SLOW_IN_A_ROW) : 0;
    }

    /** Whether every acknowledgement takes long, as on a distant link. A busy device still answers some quickly. */
    boolean isSlow() {
        return slowInARow == SLOW_IN_A_ROW;
    }

    /** The receiver has acknowledged the same messages twice, so the pause was too short. */
    void onNeedlessRepeat() {
        roundTripNs = raisedRoundTripNs;
    }

    void onLoss(long nowNs) {
        lossyUntilNs = nowNs + LOSSY_FOR_NS;
    }

    /** A request for a message that was sent less than this long ago may have crossed it. */
    long crossingNs() {
        return Math.max(SHORTEST_PAUSE_NS, roundTripNs);
    }

    void start(long nowNs) {
        startedNs = nowNs;
        waitAgain(nowNs);
    }

    void expireNow(long nowNs) {
        start(nowNs);
        deadlineNs = nowNs;
    }

    void waitAgain(long nowNs) {
        long leastNs = nowNs < lossyUntilNs ? SHORTEST_PAUSE_NS : USUAL_PAUSE_NS;
        long slowedNs = Math.min((nowNs - startedNs) / 32, SILENT_PAUSE_NS);
        deadlineNs = nowNs + Math.max(Math.max(leastNs, slowedNs), 2 * roundTripNs);
    }

    void stop() {
        deadlineNs = Xrce.NEVER;
    }
}
