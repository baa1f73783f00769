package org.skybridge.xrce.stream;

import org.skybridge.xrce.wire.Xrce;

/**
 * Decides when to ask a device for a reliable message that it may have sent. A client that is polled often never sends
 * HEARTBEAT, so nothing else reveals the loss of its last message.
 *
 * <p>Asking on a fixed period would be wrong: {@code uxr_run_session_time} returns only after a spell of silence. So it
 * asks once when the next sample is overdue, and after that only in answer to the device's other traffic.
 */
final class TailRecovery {
    private static final long SHORTEST_WAIT_NS = 100 * Xrce.MILLISECOND_NS;
    private static final long LONGEST_GAP_NS = 10 * Xrce.SECOND_NS;
    private static final long REPEAT_NS = 300 * Xrce.MILLISECOND_NS;

    private boolean wanted;
    private long sampleNs;
    private long usualGapNs;
    private long askedNs;
    private long deadlineNs = Xrce.NEVER;

    /** The device has a writer that may use a reliable stream. */
    void want(long nowNs) {
        wanted = true;
        askedNs = nowNs;
    }

    void onReliableSample(long nowNs) {
        long gapNs = sampleNs == 0 ? 0 : Math.min(nowNs - sampleNs, LONGEST_GAP_NS);
        usualGapNs = Math.max(gapNs, usualGapNs - usualGapNs / 8);
        sampleNs = nowNs;
        deadlineNs = nowNs + Math.max(SHORTEST_WAIT_NS, 3 * usualGapNs);
        want(nowNs);
    }

    long deadlineNs() {
        return deadlineNs;
    }

    boolean asksOnTimer(long nowNs) {
        if (nowNs < deadlineNs) {
            return false;
        }
        deadlineNs = Xrce.NEVER;
        askedNs = nowNs;
        return true;
    }

    boolean asksOnOtherTraffic(long nowNs) {
        if (!wanted || nowNs - askedNs < REPEAT_NS) {
            return false;
        }
        askedNs = nowNs;
        return true;
    }
}
