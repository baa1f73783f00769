package org.skybridge.dds;

import org.jspecify.annotations.Nullable;

/** What one of our writers owes one remote reader. */
final class ReaderProxy implements ReaderMatch {
    /** A best-effort reader never says when it has matched, so it is sent the retained samples a few times. */
    private static final int REPLAYS = 4;
    /** A reader that keeps asking and never advances, as one with a full history does, is answered at leisure. */
    private static final int EAGER_REPAIRS = 4;

    private static final long LEISURE_NS = 100 * Rtps.MILLISECOND_NS;

    final int entity;
    final boolean reliable;

    private final Shared shared;
    private final Writer writer;
    private final History history;
    private final Audience audience;
    private final boolean durable;
    /** Cyclone DDS applies a gap, or a heartbeat's first number, to all its readers, whichever one is named. */
    private final boolean sharesGaps;

    private long lastBeforeMatch;
    private boolean begun;
    private long start;
    private long acknowledgedBelow;
    private long lossCountedBelow;
    private long[] countedExpired = {};
    private boolean answered;
    private int replaysLeft;
    private int fruitlessRepairs;
    private long repairedNs;
    private int lastAckCount = -1;
    private int lastNackFragCount = -1;

    ReaderProxy(Shared shared, Writer writer, Audience audience, RemoteEndpoint remote) {
        EndpointData reader = remote.data;
        this.shared = shared;
        this.writer = writer;
        this.audience = audience;
        history = writer.history();
        entity = reader.guid().entity();
        reliable = reader.reliable();
        durable = reader.durable();
        lastBeforeMatch = history.last();
        sharesGaps = remote.participant.vendor == Rtps.VENDOR_CYCLONE;
        start = lastBeforeMatch + 1;
        acknowledgedBelow = start;
    }

    void begin() {
        if (begun || (durable && writer.isUndecided())) {
            return;
        }
        begun = true;
        start = durable ? history.firstRetained() : start;
        acknowledgedBelow = start;
        replaysLeft = start <= lastBeforeMatch ? REPLAYS : 0;
        remind();
    }

    /** All that the writer holds now counts as written before the match. */
    void takeAsHistory() {
        lastBeforeMatch = history.last();
        if (durable) {
            replaysLeft = REPLAYS;
        } else {
            start = lastBeforeMatch + 1;
            acknowledgedBelow = start;
        }
        heartbeat(true);
    }

    @Override
    public int writerEntity() {
        return writer.data().guid().entity();
    }

    long firstUnacknowledged() {
        return reliable ? acknowledgedBelow : Long.MAX_VALUE;
    }

    /** A durable reader that has lost sight of us for a while starts again, without our knowing. */
    long firstOffered() {
        return reliable && durable ? start : firstUnacknowledged();
    }

    @Override
    public void heartbeat(boolean asks) {
        if (!reliable || !begun) {
            return;
        }
        countOverrun();
        long first = history.heldFrom(sharesGaps ? audience.firstOffered() : firstOffered());
        // A volatile Cyclone DDS reader gives up all that its first heartbeat covers, so that one covers nothing new.
        long last = Math.max(first - 1, answered || durable ? audience.feed.next() - 1 : lastBeforeMatch);
        audience.outbox.heartbeat(entity, writerEntity(), first, last, asks || !answered);
    }

    /** Sends what is due when nothing else has been sent for a while. False if the reader needs nothing. */
    boolean remind() {
        if (!reliable) {
            return replay();
        }
        if (!begun || (answered && acknowledgedBelow > history.last())) {
            return false;
        }
        heartbeat(true);
        return true;
    }

    @Override
    public void onAckNack(NumberSet missing, int count, boolean asks) {
        if (!reliable || !begun) {
            return;
        }
        if (asks && missing.isEmpty() && missing.base() <= 1) {
            // The reader has just matched, and has seen no heartbeat.
            heartbeat(true);
            return;
        }
        if (count == lastAckCount) {
            return;
        }
        lastAckCount = count;
        boolean firstAnswer = !answered;
        answered = true;
        long below = Math.min(missing.base(), history.last() + 1);
        fruitlessRepairs = below > acknowledgedBelow ? 0 : fruitlessRepairs;
        acknowledgedBelow = Math.max(below, durable ? start : acknowledgedBelow);
        long nowNs = shared.link.nowNs();
        boolean repaired = (fruitlessRepairs < EAGER_REPAIRS || nowNs - repairedNs >= LEISURE_NS) && repair(missing);
        if (repaired) {
            fruitlessRepairs++;
            repairedNs = nowNs;
        }
        boolean behind = acknowledgedBelow <= history.last();
        if (repaired || (firstAnswer && behind)) {
            heartbeat(true);
        } else if (asks) {
            heartbeat(false);
        }
        writer.trim();
        audience.heard();
    }

