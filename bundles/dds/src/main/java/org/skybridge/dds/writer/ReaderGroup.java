package org.skybridge.dds.writer;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.wire.Rtps;

/**
 * A writer's readers behind one port. They share each first transmission, and the schedule of heartbeats.
 *
 * <p>While samples flow, heartbeats ride in their datagrams, and only now and then ask for an answer. They are sent on
 * their own when the flow stops with something unacknowledged.
 */
final class ReaderGroup extends BatchedTask.Item {
    private static final long RIDE_EVERY_NS = 10 * Rtps.MILLISECOND_NS;
    private static final long ASK_EVERY_NS = 500 * Rtps.MILLISECOND_NS;
    private static final int ASK_EVERY_SAMPLES = 64;
    private static final int ASK_EVERY_BYTES = 64 << 10;
    /** Just over the period of a 10 Hz topic. */
    private static final long QUIET_NS = 110 * Rtps.MILLISECOND_NS;

    private static final long MIN_QUIET_NS = 40 * Rtps.MILLISECOND_NS;
    private static final int EAGER_REMINDERS = 8;
    private static final long MAX_QUIET_NS = 2 * Rtps.SECOND_NS;

    final Outbox outbox;
    final UnsentChanges unsent;

    private final SharedResources shared;
    private final StatefulWriter writer;
    private final List<ReaderProxy> readers = new ArrayList<>(1);
    private long heartbeatNs;
    private long askedNs;
    private int samplesSinceAsked;
    private long bytesSinceAsked;
    private int unansweredReminders;

    ReaderGroup(SharedResources shared, StatefulWriter writer, Outbox outbox) {
        this.shared = shared;
        this.writer = writer;
        this.outbox = outbox;
        unsent = new UnsentChanges(shared, writer, this, outbox);
    }

    void add(ReaderProxy reader) {
        // What still waits is from before this reader's match.
        unsent.flush();
        readers.add(reader);
        begin();
    }

    void takeAsHistory() {
        unsent.skipNewest();
        readers.forEach(ReaderProxy::takeAsHistory);
        onAckNack();
    }

    /** Starts serving the readers that are new, or were kept waiting. */
    void begin() {
        heartbeatNs = shared.link.nowNs();
        readers.forEach(ReaderProxy::begin);
        onAckNack();
    }

    boolean removeAndCloseIfEmpty(ReaderProxy reader) {
        readers.remove(reader);
        if (readers.isEmpty()) {
            unsent.close();
            // What the writer has written leaves before the news that it is gone.
            outbox.flush();
        }
        return readers.isEmpty();
    }

    /** A reader is new or has sent an ACKNACK, so reminders start again at their shortest period. */
    void onAckNack() {
        unansweredReminders = 0;
        unsent.onAckNack();
        shared.waiting.add(this, Math.max(reminderNs(), shared.link.nowNs() + MIN_QUIET_NS));
    }

    /** The reader id of what is for all of them. */
    int addressed() {
        return readers.size() == 1 ? readers.get(0).entity : Rtps.ANY_READER;
    }

    /** A whole change, or a gap in its place, has had its first transmission. */
    void sent(int bytes) {
        if (!writer.hasReliableReaders()) {
            return;
        }
        long nowNs = shared.link.nowNs();
        bytesSinceAsked += bytes;
        boolean asks = ++samplesSinceAsked >= ASK_EVERY_SAMPLES
                || bytesSinceAsked >= ASK_EVERY_BYTES
                || nowNs - askedNs >= ASK_EVERY_NS;
        if (asks || nowNs - heartbeatNs >= RIDE_EVERY_NS) {
            heartbeat(asks);
        }
        shared.waiting.add(this, reminderNs());
    }

    void heartbeat(boolean asks) {
        for (int i = 0; i < readers.size(); i++) {
            readers.get(i).heartbeat(asks);
        }
        heartbeatSent(shared.link.nowNs(), asks);
    }

    /** The first change that the reader furthest ahead still needs; the highest number if one is best effort. */
    long bestAcknowledged() {
        long best = 0;
        for (int i = 0; i < readers.size(); i++) {
            best = Math.max(best, readers.get(i).firstUnacknowledged());
        }
        return best;
    }

    long firstUnacknowledged() {
        long first = Long.MAX_VALUE;
        for (int i = 0; i < readers.size(); i++) {
            first = Math.min(first, readers.get(i).firstUnacknowledged());
        }
        return first;
    }

    long firstOffered() {
        long first = Long.MAX_VALUE;
        for (int i = 0; i < readers.size(); i++) {
            first = Math.min(first, readers.get(i).firstOffered());
        }
        return first;
    }

    @Override
    protected long runIfDue(long nowNs) {
        if (nowNs < reminderNs()) {
            return reminderNs();
        }
        boolean reminded = false;
        for (int i = 0; i < readers.size(); i++) {
            reminded |= readers.get(i).remind();
        }
        if (reminded) {
            unansweredReminders++;
            heartbeatSent(nowNs, true);
        }
        return reminded ? reminderNs() : BatchedTask.NEVER;
    }

    private long reminderNs() {
        return heartbeatNs + Math.min(MAX_QUIET_NS, QUIET_NS * Math.max(1, unansweredReminders - EAGER_REMINDERS));
    }

    private void heartbeatSent(long nowNs, boolean asked) {
        heartbeatNs = nowNs;
        if (asked) {
            askedNs = nowNs;
            samplesSinceAsked = 0;
            bytesSinceAsked = 0;
        }
    }
}
