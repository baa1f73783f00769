package org.skybridge.xrce.stream;

import org.skybridge.xrce.wire.SessionParameters;
import org.skybridge.xrce.wire.Xrce;

/**
 * How many fragments the receiver of a reliable stream can join. The protocol does not say, and one too many stalls the
 * stream for good. So it is measured with blank messages, of which the last is sent first: the receiver keeps that one,
 * and never asks for it, only if it has a slot for each.
 */
final class FragmentCapacity {
    private static final int NONE = -1;

    /** The last blank may only have been lost, so a size that failed is tried again. */
    private static final long RETRY_NS = 10 * Xrce.SECOND_NS;

    private final SessionParameters parameters;
    private int fragments;
    private int onTrial;
    private int lastBlank = NONE;
    private int failed = Integer.MAX_VALUE;
    private long retryNs;

    FragmentCapacity(SessionParameters parameters) {
        this.parameters = parameters;
        fragments = parameters.sureFragments();
    }

    int fragments() {
        return fragments;
    }

    /** The slots to try for a sample that is too large so far; 0 if there is no hope. Clients have a power of two. */
    int trialFor(int length, long nowNs) {
        int slots = 2 * Integer.highestOneBit(Math.max(1, parameters.fragments(length) - 1));
        return slots <= parameters.maxFragments() && (slots < failed || nowNs >= retryNs) ? slots : 0;
    }

    void begin(int slots, int firstSequence) {
        onTrial = slots;
        lastBlank = (firstSequence + slots - 1) & 0xFFFF;
    }

    void onAcknack(int firstMissing, int missing, long nowNs) {
        if (lastBlank == NONE) {
            return;
        }
        int ahead = Xrce.ahead(lastBlank, firstMissing);
        if (ahead < 0) {
            fragments = onTrial;
            abandon();
        } else if (ahead < ReliableInput.WINDOW && (missing & (1 << ahead)) != 0) {
            failed = onTrial;
            retryNs = nowNs + RETRY_NS;
            abandon();
        }
    }

    void abandon() {
        lastBlank = NONE;
    }
}
