package org.skybridge.dds.writer;

import org.jspecify.annotations.Nullable;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.ReaderMatch;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.transport.Pacer;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;

/** One of our writers' state for one remote reader: what that reader has acknowledged, and the repairs it asks for. */
final class ReaderProxy implements ReaderMatch {
    /** A best-effort reader never says when it has matched, so it is sent the retained samples a few times. */
    private static final int REPLAYS = 4;
    /** A reader that keeps asking and never advances, as one with a full history does, is answered less often. */
    private static final int EAGER_REPAIRS = 4;

    private static final long SLOW_REPAIR_PERIOD_NS = 100 * Rtps.MILLISECOND_NS;

    final int entity;
    final boolean reliable;

    private final SharedResources shared;
    private final StatefulWriter writer;
    private final HistoryCache history;
    private final ReaderGroup group;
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

    ReaderProxy(SharedResources shared, StatefulWriter writer, ReaderGroup group, RemoteEndpoint remote) {
        EndpointData reader = remote.data;
        this.shared = shared;
        this.writer = writer;
        this.group = group;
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
        long first = history.heldFrom(sharesGaps ? group.firstOffered() : firstOffered());
        // A volatile Cyclone DDS reader gives up all that its first heartbeat covers, so that one covers nothing new.
        long last = Math.max(first - 1, answered || durable ? group.unsent.next() - 1 : lastBeforeMatch);
        group.outbox.heartbeat(entity, writerEntity(), first, last, asks || !answered);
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
        boolean repaired =
                (fruitlessRepairs < EAGER_REPAIRS || nowNs - repairedNs >= SLOW_REPAIR_PERIOD_NS) && repair(missing);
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
        group.onAckNack();
    }

    @Override
    public void onNackFrag(long sequence, NumberSet missing, int count) {
        if (!reliable || count == lastNackFragCount || sequence < acknowledgedBelow || !wasSent(sequence)) {
            return;
        }
        lastNackFragCount = count;
        Outbox outbox = group.outbox;
        CacheChange change = sendable(sequence);
        if (change == null) {
            outbox.gap(entity, writerEntity(), sequence, sequence + 1);
        } else {
            long end = Math.min(missing.end(), outbox.pieces(change) + 1L);
            for (long fragment = Math.max(1, missing.base()); fragment < end; fragment++) {
                if (missing.has(fragment) && !resend(change, (int) fragment - 1, Pacer.isSmall(change))) {
                    break;
                }
            }
        }
        heartbeat(true);
        group.onAckNack();
    }

    /** A reader also asks for the rest of a sample that is still on its way. */
    private boolean wasSent(long sequence) {
        return sequence < group.unsent.next();
    }

    /** Returns whether there was anything to answer, even if it has to be asked for again. */
    private boolean repair(NumberSet missing) {
        boolean any = false;
        long sequence = Math.max(1, missing.base());
        while (sequence < missing.end() && wasSent(sequence)) {
            long next = sequence + 1;
            if (missing.has(sequence)) {
                CacheChange change = sequence < acknowledgedBelow ? null : sendable(sequence);
                if (change != null) {
                    // Another topic's repair does not keep a command waiting.
                    if (!resendWhole(change, !any && Pacer.isSmall(change))) {
                        return true;
                    }
                    any = true;
                } else {
                    long gapEnd = gapEnd(sequence);
                    if (gapEnd > sequence) {
                        group.outbox.gap(entity, writerEntity(), sequence, gapEnd);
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
            return history.heldFrom(sharesGaps ? group.firstUnacknowledged() : acknowledgedBelow);
        }
        return Math.max(sequence + 1, history.heldFrom(sequence));
    }

    /** False if the burst ended first. The reader asks for the rest of a large sample by its fragments. */
    private boolean resendWhole(CacheChange change, boolean unpaced) {
        for (int i = 0; i < group.outbox.pieces(change); i++) {
            if (!resend(change, i, unpaced)) {
                return false;
            }
        }
        return true;
    }

    private boolean resend(CacheChange change, int piece, boolean unpaced) {
        Outbox outbox = group.outbox;
        boolean goes = outbox.pace.takeForRepair(outbox.pieceBytes(change), shared.link.nowNs()) || unpaced;
        if (goes) {
            outbox.piece(entity, writerEntity(), change, piece);
        }
        return goes;
    }

    /** Null if the change is another reader's; or if it is gone or too old to send, which is counted once. */
    private @Nullable CacheChange sendable(long sequence) {
        countOverrun();
        if (history.heldFrom(sequence) != sequence) {
            return null;
        }
        CacheChange change = history.read(sequence);
        if (!change.isFor(group.outbox)) {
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
            group.unsent.onExpiredRequest();
            lossCountedBelow = Math.max(lossCountedBelow, sequence + 1);
        }
    }

    /** Counts the samples that left the history before the reader acknowledged them. */
    private void countOverrun() {
        long from = Math.max(acknowledgedBelow, lossCountedBelow);
        if (history instanceof TopicHistory && history.first() > from) {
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
            CacheChange change = history.read(sequence);
            if (shared.link.nowNs() < change.expiresNs) {
                group.outbox.data(entity, writerEntity(), change);
            }
        }
        return true;
    }

    void save(Snapshot to, Object subject) {
        to.add(
                "reader proxy",
                subject,
                lastBeforeMatch,
                begun,
                start,
                acknowledgedBelow,
                lossCountedBelow,
                answered,
                replaysLeft);
    }

    void restore(Snapshot from, Object subject) {
        from.take("reader proxy", subject, row -> {
            lastBeforeMatch = row.nextLong();
            begun = row.nextBoolean();
            start = row.nextLong();
            acknowledgedBelow = row.nextLong();
            lossCountedBelow = row.nextLong();
            answered = row.nextBoolean();
            replaysLeft = row.nextInt();
        });
    }
}
