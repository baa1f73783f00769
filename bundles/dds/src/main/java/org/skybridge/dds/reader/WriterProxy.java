package org.skybridge.dds.reader;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.DropCounters;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Fragments;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;

/** One of our readers' state for one remote writer. It puts changes in order, and knows which are missing. */
public final class WriterProxy implements WriterMatch, Handle {
    /** How long a best-effort sample waits for its other fragments. */
    private static final long FRAGMENTS_TIMEOUT_NS = 2 * Rtps.SECOND_NS;

    final StatefulReader reader;
    public final RemoteEndpoint writer;

    private final SharedResources shared;

    private final boolean reliable;
    private final boolean durable;

    private final ReorderBuffer window;
    private final SourceClock clock;
    private final HistoryFilter history;
    private final AckNackSender ackNacks;
    /** The next change to deliver. */
    private long next = 1;
    /** The highest that is known to exist, and when that was learnt. */
    private long highest;

    private long highestNs;

    private boolean delivered;
    private boolean caughtUp;
    private boolean lossSeen;
    private long heardNs;
    private int lastHeartbeatCount;
    private boolean closed;

    WriterProxy(SharedResources shared, StatefulReader reader, RemoteEndpoint writer) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        reliable = reader.data().reliable();
        durable = reader.data().durable();

