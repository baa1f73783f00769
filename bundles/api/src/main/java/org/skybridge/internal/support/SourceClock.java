package org.skybridge.internal.support;

import java.util.concurrent.TimeUnit;

/**
 * Tells a sample's age from its source's time stamp, without trusting that the two clocks agree. The least delay seen
 * is the baseline, and what exceeds it is age. One for each source, whose stamps it must see in the order of writing.
 *
 * <p>Arrival times are monotonic, so a step of this host's clock changes nothing. A step of the source's clock shows as
 * a stamp that runs backwards or far ahead, and the sample is then dated by the source's rhythm. A step back that falls
 * into a longer pause looks like a delay at first. It is known by the next 200 ms, in which a backlog would have drained.
 */
public final class SourceClock {
    /** Delays that differ by no more than this are the same. */
    private static final long JITTER_NS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Intervals that differ by no more than this keep the source's rhythm. */
    private static final long RHYTHM_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A path does not get faster by this much, so the clock has jumped ahead. */
    private static final long JUMP_NS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long a delay must stay the same to become the baseline, where a step of the clock would explain it. */
    private static final long STEADY_AFTER_STEP_NS = TimeUnit.MILLISECONDS.toNanos(200);

    /** The same where only a slewed clock would. A full queue is steady too, but not for so long. */
    private static final long STEADY_NS = TimeUnit.SECONDS.toNanos(60);

    /** A stall of this length ends the connection, so a longer silence is the source's own. */
    private static final long LONGEST_STALL_NS = TimeUnit.SECONDS.toNanos(20);

    /** Two clocks drift apart by at most one part in so many. */
    private static final long DRIFT = 5000;

    private final boolean onThisHost;

    private boolean known;
    private long baselineNs;
    private long confirmedNs;
    private long startedNs;

    /** A steady delay has been seen, so the baseline does not come from a backlog. */
    private boolean settled;

    private boolean mayHaveStepped;
    private long steadyDelayNs;
    private long steadySinceNs;

    private long lastSourceNs;
    private long lastArrivedNs;
    /** Between the last two stamps, or -1. */
    private long intervalNs;

    /** No queue stands between programs {@code onThisHost}, so there any steady delay is the clock's. */
    public SourceClock(boolean onThisHost) {
        this.onThisHost = onThisHost;
    }

    /**
     * Learns from the source's newest sample. Repeats and history are for {@link #writtenNs}.
     *
     * @param sourceNs its stamp, from any epoch
     * @param arrivedNs monotonic; if it is not known exactly, the latest that it can be
     * @return when it would have arrived with the least delay; never after {@code arrivedNs}
     */
    public long onSample(long sourceNs, long arrivedNs) {
        long delayNs = arrivedNs - sourceNs;
        if (!known) {
            known = true;
            intervalNs = -1;
            mayHaveStepped = false;
            start(delayNs, delayNs, arrivedNs);
        } else if (hasStepped(sourceNs, arrivedNs)) {
            mayHaveStepped = true;
            start(dueNs(arrivedNs) - sourceNs, delayNs, arrivedNs);
        } else {
            long gapNs = Math.max(0, sourceNs - lastSourceNs);
            noticePause(delayNs, gapNs);
            follow(delayNs, arrivedNs);
            intervalNs = gapNs;
        }
        lastSourceNs = sourceNs;
        lastArrivedNs = arrivedNs;
        return writtenNs(sourceNs);
    }

    /** A stamp in monotonic time, once the clock {@link #isKnown}. */
    public long writtenNs(long sourceNs) {
        return sourceNs + baselineNs;
    }

    /**
     * Whether the last sample came on time, and one with this stamp is far from it. That is a stall or a step. A caller
     * that has another reading of the same clock can tell which, and calls {@link #reset} for a step.
     */
    public boolean doubts(long sourceNs, long arrivedNs) {
        return wasOnTime() && Math.abs(arrivedNs - writtenNs(sourceNs)) > JUMP_NS;
    }

    /** Whether two times on one clock are as close as the writing and the arrival of a sample that nothing held up. */
    public static boolean isOnTime(long writtenNs, long arrivedNs) {
        return Math.abs(arrivedNs - writtenNs) <= RHYTHM_NS;
    }

    /** Whether nothing held up the last sample. */
    public boolean wasOnTime() {
        return known && isOnTime(writtenNs(lastSourceNs), lastArrivedNs);
    }

