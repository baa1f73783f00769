package org.skybridge.dds.reader;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.dds.context.DropCounters;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;

/** Hands one writer's changes to a reader in order, once and with their age, and counts those that it has to pass over. */
final class OrderedDelivery implements Handle {
    private final SharedResources shared;
    private final StatefulReader reader;
    private final RemoteEndpoint writer;
    private final boolean durable;
    private final ReorderBuffer window;
    private final AckNackSender ackNacks;
    private final WriterClock clock;
    private final HistoryFilter history;

    /** The next change to deliver. */
    private long next = 1;

    /** The highest that is known to exist, and when that was learnt. */
    private long highest;

    private long highestNs;

    private boolean delivered;
    private boolean caughtUp;
    private boolean lossSeen;
    private boolean closed;

    OrderedDelivery(
            SharedResources shared,
            StatefulReader reader,
            RemoteEndpoint writer,
            ReorderBuffer window,
            AckNackSender ackNacks) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        this.window = window;
        this.ackNacks = ackNacks;
        durable = reader.data().durable();
        // The writer may match first, as soon as it can know of the reader, and then owes what it writes.
        long sinceNs = Math.max(reader.openedNs, writer.sinceNs);
        clock = new WriterClock(shared.link, writer.participant.onThisHost, sinceNs, writer.announcedNs);
        history = new HistoryFilter(writer, clock, reader.openedNs, shared.link.nowNs());
    }

    long next() {
        return next;
    }

    long highest() {
        return highest;
    }

    boolean isClosed() {
        return closed;
    }

    boolean hasSeenLoss() {
        return lossSeen;
    }

    boolean hasHeartbeat() {
        return history.hasHeartbeat();
    }

    boolean isMissingChanges() {
        return !closed && (!hasHeartbeat() || next <= highest);
    }

    void onFirstHeartbeat(long last) {
        history.onFirstHeartbeat(last);
        ackNacks.progressed();
        if (!durable) {
            // These may be history, or the writer's first samples. Only their arrival can tell.
            skipTo(last + 1 - NumberSet.MAX_BITS);
        }
    }

    /** A heartbeat has shown that nothing is missing. */
    void onUpToDate(long receivedNs) {
        ackNacks.delivered();
        // Until it has an answer, a gateway's writer leaves what is new out of its heartbeats.
        if (delivered || writer.participant.vendor != Rtps.VENDOR_UNREGISTERED) {
            clock.upToDate(receivedNs);
        }
    }

    /** The writer is gone, so no gap will be filled. */
    void finish() {
        if (!durable && !delivered && next < history.firstOwed()) {
            reportDoubtful(history.firstOwed() - next - window.changes());
        }
        skipTo(highest + 1);
    }

    long date(CacheChange change, long earliestNs) {
        if (change.sequence > highest) {
            clock.arrivedDirectly(change, earliestNs);
        }
        return clock.arrivalNs(change, earliestNs);
    }

    void learn(long sequence, long receivedNs) {
        if (sequence > highest) {
            highest = sequence;
            highestNs = receivedNs;
        }
    }

    @Nullable
    PendingChange open(long sequence, int bytes, long receivedNs, boolean repaired) {
        // Before the first heartbeat, nobody knows where the writer starts.
        boolean tooFar = !hasHeartbeat() ? window.size() >= ReorderBuffer.SPAN : sequence - next >= ReorderBuffer.SPAN;
        if (tooFar) {
            shared.drops.windowFull.increment();
            return null;
        }
        PendingChange place = window.open(sequence, bytes);
        while (place == null && sequence == next && window.evictNewest()) {
            shared.drops.windowFull.increment();
            place = window.open(sequence, bytes);
        }
        if (place == null) {
            shared.drops.noMemory.increment();
            return null;
        }
        place.receivedNs = receivedNs;
        place.repaired = repaired;
        return place;
    }

    /** Passes over a change that is already counted as dropped. */
    void giveUp(long sequence) {
        if (sequence == next) {
            next++;
        } else if (sequence - next < ReorderBuffer.SPAN) {
            window.markGone(sequence);
        }
    }

    /** Stops waiting for anything below a number, and delivers all that is then in order. */
    void skipTo(long sequence) {
        for (PendingChange first = window.first(); first != null && !closed; first = window.first()) {
            long at = first.change.sequence;
            if (at >= sequence && (at > Math.max(next, sequence) || !first.isWhole())) {
                break;
            }
            passOver(at);
            window.takeFirst();
            if (first.isWhole() && !first.gone) {
                deliver(first.change, first.receivedNs, first.repaired);
            } else {
                passOver(at + 1);
            }
            window.recycle(first);
        }
        if (closed) {
            window.close();
        } else {
            passOver(sequence);
            if (!caughtUp && !isMissingChanges()) {
                caughtUp = true;
                reader.listener.onCaughtUp(writer);
            }
        }
    }

    /** Gives up the numbers below this one. They count as lost, unless they are discovery's or may be history. */
    private void passOver(long below) {
        if (below > next) {
            long owedFrom = Math.max(next, history.firstOwed());
            if (below > owedFrom && !writer.isBuiltin() && (delivered || hasHeartbeat())) {
                shared.drops.lost.add(below - owedFrom);
                lossSeen = true;
                reader.listener.onLoss(DropReason.LOST_UPSTREAM, below - owedFrom);
            }
            next = below;
            highest = Math.max(highest, below - 1);
            ackNacks.progressed();
        }
    }

    void deliver(CacheChange change, long receivedNs, boolean repaired) {
        next = change.sequence + 1;
        ackNacks.delivered();
        boolean doubtful = !durable && history.mayBeHistory(change, receivedNs);
        if (doubtful && !delivered && history.isHistory(change, receivedNs, repaired)) {
            shared.drops.beforeMatch.increment();
            reportDoubtful(clock.canDate(change) ? 0 : 1);
            return;
        }
        lossSeen |= repaired && !doubtful;
        long stampNs = receivedNs;
        if (repaired || (doubtful && clock.canDate(change) && !clock.hasStepped())) {
            PendingChange later = window.first();
            long knownNs = later == null || later.gone ? highestNs : Math.min(highestNs, later.receivedNs);
            stampNs = clock.firstChanceNs(change, Math.min(receivedNs, knownNs));
        }
        if (durable && history.mayBeHistory(change, receivedNs)) {
            // Only its age tells the router that this is no new command. A best-effort reader is sent no history.
            stampNs = Math.min(stampNs, reader.data().reliable() ? clock.retainedNs(change) : stampNs);
        }
        clock.upToDate(stampNs);
        delivered = true;
        reader.listener.onChange(writer, change, stampNs);
    }

    /** Reports changes that are given up because they may be history, unless the writer can have some. */
    private void reportDoubtful(long changes) {
        if (changes > 0 && !history.writerMayHaveHistory()) {
            reader.listener.onLoss(DropReason.LOST_UPSTREAM, changes);
        }
    }

    @Override
    public void close() {
        if (!closed && !writer.isBuiltin()) {
            shared.drops.readerClosed.add(window.changes());
        }
        closed = true;
        window.close();
    }

    void save(Snapshot to, Object subject) {
        to.add("delivery", subject, next, highest, highestNs, delivered, caughtUp, lossSeen);
        clock.save(to, subject);
        history.save(to, subject);
        to.holds(DropCounters.READER_CLOSED, writer.isBuiltin() ? 0 : window.changes());
        window.handOver(to, subject);
    }

    void restore(Snapshot from, Object subject) {
        from.take("delivery", subject, row -> {
            next = row.nextLong();
            highest = row.nextLong();
            highestNs = row.nextLong();
            delivered = row.nextBoolean();
            caughtUp = row.nextBoolean();
            lossSeen = row.nextBoolean();
        });
        clock.restore(from, subject);
        history.restore(from, subject);
        window.restore(from, subject);
    }
}
