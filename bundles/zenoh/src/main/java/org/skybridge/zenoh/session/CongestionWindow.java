package org.skybridge.zenoh.session;

import java.util.concurrent.TimeUnit;

/**
 * Limits the bytes that are on their way over an uplink, so that samples wait here, where they can take turns and give
 * way to newer ones, and not in the kernel, a proxy or the radio. A ping's answer shows that all before it has arrived,
 * and its delay beyond the least one shows the queue on the way. The window grows while that queue is short.
 *
 * <p>There is no limit until the peer has answered a ping.
 */
final class CongestionWindow {
    /** Pings are numbered modulo this. */
    static final int PINGS = 64;

    private static final int LEAST_BYTES = 1024;
    private static final int FIRST_BYTES = 4096;
    private static final int MOST_BYTES = 8 << 20;

    /** How far commands and calls may go past the window. It bounds what a stall gathers. */
    private static final int URGENT_BYTES = 16 << 10;

    private static final int LEAST_BATCH_BYTES = 512;
    private static final long TARGET_QUEUE_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    /** The loop's timers are good to a millisecond. */
    private static final long AHEAD_NS = TimeUnit.MILLISECONDS.toNanos(2);

    /** A lost packet delays a ping or two. Only so many late ones in a row show a queue. */
    private static final int LATE_PINGS = 4;

    private final long[] pingNs = new long[PINGS];
    private final long[] bytesBeforePing = new long[PINGS];

    private int bytes = FIRST_BYTES;
    private long sentBytes;
    private long pingedBytes;
    private long arrivedBytes;
    private int nextPing;
    private long lastPingNs;

    /** 0 until a ping has been answered. */
    private long leastRoundTripNs;

    private long leastLateNs;
    private int latePings;
    private long paceNs;
    private boolean heldBack;

    boolean isInForce() {
        return leastRoundTripNs > 0;
    }

    /** Asking counts as having something to send. */
    boolean admits(boolean urgent, long nowNs) {
        if (!isInForce() || urgent) {
            return !isInForce() || sentBytes - arrivedBytes < bytes + URGENT_BYTES;
        }
        boolean admitted = !isFull() && paceNs <= nowNs + AHEAD_NS;
        heldBack |= !admitted;
        return admitted;
    }

    private boolean isFull() {
        return sentBytes - arrivedBytes >= bytes;
    }

    /** When to ask again, unless a ping is answered before. */
    long retryNs() {
        return isFull() ? pingDueNs() : paceNs - AHEAD_NS;
    }

    /** A command waits for one batch at most, so batches are small where the window is. */
    int batchBytes() {
        return isInForce() ? Math.max(LEAST_BATCH_BYTES, bytes / 4) : Integer.MAX_VALUE;
    }

    /** Spreads half a window, which is what one ping covers, over a round trip. A burst would be a queue too. */
    void onSent(int count, long nowNs) {
        sentBytes += count;
        // Commands go regardless, and must not run up a debt without end.
        paceNs = Math.min(Math.max(paceNs, nowNs) + 2 * leastRoundTripNs * count / bytes, nowNs + 2 * leastRoundTripNs);
    }

    /**
     * A ping waits until the last batch should have left the radio, so that it measures only the queue that stays. A
     * full window is pinged again, since a datagram may be lost.
     */
    long pingDueNs() {
        long unpinged = sentBytes - pingedBytes;
        if (lastPingNs == 0 || (isInForce() && unpinged >= bytes / 2)) {
            return Math.min(paceNs - AHEAD_NS, lastPingNs + PING_INTERVAL_NS);
        }
        boolean isOwed = isInForce() ? unpinged >= LEAST_BATCH_BYTES || isFull() : unpinged >= FIRST_BYTES;
        return isOwed
                ? Math.max(
                        Math.min(paceNs - AHEAD_NS, lastPingNs + 2 * PING_INTERVAL_NS), lastPingNs + PING_INTERVAL_NS)
                : Long.MAX_VALUE;
    }

    /** Returns the ping's number. */
    int onPing(long nowNs) {
        int number = nextPing;
        nextPing = (nextPing + 1) % PINGS;
        pingNs[number] = lastPingNs = nowNs;
        bytesBeforePing[number] = pingedBytes = sentBytes;
        return number;
    }

    void onAnswer(int number, long nowNs) {
        long arrived = bytesBeforePing[number] - arrivedBytes;
        if (pingNs[number] == 0 || arrived < 0) {
            return;
        }
        long roundTripNs = Math.max(1, nowNs - pingNs[number]);
        pingNs[number] = 0;
        arrivedBytes += arrived;
        leastRoundTripNs = isInForce() ? Math.min(leastRoundTripNs, roundTripNs) : roundTripNs;
        long queueNs = roundTripNs - leastRoundTripNs;

        if (queueNs <= TARGET_QUEUE_NS) {
            latePings = 0;
            long growth = heldBack ? Math.min(arrived, bytes) / (queueNs < TARGET_QUEUE_NS / 4 ? 2 : 8) : 0;
            bytes = (int) Math.min(MOST_BYTES, bytes + growth);
            heldBack = false;
        } else if (arrived >= LEAST_BATCH_BYTES) {
            onLate(roundTripNs);
        }
    }

    private void onLate(long roundTripNs) {
        leastLateNs = latePings++ == 0 ? roundTripNs : Math.min(leastLateNs, roundTripNs);
        if (latePings < LATE_PINGS) {
            return;
        }
        latePings = 0;
        if (bytes == LEAST_BYTES) {
            // So few bytes make no queue: the path itself has become longer.
            leastRoundTripNs = leastLateNs;
        } else {
            long used = Math.min(bytes, Math.max(2 * (sentBytes - arrivedBytes), bytes / 16));
            bytes = (int) Math.max(LEAST_BYTES, used * (leastRoundTripNs + TARGET_QUEUE_NS / 2) / leastLateNs);
        }
    }
}