    /**
     * Whether a sample with this stamp would make all later ones look older. Its arrival must then be read from the
     * clock afresh: after a stall, the time at which the turn began is before the sample was even written.
     */
    public boolean lowersBaseline(long sourceNs, long arrivedNs) {
        return !known || writtenNs(sourceNs) - arrivedNs > JITTER_NS;
    }

    public boolean isKnown() {
        return known;
    }

    /** When the first sample came, or the first after a step. What came up to then may be older than it looks. */
    public long startedNs() {
        return startedNs;
    }

    /** Forgets all, for a step that the caller knows of. */
    public void reset() {
        known = false;
    }

    /** The stamp runs backwards, lies far ahead, or falls far short although the sample has come in rhythm. */
    private boolean hasStepped(long sourceNs, long arrivedNs) {
        long ageNs = arrivedNs - writtenNs(sourceNs);
        boolean inRhythm = Math.abs(arrivedNs - writtenNs(lastSourceNs) - intervalNs) <= JITTER_NS;
        return lastSourceNs - sourceNs > JITTER_NS || (settled && (ageNs < -JUMP_NS || (inRhythm && ageNs > JUMP_NS)));
    }

    private void start(long baseline, long delayNs, long arrivedNs) {
        baselineNs = baseline;
        startedNs = confirmedNs = steadySinceNs = arrivedNs;
        steadyDelayNs = delayNs;
        settled = false;
    }

    /** When the source's next sample was due. One that comes later may have been held up while the clock stepped. */
    private long dueNs(long arrivedNs) {
        if (intervalNs < 0 || arrivedNs - lastArrivedNs > LONGEST_STALL_NS) {
            return arrivedNs;
        }
        long dueNs = writtenNs(lastSourceNs) + intervalNs;
        return arrivedNs - dueNs > RHYTHM_NS ? dueNs : arrivedNs;
    }

    /** Stamps that keep their rhythm show a clock that ran on. Otherwise a new delay may be a step in a pause. */
    private void noticePause(long delayNs, long gapNs) {
        long lastDelayNs = lastArrivedNs - lastSourceNs;
        if (lastDelayNs - baselineNs <= RHYTHM_NS && delayNs - lastDelayNs > RHYTHM_NS) {
            mayHaveStepped = intervalNs < 0 || Math.abs(gapNs - intervalNs) > RHYTHM_NS;
        }
    }

    private void follow(long delayNs, long arrivedNs) {
        if (Math.abs(delayNs - steadyDelayNs) > JITTER_NS) {
            steadyDelayNs = delayNs;
            steadySinceNs = arrivedNs;
        }
        long steadyNs = arrivedNs - steadySinceNs;
        settled |= steadyNs >= STEADY_AFTER_STEP_NS;
        long driftNs = (arrivedNs - confirmedNs) / DRIFT;
        if (delayNs - baselineNs <= JITTER_NS + driftNs) {
            baselineNs = Math.min(delayNs, baselineNs + driftNs);
        } else if (steadyNs >= (onThisHost || mayHaveStepped ? STEADY_AFTER_STEP_NS : STEADY_NS)) {
            baselineNs = delayNs;
        } else {
            return;
        }
        confirmedNs = arrivedNs;
        mayHaveStepped = false;
    }

    /**
     * Goes on from another source on the same clock. That source may have overtaken this one, so an earlier next stamp
     * shows a step only if no stall lasts so long.
     */
    public void continueFrom(SourceClock other, long nextSourceNs) {
        restore(other.save());
        if (nextSourceNs < lastSourceNs && lastSourceNs - nextSourceNs <= LONGEST_STALL_NS) {
            lastArrivedNs -= lastSourceNs - nextSourceNs;
            lastSourceNs = nextSourceNs;
            intervalNs = -1;
        }
    }

    /** The state, for a bundle that hands it to its successor. */
    public long[] save() {
        long flags = (known ? 1 : 0) | (settled ? 2 : 0) | (mayHaveStepped ? 4 : 0);
        return new long[] {
            flags,
            baselineNs,
            confirmedNs,
            startedNs,
            steadyDelayNs,
            steadySinceNs,
            lastSourceNs,
            lastArrivedNs,
            intervalNs
        };
    }

    public void restore(long[] saved) {
        known = (saved[0] & 1) != 0;
        settled = (saved[0] & 2) != 0;
        mayHaveStepped = (saved[0] & 4) != 0;
        baselineNs = saved[1];
        confirmedNs = saved[2];
        startedNs = saved[3];
        steadyDelayNs = saved[4];
        steadySinceNs = saved[5];
        lastSourceNs = saved[6];
        lastArrivedNs = saved[7];
        intervalNs = saved[8];
    }
}