    @Override
    public void onNackFrag(long sequence, NumberSet missing, int count) {
        if (!reliable || count == lastNackFragCount || sequence < acknowledgedBelow || !wasSent(sequence)) {
            return;
        }
        lastNackFragCount = count;
        Outbox outbox = audience.outbox;
        Change change = sendable(sequence);
        if (change == null) {
            outbox.gap(entity, writerEntity(), sequence, sequence + 1);
        } else {
            long end = Math.min(missing.end(), outbox.pieces(change) + 1L);
            for (long fragment = Math.max(1, missing.base()); fragment < end; fragment++) {
                if (missing.has(fragment) && !resend(change, (int) fragment - 1, Pace.isSmall(change))) {
                    break;
                }
            }
        }
        heartbeat(true);
        audience.heard();
    }

    /** A reader also asks for the rest of a sample that is still on its way. */
    private boolean wasSent(long sequence) {
        return sequence < audience.feed.next();
    }

    /** Returns whether there was anything to answer, even if it has to be asked for again. */
    private boolean repair(NumberSet missing) {
        boolean any = false;
        long sequence = Math.max(1, missing.base());
        while (sequence < missing.end() && wasSent(sequence)) {
            long next = sequence + 1;
            if (missing.has(sequence)) {
                Change change = sequence < acknowledgedBelow ? null : sendable(sequence);
                if (change != null) {
                    // Another topic's repair does not keep a command waiting.
                    if (!resendWhole(change, !any && Pace.isSmall(change))) {
                        return true;
                    }
                    any = true;
                } else {
                    long gapEnd = gapEnd(sequence);
                    if (gapEnd > sequence) {
                        audience.outbox.gap(entity, writerEntity(), sequence, gapEnd);
                        any = true;
                        next = gapEnd;
                    }
                }
            }
            sequence = next;
        }
        return any;
    }

    /** Where a gap from this number ends. It leaves out what a reader beside this one still waits for. */
    private long gapEnd(long sequence) {
        if (sequence < acknowledgedBelow) {
            return history.heldFrom(sharesGaps ? audience.firstUnacknowledged() : acknowledgedBelow);
        }
        return Math.max(sequence + 1, history.heldFrom(sequence));
    }

    /** False if the burst ended first. The reader asks for the rest of a large sample by its fragments. */
    private boolean resendWhole(Change change, boolean unpaced) {
        for (int i = 0; i < audience.outbox.pieces(change); i++) {
            if (!resend(change, i, unpaced)) {
                return false;
            }
        }
        return true;
    }

    private boolean resend(Change change, int piece, boolean unpaced) {
        Outbox outbox = audience.outbox;
        boolean goes = outbox.pace.takeForRepair(outbox.pieceBytes(change), shared.link.nowNs()) || unpaced;
        if (goes) {
            outbox.piece(entity, writerEntity(), change, piece);
        }
        return goes;
    }

    /** Null if the change is another reader's; or if it is gone or too old to send, which is counted once. */
    private @Nullable Change sendable(long sequence) {
        countOverrun();
        if (history.heldFrom(sequence) != sequence) {
            return null;
        }
        Change change = history.read(sequence);
        if (!change.isFor(audience.outbox)) {
            return null;
        }
        if (shared.link.nowNs() < change.expiresNs) {
            return change;
        }
        countExpired(sequence);
        return null;
    }

    /** Samples need not expire in their order: one that a device had to send again is younger than its followers. */
    private void countExpired(long sequence) {
        if (countedExpired.length == 0) {
            countedExpired = new long[NumberSet.MAX_BITS];
        }
        int place = (int) (sequence % countedExpired.length);
        if (countedExpired[place] != sequence) {
            countedExpired[place] = sequence;
            shared.drops.expired.increment();
            audience.feed.expired();
            lossCountedBelow = Math.max(lossCountedBelow, sequence + 1);
        }
    }

    /** Counts the samples that left the history before the reader acknowledged them. */
    private void countOverrun() {
        long from = Math.max(acknowledgedBelow, lossCountedBelow);
        if (history instanceof SampleRing && history.first() > from) {
            shared.drops.readerOverrun.add(history.first() - from);
            lossCountedBelow = history.first();
        }
    }

    private boolean replay() {
        if (replaysLeft == 0) {
            return false;
        }
        replaysLeft--;
        for (long sequence = Math.max(start, history.firstRetained()); sequence <= lastBeforeMatch; sequence++) {
            Change change = history.read(sequence);
            if (shared.link.nowNs() < change.expiresNs) {
                audience.outbox.data(entity, writerEntity(), change);
            }
        }
        return true;
    }
}
