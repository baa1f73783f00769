package org.skybridge.zenoh.fleet;

import java.util.concurrent.TimeUnit;

/**
 * Another gateway's monotonic clock, known by its offset from this one's. The least delay seen is the baseline, and
 * what exceeds it is age. No step of a wall clock touches it.
 *
 * <p>Stamps alone cannot tell a stall from a clock that stood still, nor date the first command. The round trips of
 * questions for the time can: the answer was given between the asking and its arrival.
 */
final class GatewayClock {
    /** Of a longer round trip, the rest counts as age, since it may be a stall that began before the first answer. */
    private static final long LONGEST_ROUND_TRIP_NS = TimeUnit.SECONDS.toNanos(1);

    /** Two clocks drift apart by at most one part in so many. */
    private static final long DRIFT = 5000;

    private long leastDelayNs = Long.MAX_VALUE;

    /** The offset is at least this, so no delay can be less. */
    private long floorNs;

    private long answeredNs;

    void onAnswer(long askedNs, long stampNs, long nowNs) {
        long lowNs = askedNs - stampNs - TimeUnit.MILLISECONDS.toNanos(1);
        long highNs = nowNs - stampNs;
        if (answeredNs == 0 || lowNs > leastDelayNs || highNs < floorNs) {
            // One of the clocks has stood still, as in a suspended laptop, or this is the first answer.
            leastDelayNs = highNs;
            floorNs = lowNs;
        } else {
            long driftNs = (nowNs - answeredNs) / DRIFT;
            leastDelayNs = Math.min(highNs, leastDelayNs + driftNs);
            floorNs = Math.max(lowNs, floorNs - driftNs);
        }
        answeredNs = nowNs;
    }

    /** When a message with this stamp would have arrived with the least delay. */
    long writtenNs(long stampNs, long nowNs) {
        leastDelayNs = Math.min(leastDelayNs, nowNs - stampNs);
        return stampNs + (answeredNs == 0 ? leastDelayNs : Math.min(leastDelayNs, floorNs + LONGEST_ROUND_TRIP_NS));
    }

    boolean hasAnswered() {
        return answeredNs != 0;
    }
}
