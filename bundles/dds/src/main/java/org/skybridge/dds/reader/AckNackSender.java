package org.skybridge.dds.reader;

import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;

/** Sends a reliable reader's ACKNACK and NACK_FRAG submessages to one writer, and decides when to repeat them. */
final class AckNackSender extends BatchedTask.Item {
    private static final long MIN_RETRY_NS = 10 * Rtps.MILLISECOND_NS;
    private static final long RETRY_NS = 30 * Rtps.MILLISECOND_NS;
    private static final int EAGER_RETRIES = 8;
    /** Enough to fill the default max_age. */
    private static final int EXPIRING_RETRIES = 16;

    /** Fast DDS shows that its last sample was lost only after 3 s, unless it is asked. */
    private static final long POLL_NS = 100 * Rtps.MILLISECOND_NS;

    private static final long MAX_RETRY_NS = 2 * Rtps.SECOND_NS;
    private static final int MAX_NACK_FRAGS = 4;
    /** On this host, so long a pause in a sample's fragments means that the rest overflowed our socket. */
    private static final long FRAGMENT_PAUSE_NS = 5 * Rtps.MILLISECOND_NS;
    /** A smaller sample fits any socket. */
    private static final int OVERFLOWING_BYTES = 128 << 10;

    private final SharedResources shared;
    private final WriterProxy proxy;
    private final RemoteEndpoint writer;
    private final int readerEntity;
    private final ReorderBuffer window;
    private final NumberSet request = new NumberSet();
    private long askedNs;
    private long fragmentPauseEndsNs = BatchedTask.NEVER;
    private boolean progressed;
    private int retries;

    AckNackSender(
            SharedResources shared, WriterProxy proxy, RemoteEndpoint writer, int readerEntity, ReorderBuffer window) {
        this.shared = shared;
        this.proxy = proxy;
        this.writer = writer;
        this.readerEntity = readerEntity;
        this.window = window;
    }

    /** The reader has advanced, so the next heartbeat is answered at once. */
    void progressed() {
        progressed = true;
    }

    void delivered() {
        progressed = true;
        retries = 0;
    }

    void onFragments(PendingChange place, int sampleBytes) {
        // Fragments that come after a request are its answer.
        progressed |= askedNs > place.receivedNs;
        if (writer.participant.onThisHost && sampleBytes > OVERFLOWING_BYTES) {
            fragmentPauseEndsNs = shared.link.nowNs() + FRAGMENT_PAUSE_NS;
        }
    }

    boolean mayAskAgain() {
        return shared.link.nowNs() - askedNs >= MIN_RETRY_NS;
    }

    /** Asks now, unless it has only just asked for the same. */
    void askSoon() {
        if (progressed || mayAskAgain()) {
            ask();
        } else {
            askLater();
        }
    }

    void askLater() {
        long nowNs = shared.link.nowNs();
        shared.waiting.add(
                this, fragmentPauseEndsNs > nowNs ? Math.min(fragmentPauseEndsNs, nowNs + RETRY_NS) : nowNs + RETRY_NS);
    }

    /** Acknowledges what has come and asks for the rest; before any heartbeat, asks for one. */
    void ask() {
        askedNs = shared.link.nowNs();
        fragmentPauseEndsNs = BatchedTask.NEVER;
        progressed = false;
        if (proxy.hasHeardWriter()) {
            askForMissing(proxy.next(), Math.min(proxy.highest() + 1, proxy.next() + NumberSet.MAX_BITS));
        } else {
            askForHeartbeat();
        }
        if (proxy.isMissingChanges()) {
            shared.waiting.add(this, retryNs());
        }
    }

    private void askForHeartbeat() {
        // Fast DDS answers at once only to a base of 0, which Cyclone DDS takes for malformed.
        long base = writer.participant.vendor == Rtps.VENDOR_FAST_DDS ? 0 : proxy.hasHeardWriter() ? proxy.next() : 1;
        writer.outbox.ackNack(readerEntity, writer.entity(), request.reset(base), true);
    }

    /** Returns when the writer, which is not known to have anything more, is next to be asked if it has. */
    private long poll(long nowNs) {
        if (nowNs >= pollNs()) {
            countRetry();
            askedNs = nowNs;
            askForHeartbeat();
        }
        return pollNs();
    }

    private long pollNs() {
        return Math.max(proxy.heardNs() + POLL_NS, retryNs());
    }

    private void countRetry() {
        retries = Math.min(retries + 1, 2 * EXPIRING_RETRIES);
    }

    private void askForMissing(long from, long end) {
        request.reset(from);
        for (long sequence = from; sequence < end; sequence++) {
            if (window.find(sequence) == null) {
                request.add(sequence);
            }
        }
        writer.outbox.ackNack(readerEntity, writer.entity(), request, false);
        int left = MAX_NACK_FRAGS;
        for (long sequence = from; sequence < end && left > 0; sequence++) {
            PendingChange place = window.find(sequence);
            if (place != null && !place.isWhole()) {
                writer.outbox.nackFrag(readerEntity, writer.entity(), sequence, place.missingFragments(request));
                left--;
            }
        }
    }

    /** A discovery server names a node's writers only once the node is acknowledged, and a node may soon be gone. */
    private boolean cannotWait() {
        return proxy.hasExpiringChanges() || writer.participant.data.isServer();
    }

    private long retryNs() {
        int eager = cannotWait() ? EXPIRING_RETRIES : EAGER_RETRIES;
        return askedNs + Math.min(MAX_RETRY_NS, RETRY_NS << Math.max(0, retries - eager));
    }

    @Override
    protected long runIfDue(long nowNs) {
        if (!proxy.isMissingChanges()) {
            fragmentPauseEndsNs = BatchedTask.NEVER;
            return proxy.needsPolling() ? poll(nowNs) : BatchedTask.NEVER;
        }
        if (nowNs >= fragmentPauseEndsNs) {
            ask();
        } else if (nowNs >= retryNs()) {
            countRetry();
            ask();
            if (cannotWait() && proxy.hasHeardWriter()) {
                // Fast DDS does not answer a request for a change that it has overwritten. Its heartbeat shows that.
                askForHeartbeat();
            }
        } else if (fragmentPauseEndsNs != BatchedTask.NEVER) {
            askLater();
        }
        return retryNs();
    }
}
