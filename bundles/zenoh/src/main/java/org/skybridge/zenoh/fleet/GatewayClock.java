package org.skybridge.zenoh.fleet;

import java.util.concurrent.TimeUnit;
import org.skybridge.api.link.LinkContext;

/**
 * Another gateway's monotonic clock, known by its offset from this one's. The least delay seen is the baseline, and
 * what exceeds it is age. No step of a wall clock touches it.
 *
 * <p>Stamps alone cannot tell a stall from a clock that stood still, nor date the first command. Questions for the time
 * can: an answer was held up by no more than its round trip exceeds the least one.
 */
final class GatewayClock {
    /** Of a longer round trip, the rest counts as held up, since it may be a stall that began before the first answer. */
    private static final long LONGEST_ROUND_TRIP_NS = TimeUnit.SECONDS.toNanos(1);

    /** Two clocks drift apart by at most one part in so many. */
    private static final long DRIFT = 5000;

    static final int FIRST_ANSWERS = 3;

    private static final long JUMP_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private long baselineNs = Long.MAX_VALUE;
    private long leastRoundTripNs = LONGEST_ROUND_TRIP_NS;
    private long answeredNs;

    /** The first answers on a new connection are slow, so it takes several to learn its least round trip. */
    private int answersToLearn;

    private long leastOnNewPathNs;

    /** Returns whether the answer has moved the baseline far, so that more answers should follow soon. */
    boolean onAnswer(long askedNs, long stampNs, long nowNs) {
        leastOnNewPathNs = Math.min(leastOnNewPathNs, nowNs - askedNs);
        leastRoundTripNs = answersToLearn == 1 ? leastOnNewPathNs : Math.min(leastRoundTripNs, nowNs - askedNs);
        answersToLearn = Math.max(0, answersToLearn - 1);
        long highestNs = nowNs - stampNs;
        long lowestNs = askedNs + leastRoundTripNs - stampNs;
        long beforeNs = answeredNs == 0 ? lowestNs : baselineNs + (nowNs - answeredNs) / DRIFT;
        baselineNs = Math.max(lowestNs, Math.min(beforeNs, highestNs));
        answeredNs = nowNs;
        return Math.abs(baselineNs - beforeNs) > JUMP_NS;
    }

    /** The next connection may take a longer way. */
    void onPathLost() {
        answersToLearn = FIRST_ANSWERS;
        leastOnNewPathNs = LONGEST_ROUND_TRIP_NS;
    }

    /** When a message with this stamp would have arrived with the least delay. */
    long writtenNs(long stampNs, LinkContext link) {
        if (link.nowNs() - stampNs < baselineNs) {
            // After a stall, the time at which the turn began may be before the message was even written.
            baselineNs = Math.min(baselineNs, link.clockNs() - stampNs);
        }
        return stampNs + baselineNs;
    }

    boolean hasAnswered() {
        return answeredNs != 0;
    }
}
