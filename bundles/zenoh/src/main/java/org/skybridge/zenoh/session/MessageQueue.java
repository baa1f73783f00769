package org.skybridge.zenoh.session;

import java.util.ArrayDeque;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Buffers;
import org.skybridge.internal.support.Slab;
import org.skybridge.zenoh.codec.Message;

/**
 * Encoded messages that wait for the wire, in order.
 *
 * <pre>
 * length:i32 | reliable:u8 | expiresNs:i64 | queuedNs:i64 | message
 * </pre>
 */
final class MessageQueue {
    private static final int RELIABLE_AT = 4;
    private static final int EXPIRES_AT = 5;
    private static final int QUEUED_AT = 13;
    private static final int HEADER_BYTES = 21;

    private final Slab slab;
    private final ArrayDeque<DropReport> reports = new ArrayDeque<>();
    private int head;
    private int tail;

    private boolean usedSinceTrim;

    MessageQueue(Buffers buffers) {
        slab = new Slab(buffers);
    }

    /** Appends a copy of the message. Returns false if the buffer budget is spent. */
    boolean add(Message message, boolean reliable, long nowNs, long expiresNs, DropReport report) {
        int size = HEADER_BYTES + message.length();
        // Moving up only when as much is gained as moved keeps the cost for each message constant.
        if (tail + size > slab.capacity() && head >= bytes()) {
            System.arraycopy(array(), head, array(), 0, bytes());
            tail -= head;
            head = 0;
        }
        if (!slab.reserve(tail + size, tail)) {
            return false;
        }
        slab.buffer()
                .putInt(tail, message.length())
                .put(tail + RELIABLE_AT, (byte) (reliable ? 1 : 0))
                .putLong(tail + EXPIRES_AT, expiresNs)
                .putLong(tail + QUEUED_AT, nowNs);
        message.copyTo(array(), tail + HEADER_BYTES);
        tail += size;
        reports.add(report);
        usedSinceTrim = true;
        return true;
    }

    boolean isEmpty() {
        return reports.isEmpty();
    }

    int count() {
        return reports.size();
    }

    int bytes() {
        return tail - head;
    }

    byte[] array() {
        return slab.buffer().array();
    }

    int firstAt() {
        return head + HEADER_BYTES;
    }

    int firstLength() {
        return slab.buffer().getInt(head);
    }

    boolean firstIsReliable() {
        return slab.buffer().get(head + RELIABLE_AT) != 0;
    }

    long firstExpiresNs() {
        return slab.buffer().getLong(head + EXPIRES_AT);
    }

    long firstQueuedNs() {
        return slab.buffer().getLong(head + QUEUED_AT);
    }

    /** Drops and reports all messages, or all behind the first. Returns how many. */
    int dropWaiting(boolean keepFirst, DropReason reason) {
        int dropped = count() - (keepFirst ? 1 : 0);
        tail = keepFirst ? firstAt() + firstLength() : head;
        for (int i = 0; i < dropped; i++) {
            reports.removeLast().dropped(reason, 1);
        }
        return dropped;
    }

    DropReport firstReport() {
        return reports.element();
    }

    void removeFirst() {
        head = firstAt() + firstLength();
        reports.remove();
        if (isEmpty()) {
            head = 0;
            tail = 0;
        }
    }

    /** Gives the memory back, and returns true, if nothing has been queued since the last call. */
    boolean trim() {
        boolean idle = isEmpty() && !usedSinceTrim;
        if (idle) {
            slab.release();
        }
        usedSinceTrim = false;
        return idle;
    }

    /** Reports all that is left as dropped. */
    void release() {
        dropWaiting(false, DropReason.SESSION_ENDED);
        slab.release();
    }
}
