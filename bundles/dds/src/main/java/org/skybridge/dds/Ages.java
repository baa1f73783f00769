package org.skybridge.dds;

import org.skybridge.api.link.LinkContext;

/**
 * Judges when one writer's samples were written, so that an old command shows its age. A writer on this host shares
 * our wall clock; another one's clock is known only by its offset at the last sample that came straight through.
 */
final class Ages {
    /** Input that is read within this time of its earliest arrival has not waited in a socket. */
    private static final long PROMPT_NS = 20 * Rtps.MILLISECOND_NS;

    private final LinkContext link;
    private final boolean sameClock;
    private final long sinceNs;
    private final long announcedNs;
    /** The next sample to deliver cannot have arrived before this. */
    private long floorNs;

    private long offsetNs;
    private boolean offsetKnown;

    /** Nothing written before {@code sinceNs} is owed to a volatile reader. */
    Ages(LinkContext link, boolean sameClock, long sinceNs, long announcedNs) {
        this.announcedNs = announcedNs;
        this.link = link;
        this.sameClock = sameClock;
        this.sinceNs = sinceNs;
        this.floorNs = sinceNs;
    }

    boolean canDate(Change change) {
        return sameClock && change.sourceWallNs != Change.NO_TIME;
    }

    /** For a change that {@link #canDate}. */
    boolean predatesMatch(Change change) {
        return change.sourceWallNs < link.wallNs(sinceNs);
    }

    void arrivedDirectly(Change change, long receivedNs) {
        if (change.sourceWallNs != Change.NO_TIME && !(offsetKnown && mayHaveWaited(receivedNs))) {
            offsetNs = change.sourceWallNs - receivedNs;
            offsetKnown = true;
        }
    }

    /** At this time, all that the writer had written was delivered. */
    void upToDate(long receivedNs) {
        floorNs = Math.max(floorNs, receivedNs);
    }

    /**
     * When a sample that came straight through arrived. After a stall, all that lay in the socket is known only to have
     * come after the stall began, and its source time tells which part is still fresh.
     */
    long arrivalNs(Change change, long receivedNs) {
        return mayHaveWaited(receivedNs) ? within(writtenNs(change, receivedNs), receivedNs, link.nowNs()) : receivedNs;
    }

    /** When a repaired sample could first have arrived. It was known to exist at {@code latestNs}. */
    long firstChanceNs(Change change, long latestNs) {
        // A writer is announced before it writes.
        return within(writtenNs(change, announcedNs), floorNs, latestNs);
    }

    private boolean mayHaveWaited(long receivedNs) {
        return link.nowNs() - receivedNs > PROMPT_NS;
    }

    private long writtenNs(Change change, long otherwiseNs) {
        if (canDate(change)) {
            return change.sourceWallNs - (link.wallNs(link.nowNs()) - link.nowNs());
        }
        return offsetKnown && change.sourceWallNs != Change.NO_TIME ? change.sourceWallNs - offsetNs : otherwiseNs;
    }

    private static long within(long timeNs, long earliestNs, long latestNs) {
        return Math.min(Math.max(timeNs, earliestNs), latestNs);
    }
}
