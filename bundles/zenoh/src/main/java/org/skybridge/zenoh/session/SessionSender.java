package org.skybridge.zenoh.session;

import static org.skybridge.zenoh.session.Batcher.UNCOUNTED;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.Message;

/**
 * All that is sent on one session. While the wire has room a message goes straight into the turn's batch. Otherwise it
 * waits, declarations ahead of data, and a sample that expires meanwhile is never sent. Other sessions' data and the
 * gateway's own take turns, so that neither can starve the other.
 */
public final class SessionSender {
    static final long NEVER = Long.MAX_VALUE;
    /** A queue may also hold two messages, however large they are. */
    static final int MAX_DATA_BYTES = 2 << 20;

    static final int MAX_CONTROL_BYTES = 4 << 20;
    static final long STUCK_NS = TimeUnit.SECONDS.toNanos(10);

    private static final long SHORTEST_RETRY_NS = 500_000;
    private static final long LONGEST_RETRY_NS = 20_000_000;
    private static final long NOT_BLOCKED = -1;
    /** Bounds one turn's work where the wire takes all that it is given. */
    private static final int BATCHES_PER_TURN = 64;

    private final LinkContext link;
    private final boolean toDevice;
    private final ZenohDrops drops;
    private final Task task;
    private final Batcher batcher;
    private final MessageQueue control;
    private final MessageQueue data;
    private final MessageQueue routed;
    private final Consumer<String> onStuck;
    /** The queue whose first message has partly left in fragments, between which nothing else may go. */
    private @Nullable MessageQueue fragmenting;

    private int fragmentedBytes;
    private boolean routedIsNext;
    private long blockedSinceNs = NOT_BLOCKED;
    private boolean refusedSample;
    private boolean overflowed;
    private boolean closed;

    /** @param onStuck is given the reason, in a task of its own, when the peer does not take what it is sent */
    SessionSender(
            ZenohContext context,
            Peer peer,
            Buffers memory,
            ByteBuffer buffer,
            Init agreed,
            int firstSequence,
            boolean toDevice,
            Consumer<String> onStuck) {
        this.link = context.link();
        this.drops = context.drops();
        this.onStuck = onStuck;
        this.toDevice = toDevice;
        this.task = link.task("zenoh send", this::drain);
        this.batcher = new Batcher(peer, task, buffer, agreed, firstSequence);
        this.control = new MessageQueue(memory);
        this.data = new MessageQueue(memory);
        this.routed = new MessageQueue(memory);
    }

    /**
     * Whether a sample from one of the gateway's routes would leave next. If not, the router is told when that
     * changes.
     */
    public boolean takesSample() {
        if (hasRoomForSample()) {
            return true;
        }
        refusedSample = true;
        task.soon();
        return false;
    }

    private boolean hasRoomForSample() {
        return isClear() || (routed.isEmpty() && !data.isEmpty());
    }

    /** Sends a reply, or a query of the gateway's own. The message is reliable and never expires. */
    public void send(Message message) {
        send(message, true, NEVER, drops.ofOthers);
    }

    /** A sample or a query, which is dropped and reported if too much waits already. */
    public void send(Message message, boolean reliable, long expiresNs, DropReport report) {
        send(message, reliable, expiresNs, report, data);
    }

    /** As {@link #send}, for a sample from one of the gateway's routes. */
    public void sendRouted(Message message, boolean reliable, long expiresNs, DropReport report) {
        send(message, reliable, expiresNs, report, routed);
    }

    private void send(Message message, boolean reliable, long expiresNs, DropReport report, MessageQueue queue) {
        if (sendNow(message, reliable, expiresNs, report)) {
            return;
        }
        if (queue.bytes() > Math.max(MAX_DATA_BYTES - message.length(), 2 * message.length())) {
            report.dropped(DropReason.QUEUE_FULL, 1);
        } else if (!queue.add(message, reliable, expiresNs, report)) {
            report.dropped(DropReason.NO_MEMORY, 1);
        }
    }

    /** Sends a declaration or an interest. The session ends rather than lose one. */
    public void sendControl(Message message) {
        sendOrOverflow(message, control, MAX_CONTROL_BYTES);
    }

    /** Sends the end of a query, which must neither be lost nor overtake the replies. */
    public void sendFinal(Message message) {
        sendOrOverflow(message, data, 4 * Sample.MAX_BYTES);
    }

    private void sendOrOverflow(Message message, MessageQueue queue, int maxBytes) {
        if (!sendNow(message, true, NEVER, UNCOUNTED)
                && (queue.bytes() > maxBytes || !queue.add(message, true, NEVER, UNCOUNTED))) {
            overflowed = true;
        }
    }