        window = new ReorderBuffer(writer.participant.reassembly);
        ackNacks = new AckNackSender(shared, this, writer, reader.data().guid().entity(), window);
        // The writer may match first, as soon as it can know of the reader, and then owes what it writes.
        long sinceNs = Math.max(reader.openedNs, writer.sinceNs);
        clock = new SourceClock(shared.link, writer.participant.onThisHost, sinceNs, writer.announcedNs);
        history = new HistoryFilter(writer, clock, reader.openedNs, shared.link.nowNs());
    }

    void start() {
        if (reliable) {
            ackNacks.ask();
        }
        if (hasHeardWriter()) {
            watchForLoss();
        }
    }

    /** A heartbeat shows that the writer has matched the reader. */
    public boolean hasHeardWriter() {
        return history.hasHeartbeat();
    }

    @Override
    public void missedEarly(long samples) {
        if (!reliable && samples > 0) {
            reader.listener.onLoss(DropReason.LOST_UPSTREAM, samples);
        }
    }

    /** When the writer last sent a change or a heartbeat. */
    long heardNs() {
        return heardNs;
    }

    /** Whether its changes expire, so that repair cannot wait for the writer's periodic heartbeats. */
    boolean hasExpiringChanges() {
        return reliable && !durable && !closed;
    }

    /**
     * Whether a quiet writer is to be asked if its last change was lost. On this host, only a full socket loses one, so
     * that is not done until it has happened.
     */
    boolean needsPolling() {
        return hasExpiringChanges() && (lossSeen || !writer.participant.onThisHost) && reader.listener.isUrgent();
    }

    void watchForLoss() {
        if (needsPolling()) {
            ackNacks.askLater();
        }
    }

    long next() {
        return next;
    }

    long highest() {
        return highest;
    }

    boolean isMissingChanges() {
        return !closed && (!hasHeardWriter() || next <= highest);
    }

    @Override
    public boolean isFor(int readerEntity) {
        return !closed
                && (readerEntity == Rtps.ANY_READER
                        || readerEntity == reader.data().guid().entity());
    }

    @Override
    public void onData(CacheChange change, long earliestNs) {
        long receivedNs = date(change, earliestNs);
        long sequence = change.sequence;
        boolean repaired = sequence <= highest;
        boolean opensGap = sequence > highest + 1;
        if (!admit(change, earliestNs, receivedNs)) {
            return;
        }
        if (sequence == next && window.find(sequence) == null) {
            deliver(change, receivedNs, repaired);
        } else {
            PendingChange place = window.find(sequence);
            if (place != null) {
                countDuplicate();
                return;
            }
            place = open(sequence, change.length, receivedNs, repaired);
            if (place != null) {
                place.fill(change);
            }
        }
        deliverInOrder(opensGap || (!repaired && ackNacks.mayAskAgain()));
    }

    @Override
    public void onFragments(CacheChange head, Fragments part, long earliestNs) {
        long receivedNs = date(head, earliestNs);
        long sequence = head.sequence;
        boolean repaired = sequence <= highest;
        boolean opensGap = sequence > highest + 1;
        if (!admit(head, earliestNs, receivedNs)) {
            return;
        }
        PendingChange place = window.find(sequence);
        if (part.sampleBytes > Sample.MAX_BYTES + Rtps.ENCAPSULATION_BYTES) {
            if (place == null) {
                shared.drops.tooLarge.increment();
                reader.listener.onLoss(DropReason.UNREADABLE, 1);
                giveUp(sequence);
            }
        } else if (place != null && place.isWhole()) {
            countDuplicate();
        } else {
            if (place == null && (place = open(sequence, part.sampleBytes, receivedNs, repaired)) != null) {
                place.expect(head, part);
            }
            if (place != null && !place.add(head, part)) {
                shared.drops.malformed.increment();
            }
            if (place != null) {
                ackNacks.onFragments(place, part.sampleBytes);
            }
        }
        deliverInOrder(opensGap);
    }

    @Override
    public void onHeartbeat(long first, long last, int count, boolean asks, long receivedNs) {
        boolean isFirst = !hasHeardWriter();
        if (!reliable || (!isFirst && count == lastHeartbeatCount)) {
            return;
        }
        lastHeartbeatCount = count;
        heardNs = receivedNs;
        learn(last, receivedNs);
        if (isFirst) {
            history.onFirstHeartbeat(last);
            ackNacks.progressed();
            if (!durable) {
                // These may be history, or the writer's first samples. Only their arrival can tell.
                skipTo(last + 1 - NumberSet.MAX_BITS);
            }
            watchForLoss();
        }
        skipTo(first);
        if (closed) {
            return;
        }
        if (next > highest) {
            ackNacks.delivered();
            // Until it has an answer, a gateway's writer leaves what is new out of its heartbeats.
            if (delivered || writer.participant.vendor != Rtps.VENDOR_UNREGISTERED) {
                clock.upToDate(receivedNs);
            }
            if (asks) {
                ackNacks.ask();
            }
        } else {
            ackNacks.askSoon();
        }
    }

    @Override
    public void onGap(long from, NumberSet also) {
        if (!reliable) {
            return;
        }
        if (from <= next) {
            skipTo(also.base());
        }
        long end = closed ? 0 : Math.min(also.end(), next + NumberSet.MAX_BITS);
        for (long sequence = Math.max(from, next); sequence < end; sequence++) {
            if (sequence < also.base() || also.has(sequence)) {
                window.markGone(sequence);
            }
        }
        skipTo(next);
    }

    @Override
    public void finish() {
        if (!durable && !delivered && next < history.firstOwed()) {
            reportDoubtful(history.firstOwed() - next - window.changes());
        }
        skipTo(highest + 1);
    }

    @Override
    public void releaseIdleMemory(long nowNs) {
        PendingChange partial = window.first();
        if (!reliable && partial != null && nowNs - partial.receivedNs > FRAGMENTS_TIMEOUT_NS) {
            skipTo(partial.change.sequence + 1);
        }
        window.releaseIdleMemory();
    }

    /** Repeats are normal in discovery, so only those of other writers are counted. */
    private void countDuplicate() {
        if (!Rtps.isBuiltin(writer.data.guid().entity())) {
            shared.drops.duplicate.increment();
        }
    }

    private long date(CacheChange change, long earliestNs) {
        if (change.sequence > highest) {
            clock.arrivedDirectly(change, earliestNs);
        }
        return clock.arrivalNs(change, earliestNs);
    }

    /** Notes the arrival of a change or a fragment. False if it is a repeat, or the reader has closed. */
    private boolean admit(CacheChange change, long earliestNs, long receivedNs) {
        long sequence = change.sequence;
        heardNs = earliestNs;
        if (sequence < next) {
            countDuplicate();
            return false;
        }
        learn(sequence, receivedNs);
        if (!reliable && sequence > next) {
            skipTo(sequence);
        }
        return !closed;
    }

    private void learn(long sequence, long receivedNs) {
        if (sequence > highest) {
            highest = sequence;
            highestNs = receivedNs;
        }
    }

    private @Nullable PendingChange open(long sequence, int bytes, long receivedNs, boolean repaired) {
        // Before the first heartbeat, nobody knows where the writer starts.
        boolean tooFar =
                !hasHeardWriter() ? window.size() >= ReorderBuffer.SPAN : sequence - next >= ReorderBuffer.SPAN;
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
    private void giveUp(long sequence) {
        if (sequence == next) {
            next++;
        } else if (sequence - next < ReorderBuffer.SPAN) {
            window.markGone(sequence);
        }
    }

    /** Delivers what is now in order, and asks at once for a new gap: Fast DDS's next heartbeat may be 3 s away. */
    private void deliverInOrder(boolean asksNow) {
        skipTo(next);
        if (reliable && !closed && next <= highest) {
            if (asksNow) {
                ackNacks.ask();
            } else {
                ackNacks.askLater();
            }
        }
    }

    /** Stops waiting for anything below a number, and delivers all that is then in order. */
    private void skipTo(long sequence) {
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
            if (below > owedFrom && !writer.isBuiltin() && (delivered || hasHeardWriter())) {
                shared.drops.lost.add(below - owedFrom);
                lossSeen = true;
                reader.listener.onLoss(DropReason.LOST_UPSTREAM, below - owedFrom);
            }
            next = below;
            highest = Math.max(highest, below - 1);
            ackNacks.progressed();
        }
    }

    private void deliver(CacheChange change, long receivedNs, boolean repaired) {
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
        to.add(
                "writer proxy",
                subject,
                next,
                highest,
                highestNs,
                delivered,
                caughtUp,
                lossSeen,
                heardNs,
                lastHeartbeatCount);
        clock.save(to, subject);
        history.save(to, subject);
        to.holds(DropCounters.READER_CLOSED, writer.isBuiltin() ? 0 : window.changes());
        window.handOver(to, subject);
    }

    void restore(Snapshot from, Object subject) {
        from.take("writer proxy", subject, row -> {
            next = row.nextLong();
            highest = row.nextLong();
            highestNs = row.nextLong();
            delivered = row.nextBoolean();
            caughtUp = row.nextBoolean();
            lossSeen = row.nextBoolean();
            heardNs = row.nextLong();
            lastHeartbeatCount = row.nextInt();
        });
        clock.restore(from, subject);
        history.restore(from, subject);
        window.restore(from, subject);
    }
}
