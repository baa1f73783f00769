package org.skybridge.web.viewer;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/**
 * Says how much a viewer may be sent, from how soon it answers pings. A full socket would tell too late: the kernel,
 * an SSH tunnel or a radio holds many seconds of a slow link.
 */
final class PingWindow {
    /** How long bytes should queue on their way, beyond the link's own delay. */
    static final long QUEUE_NS = TimeUnit.MILLISECONDS.toNanos(150);

    private static final int LEAST_BYTES = 2 << 10;
    private static final int MOST_BYTES = 1 << 20;
    /** A window is sent in parts with a ping after each, so that the link stays busy while answers are on their way. */
    private static final int PARTS = 4;

    private static final int MAX_PINGS = 64;
    private static final long SILENCE_NS = TimeUnit.SECONDS.toNanos(30);
    /** A viewer has this much longer to answer for each byte that is on its way, which is 50 kB/s. */
    private static final long PATIENCE_NS_PER_BYTE = 20_000;

    private record Ping(long number, long sentNs, long afterBytes, long inFlightBytes) {}

    private final long pingPeriodNs;
    private final ArrayDeque<Ping> unanswered = new ArrayDeque<>();
    private Ping latest;
    private Ping answered;
    private long sentBytes;
    private long windowBytes = 64 << 10;
    private long leastRoundTripNs = SILENCE_NS;

    PingWindow(long nowNs, long pingPeriodNs) {
        this.pingPeriodNs = pingPeriodNs;
        answered = new Ping(0, nowNs, 0, 0);
        latest = answered;
    }

    /** The bytes that may be sent now. The last message may pass them. */
    int room(long nowNs) {
        Ping oldest = unanswered.peekFirst();
        boolean overdue = oldest != null && nowNs - oldest.sentNs > leastRoundTripNs + 2 * QUEUE_NS;
        return overdue ? 0 : (int) Math.max(0, Math.min(windowBytes - inFlightBytes(), windowBytes / PARTS));
    }

    void onSent(int bytes) {
        sentBytes += bytes;
    }

    boolean wantsPing(long nowNs) {
        return unanswered.size() < MAX_PINGS
                && (nowNs - latest.sentNs >= pingPeriodNs || sentBytes - latest.afterBytes >= windowBytes / PARTS);
    }

    /** Notes a ping behind all that was sent, and returns its number. */
    long ping(long nowNs) {
        latest = new Ping(latest.number + 1, nowNs, sentBytes, inFlightBytes());
        unanswered.addLast(latest);
        return latest.number;
    }

    /** A pong answers the earlier pings too. */
    void onPong(long number, long nowNs) {
        if (number <= answered.number || number > latest.number) {
            return;
        }
        while (answered.number < number) {
            answered = unanswered.removeFirst();
        }
        long roundTripNs = Math.max(1, nowNs - answered.sentNs);
        leastRoundTripNs = Math.min(leastRoundTripNs, roundTripNs);
        long wantedNs = leastRoundTripNs + QUEUE_NS;
        long fitting = (long) ((double) answered.inFlightBytes * wantedNs / roundTripNs);
        // A quick answer behind few bytes does not show that the link can take no more.
        long next = roundTripNs <= wantedNs ? Math.max(windowBytes, fitting) : fitting;
        windowBytes = Math.max(LEAST_BYTES, Math.min(next, MOST_BYTES));
    }

    /** What arrives now was sent after this time, since it follows the answer to a ping of that time. */
    long heardSinceNs() {
        return answered.sentNs;
    }

    boolean isDead(long nowNs) {
        return nowNs - answered.sentNs > SILENCE_NS + inFlightBytes() * PATIENCE_NS_PER_BYTE;
    }

    private long inFlightBytes() {
        return sentBytes - answered.afterBytes;
    }
}
