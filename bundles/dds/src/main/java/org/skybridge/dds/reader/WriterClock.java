package org.skybridge.dds.reader;

import org.skybridge.api.link.LinkContext;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.support.SourceClock;

/**
 * Judges when one writer's samples were written, so that an old command shows its age. A writer on this host shares
 * our wall clock, which dates its history too. Another one's clock is known only by the least delay that was seen.
 */
final class WriterClock {
    /** Input that is read within this time of its earliest arrival has not waited in a socket. */
    private static final long PROMPT_NS = 20 * Rtps.MILLISECOND_NS;

    /** The age that is assumed of another host's history, which is above any usual max_age. */
    private static final long UNDATED_AGE_NS = 60 * Rtps.SECOND_NS;

    private final LinkContext link;
    private final boolean sameClock;
    private long sinceNs;
    private final long announcedNs;
    /** The next sample to deliver cannot have arrived before this. */
    private long floorNs;

    /** On this host its least delay is near 0, unless the writer has a clock of its own, as in a virtual machine. */
    private final SourceClock source;

    /** When a step of either clock was last seen. What had arrived by then may bear the time before it or after. */
    private long steppedNs;

    private long lastEpochNs;
    private long lastSourceNs;

    /** Nothing written before {@code sinceNs} is owed to a volatile reader. */
    WriterClock(LinkContext link, boolean sameClock, long sinceNs, long announcedNs) {
        this.announcedNs = announcedNs;
        this.link = link;
        this.sameClock = sameClock;
        this.sinceNs = sinceNs;
        this.floorNs = sinceNs;
        source = new SourceClock(sameClock);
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
        if (!sameClock) {
            boolean waited = mayHaveWaited(receivedNs);
            long arrivedNs = waited ? link.nowNs() : receivedNs;
            boolean ahead = source.isKnown() && liesAhead(source.writtenNs(change.sourceWallNs));
            if (source.lowersBaseline(change.sourceWallNs, arrivedNs) && link.clockNs() - receivedNs > PROMPT_NS) {
                waited = true;
                arrivedNs = link.clockNs();
            }
            source.onSample(change.sourceWallNs, arrivedNs);
            steppedNs = waited && ahead ? arrivedNs : Math.max(steppedNs, source.startedNs());
            return;
        }
        noticeStep(change, receivedNs);
        if (!mayHaveWaited(receivedNs)) {
            source.onSample(Math.min(writtenNs(change, receivedNs), receivedNs), receivedNs);
        }
    }

    /** A step shows in our own wall clock, or as a source time that runs backwards. */
    private void noticeStep(CacheChange change, long receivedNs) {
        long writtenNs = writtenNs(change, receivedNs);
        if (Math.abs(receivedNs - (source.isKnown() ? source.writtenNs(writtenNs) : writtenNs)) > PROMPT_NS) {
            link.followWallClock();
        }
        long epochNs = link.wallNs(0);
        if (lastSourceNs != CacheChange.NO_TIME
                && (Math.abs(epochNs - lastEpochNs) > PROMPT_NS || lastSourceNs - change.sourceWallNs > PROMPT_NS)) {
            steppedNs = link.nowNs();
            source.reset();
        }
        lastEpochNs = epochNs;
        lastSourceNs = change.sourceWallNs;
    }

    /** At this time, all that the writer had written was delivered. */
    void upToDate(long receivedNs) {
        floorNs = Math.max(floorNs, receivedNs);
    }

    /**
     * When a sample that came straight through was written, as far as that is known. After a stall, all that lay in the
     * socket may have come at its start, and only source times tell which part is still fresh. They also show a
     * sample that has waited in its publisher, or in the network.
     */
    long arrivalNs(CacheChange change, long receivedNs) {
        boolean doubtful = receivedNs <= steppedNs;
        if (change.sourceWallNs != CacheChange.NO_TIME && source.isKnown() && !(sameClock && doubtful)) {
            long writtenNs = source.writtenNs(sameClock ? writtenNs(change, receivedNs) : change.sourceWallNs);
            if (receivedNs - writtenNs > PROMPT_NS) {
                return writtenNs;
            }
        }
        return mayHaveWaited(receivedNs) && !doubtful
                ? within(writtenNs(change, receivedNs), receivedNs, link.nowNs())
                : receivedNs;
    }

    /** When a repaired sample could first have arrived. It was known to exist at {@code latestNs}. */
    long firstChanceNs(CacheChange change, long latestNs) {
        // A writer is announced before it writes.
        return within(writtenNs(change, announcedNs), floorNs, latestNs);
    }

    /** When a change from before the match was written. A time of 0 would stand for none. */
    long retainedNs(CacheChange change) {
        long timeNs =
                canDate(change) && !liesAhead(writtenNs(change, 0)) ? writtenNs(change, 0) : sinceNs - UNDATED_AGE_NS;
        return timeNs == 0 ? 1 : timeNs;
    }

    private boolean mayHaveWaited(long receivedNs) {
        return link.nowNs() - receivedNs > PROMPT_NS;
    }

    private long writtenNs(CacheChange change, long otherwiseNs) {
        if (canDate(change)) {
            return change.sourceWallNs - (link.wallNs(link.nowNs()) - link.nowNs());
        }
        return source.isKnown() && change.sourceWallNs != CacheChange.NO_TIME
                ? source.writtenNs(change.sourceWallNs)
                : otherwiseNs;
    }

    private boolean liesAhead(long timeNs) {
        return timeNs - link.nowNs() > PROMPT_NS;
    }

    /** A time that lies ahead is from the other side of a step, and tells nothing. */
    private long within(long timeNs, long earliestNs, long latestNs) {
        return Math.min(liesAhead(timeNs) ? earliestNs : Math.max(timeNs, earliestNs), latestNs);
    }

    void save(Snapshot to, Object subject) {
        to.add("clock", subject, sinceNs, floorNs, steppedNs, lastEpochNs, lastSourceNs, source.save());
    }

    void restore(Snapshot from, Object subject) {
        from.take("clock", subject, row -> {
            sinceNs = row.nextLong();
            floorNs = row.nextLong();

            steppedNs = row.nextLong();
            lastEpochNs = row.nextLong();
            lastSourceNs = row.nextLong();
            source.restore(row.next(long[].class));
        });
    }
}
