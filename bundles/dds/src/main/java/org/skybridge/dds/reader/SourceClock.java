package org.skybridge.dds.reader;

import org.skybridge.api.link.LinkContext;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;

/**
 * Judges when one writer's samples were written, so that an old command shows its age. A writer on this host shares
 * our wall clock; another one's clock is known only by its offset at the last sample that came straight through.
 */
final class SourceClock {
    /** Input that is read within this time of its earliest arrival has not waited in a socket. */
    private static final long PROMPT_NS = 20 * Rtps.MILLISECOND_NS;

    private static final long STEADY_NS = 200 * Rtps.MILLISECOND_NS;
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final LinkContext link;
    private final boolean sameClock;
    private long sinceNs;
    private final long announcedNs;
    /** The next sample to deliver cannot have arrived before this. */
    private long floorNs;

    /** Of a writer on this host. It is near 0, unless the writer has a clock of its own, as in a virtual machine. */
    private long leastDelayNs = UNKNOWN;

    private long steadyDelayNs;
    private long steadySinceNs;

    /** When a step of either clock was last seen. What had arrived by then may bear the time before it or after. */
    private long steppedNs;

    private long lastEpochNs;
    private long lastSourceNs;
    private long offsetNs;
    private boolean offsetKnown;

    /** Nothing written before {@code sinceNs} is owed to a volatile reader. */
    SourceClock(LinkContext link, boolean sameClock, long sinceNs, long announcedNs) {
        this.announcedNs = announcedNs;
        this.link = link;
        this.sameClock = sameClock;
        this.sinceNs = sinceNs;
        this.floorNs = sinceNs;
    }

    boolean canDate(CacheChange change) {
        return sameClock && change.sourceWallNs != CacheChange.NO_TIME;
    }

    boolean hasStepped() {
        return steppedNs != 0;
    }

    /** For a change that {@link #canDate}. A repaired one that lies ahead was written before the clock went back. */
    boolean predatesMatch(CacheChange change, boolean repaired) {
        link.followWallClock();
        return change.sourceWallNs < link.wallNs(sinceNs) || (repaired && liesAhead(writtenNs(change, 0)));
    }

    /** Learns the writer's clock from its newest change. Call it before {@link #arrivalNs}. */
    void arrivedDirectly(CacheChange change, long receivedNs) {
        if (change.sourceWallNs == CacheChange.NO_TIME) {
            return;
        }
        noticeStep(change, receivedNs);
        if (!offsetKnown || !mayHaveWaited(receivedNs)) {
            offsetNs = change.sourceWallNs - receivedNs;
            offsetKnown = true;
        }
        if (sameClock && !mayHaveWaited(receivedNs)) {
            learnDelay(Math.max(0, receivedNs - writtenNs(change, receivedNs)), receivedNs);
        }
    }

    /** A step shows in our own wall clock, or as a source time that runs backwards. */
    private void noticeStep(CacheChange change, long receivedNs) {
        if (sameClock && Math.abs(receivedNs - writtenNs(change, receivedNs) - steadyDelayNs) > PROMPT_NS) {
            link.followWallClock();
        }
        long epochNs = sameClock ? link.wallNs(0) : 0;
        if (offsetKnown
                && (Math.abs(epochNs - lastEpochNs) > PROMPT_NS || lastSourceNs - change.sourceWallNs > PROMPT_NS)) {
            steppedNs = link.nowNs();
            leastDelayNs = UNKNOWN;
        }
        lastEpochNs = epochNs;
        lastSourceNs = change.sourceWallNs;
    }

    /** A publisher's backlog grows or drains. A delay that stays the same is a clock that has fallen behind. */
    private void learnDelay(long delayNs, long receivedNs) {
        if (Math.abs(delayNs - steadyDelayNs) > PROMPT_NS) {
            steadyDelayNs = delayNs;
            steadySinceNs = receivedNs;
        } else if (receivedNs - steadySinceNs >= STEADY_NS && delayNs - leastDelayNs > PROMPT_NS) {
            leastDelayNs = delayNs;
        }
        leastDelayNs = Math.min(leastDelayNs, delayNs);
    }

    /** At this time, all that the writer had written was delivered. */
    void upToDate(long receivedNs) {
        floorNs = Math.max(floorNs, receivedNs);
    }

    /**
     * When a sample that came straight through was written, as far as that is known. After a stall, all that lay in the
     * socket may have come at its start, and only source times tell which part is still fresh. On this host they also
     * show a sample that has waited in its publisher.
     */
    long arrivalNs(CacheChange change, long receivedNs) {
        if (receivedNs <= steppedNs) {
            return receivedNs;
        }
        if (canDate(change) && leastDelayNs != UNKNOWN) {
            long writtenNs = writtenNs(change, receivedNs) + leastDelayNs;
            if (receivedNs - writtenNs > PROMPT_NS) {
                return writtenNs;
            }
        }
        return mayHaveWaited(receivedNs) ? within(writtenNs(change, receivedNs), receivedNs, link.nowNs()) : receivedNs;
    }

    /** When a repaired sample could first have arrived. It was known to exist at {@code latestNs}. */
    long firstChanceNs(CacheChange change, long latestNs) {
        // A writer is announced before it writes.
        return within(writtenNs(change, announcedNs), floorNs, latestNs);
    }

    private boolean mayHaveWaited(long receivedNs) {
        return link.nowNs() - receivedNs > PROMPT_NS;
    }

    private long writtenNs(CacheChange change, long otherwiseNs) {
        if (canDate(change)) {
            return change.sourceWallNs - (link.wallNs(link.nowNs()) - link.nowNs());
        }
        return offsetKnown && change.sourceWallNs != CacheChange.NO_TIME ? change.sourceWallNs - offsetNs : otherwiseNs;
    }

    private boolean liesAhead(long timeNs) {
        return timeNs - link.nowNs() > PROMPT_NS;
    }

    /** A time that lies ahead is from the other side of a step, and tells nothing. */
    private long within(long timeNs, long earliestNs, long latestNs) {
        return Math.min(liesAhead(timeNs) ? earliestNs : Math.max(timeNs, earliestNs), latestNs);
    }

    void save(Snapshot to, Object subject) {
        to.add(
                "clock",
                subject,
                sinceNs,
                floorNs,
                leastDelayNs,
                steadyDelayNs,
                steadySinceNs,
                steppedNs,
                lastEpochNs,
                lastSourceNs,
                offsetNs,
                offsetKnown);
    }

    void restore(Snapshot from, Object subject) {
        from.take("clock", subject, row -> {
            sinceNs = row.nextLong();
            floorNs = row.nextLong();
            leastDelayNs = row.nextLong();
            steadyDelayNs = row.nextLong();
            steadySinceNs = row.nextLong();
            steppedNs = row.nextLong();
            lastEpochNs = row.nextLong();
            lastSourceNs = row.nextLong();
            offsetNs = row.nextLong();
            offsetKnown = row.nextBoolean();
        });
    }
}
