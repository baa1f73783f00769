package org.skybridge.dds.reader;

import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Fragments;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;

/** One of our readers' state for one remote writer. It takes the writer's submessages, and asks for what is missing. */
public final class WriterProxy implements WriterMatch, Handle {
    /** How long a best-effort sample waits for its other fragments. */
    private static final long FRAGMENTS_TIMEOUT_NS = 2 * Rtps.SECOND_NS;

    final StatefulReader reader;
    public final RemoteEndpoint writer;

    private final SharedResources shared;
    private final boolean reliable;
    private final boolean durable;

    private final ReorderBuffer window;
    private final AckNackSender ackNacks;
    private final OrderedDelivery delivery;

    private long heardNs;
    private int lastHeartbeatCount;

    WriterProxy(SharedResources shared, StatefulReader reader, RemoteEndpoint writer) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        reliable = reader.data().reliable();
        durable = reader.data().durable();
        window = new ReorderBuffer(writer.participant.reassembly);
        ackNacks = new AckNackSender(shared, this, writer, reader.data().guid().entity(), window);
        delivery = new OrderedDelivery(shared, reader, writer, window, ackNacks);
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
        return delivery.hasHeartbeat();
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
        return reliable && !durable && !delivery.isClosed();
    }

    /**
     * Whether a quiet writer is to be asked if its last change was lost. On this host, only a full socket loses one, so
     * that is not done until it has happened.
     */
    boolean needsPolling() {
        return hasExpiringChanges()
                && (delivery.hasSeenLoss() || !writer.participant.onThisHost)
                && reader.listener.isUrgent();
    }

    void watchForLoss() {
        if (needsPolling()) {
            ackNacks.askLater();
        }
    }

    long next() {
        return delivery.next();
    }

    long highest() {
        return delivery.highest();
    }

    boolean isMissingChanges() {
        return delivery.isMissingChanges();
    }

    @Override
    public boolean isFor(int readerEntity) {
        return !delivery.isClosed()
                && (readerEntity == Rtps.ANY_READER
                        || readerEntity == reader.data().guid().entity());
    }

    @Override
    public void onData(CacheChange change, long earliestNs) {
        long receivedNs = delivery.date(change, earliestNs);
        long sequence = change.sequence;
        boolean repaired = sequence <= delivery.highest();
        boolean opensGap = sequence > delivery.highest() + 1;
        if (!admit(change, earliestNs, receivedNs)) {
            return;
        }
        if (sequence == delivery.next() && window.find(sequence) == null) {
            delivery.deliver(change, receivedNs, repaired);
        } else {
            PendingChange place = window.find(sequence);
            if (place != null) {
                countDuplicate();
                return;
            }
            place = delivery.open(sequence, change.length, receivedNs, repaired);
            if (place != null) {
                place.fill(change);
            }
        }
        deliverInOrder(opensGap || (!repaired && ackNacks.mayAskAgain()));
    }

    @Override
    public void onFragments(CacheChange head, Fragments part, long earliestNs) {
        long receivedNs = delivery.date(head, earliestNs);
        long sequence = head.sequence;
        boolean repaired = sequence <= delivery.highest();
        boolean opensGap = sequence > delivery.highest() + 1;
        if (!admit(head, earliestNs, receivedNs)) {
            return;
        }
        PendingChange place = window.find(sequence);
        if (part.sampleBytes > Sample.MAX_BYTES + Rtps.ENCAPSULATION_BYTES) {
            if (place == null) {
                shared.drops.tooLarge.increment();
                reader.listener.onLoss(DropReason.UNREADABLE, 1);
                delivery.giveUp(sequence);
            }
        } else if (place != null && place.isWhole()) {
            countDuplicate();
        } else {
            if (place == null && (place = delivery.open(sequence, part.sampleBytes, receivedNs, repaired)) != null) {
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
        delivery.learn(last, receivedNs);
        if (isFirst) {
            delivery.onFirstHeartbeat(last);
            watchForLoss();
        }
        delivery.skipTo(first);
        if (delivery.isClosed()) {
            return;
        }
        if (delivery.next() > delivery.highest()) {
            delivery.onUpToDate(receivedNs);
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
        if (from <= delivery.next()) {
            delivery.skipTo(also.base());
        }
        long end = delivery.isClosed() ? 0 : Math.min(also.end(), delivery.next() + NumberSet.MAX_BITS);
        for (long sequence = Math.max(from, delivery.next()); sequence < end; sequence++) {
            if (sequence < also.base() || also.has(sequence)) {
                window.markGone(sequence);
            }
        }
        delivery.skipTo(delivery.next());
    }

    @Override
    public void finish() {
        delivery.finish();
    }

    @Override
    public void releaseIdleMemory(long nowNs) {
        PendingChange partial = window.first();
        if (!reliable && partial != null && nowNs - partial.receivedNs > FRAGMENTS_TIMEOUT_NS) {
            delivery.skipTo(partial.change.sequence + 1);
        }
        window.releaseIdleMemory();
    }

    /** Repeats are normal in discovery, so only those of other writers are counted. */
    private void countDuplicate() {
        if (!Rtps.isBuiltin(writer.data.guid().entity())) {
            shared.drops.duplicate.increment();
        }
    }

    /** Notes the arrival of a change or a fragment. False if it is a repeat, or the reader has closed. */
    private boolean admit(CacheChange change, long earliestNs, long receivedNs) {
        long sequence = change.sequence;
        heardNs = earliestNs;
        if (sequence < delivery.next()) {
            countDuplicate();
            return false;
        }
        delivery.learn(sequence, receivedNs);
        if (!reliable && sequence > delivery.next()) {
            delivery.skipTo(sequence);
        }
        return !delivery.isClosed();
    }

    /** Delivers what is now in order, and asks at once for a new gap: Fast DDS's next heartbeat may be 3 s away. */
    private void deliverInOrder(boolean asksNow) {
        delivery.skipTo(delivery.next());
        if (reliable && !delivery.isClosed() && delivery.next() <= delivery.highest()) {
            if (asksNow) {
                ackNacks.ask();
            } else {
                ackNacks.askLater();
            }
        }
    }

    @Override
    public void close() {
        delivery.close();
    }

    void save(Snapshot to, Object subject) {
        to.add("writer proxy", subject, heardNs, lastHeartbeatCount);
        delivery.save(to, subject);
    }

    void restore(Snapshot from, Object subject) {
        from.take("writer proxy", subject, row -> {
            heardNs = row.nextLong();
            lastHeartbeatCount = row.nextInt();
        });
        delivery.restore(from, subject);
    }
}