    private boolean sendNow(Message message, boolean reliable, long expiresNs, DropReport report) {
        if (closed) {
            return true;
        }
        int length = message.length();
        if (isClear() && batcher.fits(length)) {
            batcher.frame(length, reliable, onLine(expiresNs), report).message(message);
            blockedSinceNs = NOT_BLOCKED;
            return true;
        }
        task.soon();
        return false;
    }

    /** The expiry that the link is to enforce. Only a device's is worth a frame of its own, or a reset. */
    private long onLine(long expiresNs) {
        return toDevice ? expiresNs : NEVER;
    }

    private boolean isClear() {
        return queued() == 0 && batcher.hasRoom();
    }

    private void drain() {
        long nowNs = link.nowNs();
        long sentBefore = batcher.sent();
        dropExpired(nowNs);
        while (queued() > 0 && batcher.sent() - sentBefore < BATCHES_PER_TURN && batcher.hasRoom()) {
            blockedSinceNs = NOT_BLOCKED;
            sendFirst(nextQueue());
            dropExpired(nowNs);
        }
        batcher.flush();
        if (refusedSample && hasRoomForSample()) {
            refusedSample = false;
            link.exchange().resume();
        }
        boolean waiting = refusedSample || blockedSinceNs != NOT_BLOCKED || queued() > 0;
        if (overflowed) {
            onStuck.accept("its declarations no longer fit in its queue");
        } else if (waiting && !isClear()) {
            awaitRoom(nowNs, batcher.sent() > sentBefore);
        } else {
            blockedSinceNs = NOT_BLOCKED;
        }
    }

    private MessageQueue nextQueue() {
        if (fragmenting != null || !control.isEmpty()) {
            return fragmenting != null ? fragmenting : control;
        }
        routedIsNext = !routedIsNext;
        return data.isEmpty() || (routedIsNext && !routed.isEmpty()) ? routed : data;
    }

    private void awaitRoom(long nowNs, boolean progressed) {
        if (blockedSinceNs == NOT_BLOCKED) {
            blockedSinceNs = nowNs;
        }
        long blockedNs = nowNs - blockedSinceNs;
        if (blockedNs >= STUCK_NS) {
            onStuck.accept("it has read nothing for " + TimeUnit.NANOSECONDS.toSeconds(STUCK_NS) + " s");
        } else if (batcher.hasRoom()) {
            task.at(nowNs + 1);
        } else if (progressed) {
            // The link writes first, which most likely makes room. A turn may read more than one write takes away.
            task.soon();
        } else {
            task.by(nowNs + Math.max(SHORTEST_RETRY_NS, Math.min(blockedNs / 4, LONGEST_RETRY_NS)));
        }
    }

    private void dropExpired(long nowNs) {
        dropExpired(data, nowNs);
        dropExpired(routed, nowNs);
    }

    private void dropExpired(MessageQueue queue, long nowNs) {
        while (!queue.isEmpty() && queue.firstExpiresNs() <= nowNs) {
            if (queue.equals(fragmenting)) {
                batcher.abandonFragments(queue.firstIsReliable());
                fragmenting = null;
                fragmentedBytes = 0;
            }
            queue.firstReport().dropped(DropReason.TOO_OLD, 1);
            queue.removeFirst();
        }
    }

    private void sendFirst(MessageQueue queue) {
        int length = queue.firstLength();
        boolean reliable = queue.firstIsReliable();
        long expiresNs = onLine(queue.firstExpiresNs());
        if (fragmenting == null && batcher.fits(length)) {
            batcher.frame(length, reliable, expiresNs, queue.firstReport()).raw(queue.array(), queue.firstAt(), length);
        } else {
            fragmentedBytes += batcher.fragment(
                    queue.array(),
                    queue.firstAt() + fragmentedBytes,
                    length - fragmentedBytes,
                    fragmenting == null,
                    reliable,
                    expiresNs,
                    queue.firstReport());
            if (fragmentedBytes < length) {
                fragmenting = queue;
                return;
            }
            fragmenting = null;
            fragmentedBytes = 0;
        }
        queue.removeFirst();
    }

    /** Sends a KeepAlive ahead of all that waits, and gives back the memory of idle queues. */
    void keepAlive() {
        batcher.keepAlive();
        control.trim();
        data.trim();
        routed.trim();
    }

    public int queued() {
        return data.count() + routed.count() + control.count();
    }

    /** @param flush whether the peer is still to get the batch being gathered */
    void close(boolean flush) {
        if (flush) {
            batcher.flush();
        }
        closed = true;

        task.close();
        control.release();
        data.release();
        routed.release();
        if (refusedSample) {
            link.exchange().resume();
        }
    }
}
