package org.skybridge.zenoh.session;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.KeyQueues.KeyQueue;

/**
 * All that is sent on one session. While the wire has room a message goes straight into the turn's batch. Otherwise it
 * waits, declarations ahead of the {@link KeyQueues}, and a sample that expires meanwhile is never sent. Towards a
 * gateway or a router, a {@link CongestionWindow} says when the wire is full.
 */
public final class SessionSender {
    /** No wildcard matches this key, so a query on it is ended at once. */
    public static final KeyExpr PROBE = KeyExpr.of("@probe");

    /** For one key. Its queue may also hold three messages, however large they are. */
    static final int MAX_DATA_BYTES = 2 << 20;

    static final int MAX_CONTROL_BYTES = 4 << 20;

    private static final int MAX_UNBOUNDED_BYTES = 4 * Sample.MAX_BYTES;
    private static final int LEAST_MESSAGES = 3;
    private static final int PING_BYTES = 24;
    private static final long SHORTEST_RETRY_NS = 500_000;
    private static final long LONGEST_RETRY_NS = 20_000_000;
    private static final long NOT_BLOCKED = -1;

    /** After so long in the queue, a best-effort sample gives way to a newer one. A reliable one has its max_age. */
    private static final long BEST_EFFORT_WAIT_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A topic that was too fast for the uplink keeps only its newest sample, until it has kept up for this long. */
    private static final long THINNED_NS = TimeUnit.SECONDS.toNanos(2);

    /** Bounds one turn's work where the wire takes all that it is given. */
    private static final int BATCHES_PER_TURN = 64;

    private final LinkContext link;
    private final Message message;
    private final long maxAgeNs;
    private final boolean toDevice;
    private final long stuckNs;
    private final int firstPingId;
    private final Task task;
    private final Batcher batcher;
    private final @Nullable CongestionWindow window;
    private final KeyQueue control;
    private final KeyQueues queues;
    private final ZenohSession session;

    /** The queue whose first message has partly left in fragments. */
    private @Nullable KeyQueue fragmenting;

    private int fragmentedBytes;
    private int queued;
    private long blockedSinceNs = NOT_BLOCKED;
    private boolean refusedSample;
    private boolean overflowed;
    private boolean closed;

    /** Ends the session, in a task of its own, when the peer has taken nothing for {@code stuckNs}. */
    SessionSender(ZenohContext context, ZenohSession session, Buffers memory, ByteBuffer buffer, long stuckNs) {
        this.link = context.link();
        this.message = context.message();
        this.maxAgeNs = context.options().maxAgeNs();
        this.session = session;
        this.stuckNs = stuckNs;
        this.toDevice = session.remote().isPico();
        this.firstPingId = session.agreed().requestMask() / 2 + 1;
        this.task = link.task("zenoh send", this::drain);
        this.window = session.remote().leadsToGateways() ? new CongestionWindow() : null;
        this.batcher = new Batcher(link, session, task, buffer, window);
        this.control = new KeyQueue(Traffic.CALL, memory, 0);
        this.queues = new KeyQueues(memory);
        pingIfDue(link.nowNs());
    }

    /** Whether a route's sample should be sent now, and not wait in its route. If not, the router is told when. */
    public boolean takes(Traffic traffic, KeyExpr key) {
        KeyQueue queue = queued == 0 ? null : queues.find(traffic, key);
        boolean takes = isUplink()
                ? queue == null || queue.messages.bytes() < MAX_DATA_BYTES / 2
                : queued == 0 ? batcher.hasRoom() : queue == null || queue.messages.isEmpty();
        if (!takes) {
            refusedSample = true;
            task.soon();
        }
        return takes;
    }

    private boolean isUplink() {
        return window != null && window.isInForce();
    }

    /**
     * Sends the context's message, which is a sample, a query or a reply, or reports it as dropped.
     *
     * @param key messages of one key and kind of traffic stay in order
     * @param qos the message's QoS extension, for its priority
     */
    public void send(Traffic traffic, KeyExpr key, long qos, boolean reliable, long expiresNs, DropReport report) {
        int priority = Zenoh.priorityOf(qos);
        if (sendNow(traffic.isUrgent(), priority, reliable, expiresNs, report)) {
            return;
        }
        KeyQueue queue = queues.open(traffic, key, priority);
        if (queue != null) {
            makeRoom(queue, message.length(), reliable);
        }
        if (queue != null && queue.messages.bytes() > MAX_UNBOUNDED_BYTES) {
            report.dropped(DropReason.QUEUE_FULL, 1);
        } else if (queue == null || !enqueue(queue, reliable, expiresNs, report)) {
            report.dropped(DropReason.NO_MEMORY, 1);
        }
    }

    /** Drops older samples of the key, since the newest is worth the most. */
    private void makeRoom(KeyQueue queue, int length, boolean reliable) {
        MessageQueue messages = queue.messages;
        boolean begun = queue.equals(fragmenting);
        if (queue.traffic == Traffic.SAMPLE && isUplink() && !messages.isEmpty()) {
            long nowNs = link.nowNs();
            long waitNs = reliable ? maxAgeNs : BEST_EFFORT_WAIT_NS;
            if (nowNs < queue.thinnedUntilNs || nowNs - messages.firstQueuedNs() > waitNs) {
                queue.thinnedUntilNs = nowNs + THINNED_NS;
                queued -= messages.dropWaiting(begun, DropReason.SUPERSEDED);
            }
        }
        while (queue.traffic.isBounded()
                && messages.count() >= LEAST_MESSAGES
                && messages.bytes() + length > MAX_DATA_BYTES) {
            if (begun) {
                queued -= messages.dropWaiting(true, DropReason.QUEUE_FULL);
            } else {
                dropFirst(queue, DropReason.QUEUE_FULL);
            }
        }
    }

    private boolean enqueue(KeyQueue queue, boolean reliable, long expiresNs, DropReport report) {
        boolean added = queue.messages.add(message, reliable, link.nowNs(), expiresNs, report);
        queued += added ? 1 : 0;
        return added;
    }

    /** If too many blocking samples of the key wait, returns true, and runs the task when half of them have left. */
    public boolean awaitRoom(KeyExpr key, Runnable onRoom) {
        KeyQueue queue = queued == 0 ? null : queues.find(Traffic.BLOCKING, key);
        if (queue == null || queue.messages.bytes() < MAX_DATA_BYTES || queue.waiters.contains(onRoom)) {
            return false;
        }
        queue.waiters.add(onRoom);
        return true;
    }

    /** Sends the context's message, which is a declaration or an interest. */
    public void sendControl() {
        if (!sendNow(true, Zenoh.CONTROL_PRIORITY, true, Expiry.NEVER, Batcher.UNCOUNTED)) {
            enqueueOrEnd(control, MAX_CONTROL_BYTES);
        }
    }

    /** Sends the end of a query, which must neither be lost nor overtake the replies that were sent like this. */
    public void sendFinal(Traffic traffic, KeyExpr key, long qos) {
        KeyQueue replies = queued == 0 ? null : queues.find(traffic, key);
        if (replies != null && !replies.messages.isEmpty()) {
            enqueueOrEnd(replies, 2 * MAX_UNBOUNDED_BYTES);
        } else if (!sendNow(true, Zenoh.priorityOf(qos), true, Expiry.NEVER, Batcher.UNCOUNTED)) {
            // It may answer the peer's ping, and so must not wait for the window.
            sendControl();
        }
    }

    /** The session ends rather than lose this message. */
    private void enqueueOrEnd(KeyQueue queue, int mostBytes) {
        overflowed |= queue.messages.bytes() > mostBytes || !enqueue(queue, true, Expiry.NEVER, Batcher.UNCOUNTED);
    }

    private boolean sendNow(boolean urgent, int priority, boolean reliable, long expiresNs, DropReport report) {
        if (closed) {
            return true;
        }
        int length = message.length();
        if (queued == 0 && batcher.hasRoom() && batcher.fits(length) && admits(urgent)) {
            batcher.frame(length, priority, reliable, onLine(expiresNs), report).message(message);
            blockedSinceNs = NOT_BLOCKED;
            return true;
        }
        task.soon();
        return false;
    }

    private boolean admits(boolean urgent) {
        return window == null || window.admits(urgent, link.nowNs());
    }

    /** The expiry that the link is to enforce. Only a device's is worth a frame of its own, or a reset. */
    private long onLine(long expiresNs) {
        return toDevice ? expiresNs : Expiry.NEVER;
    }

    private void drain() {
        long nowNs = link.nowNs();
        long sentBefore = batcher.sent();
        int queuedBefore = queued;
        for (int i = 0; queued > 0 && i < queues.all().size(); i++) {
            dropExpired(queues.all().get(i), nowNs);
        }
        boolean windowIsShut = false;
        while (queued > 0 && !windowIsShut && batcher.sent() - sentBefore < BATCHES_PER_TURN && batcher.hasRoom()) {
            blockedSinceNs = NOT_BLOCKED;
            pingIfDue(nowNs);
            windowIsShut = !sendNext(nowNs);
        }
        batcher.flush();
        pingIfDue(nowNs);
        if (window != null && window.pingDueNs() != Long.MAX_VALUE) {
            task.by(window.pingDueNs());
        }
        if (refusedSample && (queued < queuedBefore || (queued == 0 && batcher.hasRoom()))) {
            refusedSample = false;
            link.exchange().resume();
        }
        if (overflowed) {
            session.fail(SessionFault.STUCK, "its declarations no longer fit in its queue");
        } else if (window != null && windowIsShut) {
            task.by(Math.max(nowNs + SHORTEST_RETRY_NS, window.retryNs()));
        } else if (queued > 0 || ((refusedSample || blockedSinceNs != NOT_BLOCKED) && !batcher.hasRoom())) {
            awaitWire(nowNs, batcher.sent() > sentBefore);
        } else {
            blockedSinceNs = NOT_BLOCKED;
        }
    }

    /** Sends one message or fragment. Returns false if the window does not admit it. */
    private boolean sendNext(long nowNs) {
        KeyQueue queue = control.messages.isEmpty() ? Objects.requireNonNull(queues.next()) : control;
        if (dropExpired(queue, nowNs)) {
            return true;
        }
        boolean whole = !queue.equals(fragmenting) && batcher.fits(queue.messages.firstLength());
        if (fragmenting != null && !(whole && batcher.interleaves())) {
            queue = fragmenting;
            whole = false;
        }
        if (!queue.equals(control) && !admits(whole && queue.traffic.isUrgent())) {
            return false;
        }
        MessageQueue messages = queue.messages;
        int length = messages.firstLength();
        long expiresNs = onLine(messages.firstExpiresNs());
        if (whole) {
            batcher.frame(length, queue.priority, messages.firstIsReliable(), expiresNs, messages.firstReport())
                    .raw(messages.array(), messages.firstAt(), length);
            queues.charge(queue, length);
            removeFirst(queue);
            return true;
        }
        int piece = batcher.fragment(messages, fragmentedBytes, expiresNs);
        queues.charge(queue, piece);
        fragmenting = queue;
        fragmentedBytes += piece;
        if (fragmentedBytes == length) {
            removeFirst(queue);
        }
        return true;
    }

    private void removeFirst(KeyQueue queue) {
        if (queue.equals(fragmenting)) {
            fragmenting = null;
            fragmentedBytes = 0;
        }
        queue.messages.removeFirst();
        queued--;
        if (queue.messages.bytes() < MAX_DATA_BYTES / 2) {
            queue.wakeWaiters();
        }
    }

    private void dropFirst(KeyQueue queue, DropReason reason) {
        if (queue.equals(fragmenting)) {
            batcher.abandonFragments(queue.messages.firstIsReliable());
        }
        DropReport report = queue.messages.firstReport();
        removeFirst(queue);
        report.dropped(reason, 1);
    }

    private boolean dropExpired(KeyQueue queue, long nowNs) {
        boolean dropped = false;
        // A node is given the rest of a large sample that has begun to leave, since its link is merely busy.
        boolean finishes = queue.equals(fragmenting) && queue.traffic == Traffic.SAMPLE && !toDevice && window == null;
        while (!finishes && !queue.messages.isEmpty() && queue.messages.firstExpiresNs() <= nowNs) {
            dropFirst(queue, DropReason.TOO_OLD);
            queue.thinnedUntilNs = nowNs + THINNED_NS;
            dropped = true;
        }
        return dropped;
    }

    private void awaitWire(long nowNs, boolean progressed) {
        if (blockedSinceNs == NOT_BLOCKED) {
            blockedSinceNs = nowNs;
        }
        long blockedNs = nowNs - blockedSinceNs;
        if (blockedNs >= stuckNs) {
            session.fail(
                    SessionFault.STUCK, "it has read nothing for " + TimeUnit.NANOSECONDS.toSeconds(stuckNs) + " s");
        } else if (batcher.hasRoom()) {
            task.by(nowNs + 1);
        } else if (progressed) {
            // The link writes first, which most likely makes room. A turn may read more than one write takes away.
            task.soon();
        } else {
            task.by(nowNs + Math.max(SHORTEST_RETRY_NS, Math.min(blockedNs / 4, LONGEST_RETRY_NS)));
        }
    }

    /** A ping is a query that every Zenoh router ends at once. It keeps off the channel that fragments are on. */
    private void pingIfDue(long nowNs) {
        if (window != null && window.pingDueNs() <= nowNs) {
            boolean reliable = fragmenting == null || !fragmenting.messages.firstIsReliable();
            batcher.frame(PING_BYTES, Zenoh.priorityOf(Zenoh.PING_QOS), reliable, Expiry.NEVER, Batcher.UNCOUNTED)
                    .u8(Zenoh.REQUEST | Zenoh.SUFFIX | Zenoh.EXTENDED)
                    .varint((long) firstPingId + window.onPing(nowNs))
                    .key(PROBE)
                    .u8(Zenoh.EXT_QOS)
                    .varint(Zenoh.PING_QOS)
                    .u8(Zenoh.QUERY);
            batcher.flush();
        }
    }

    /** Takes the end of a query if that was a ping. Pings have the upper half of the request ids. */
    public boolean onFinal(long id) {
        if (window == null || id < firstPingId || id >= firstPingId + CongestionWindow.PINGS) {
            return false;
        }
        window.onAnswer((int) (id - firstPingId), link.nowNs());
        task.soon();
        return true;
    }

    /** Sends a KeepAlive ahead of all that waits, and gives back the memory of idle queues. */
    void keepAlive() {
        batcher.keepAlive();
        control.messages.trim();
        queues.trim();
    }

    public int queued() {
        return queued;
    }

    /** @param flush whether the peer is still to get the batch being gathered */
    void close(boolean flush) {
        if (flush) {
            batcher.flush();
        }
        closed = true;
        queued = 0;
        task.close();
        control.messages.release();
        queues.release();
        if (refusedSample) {
            link.exchange().resume();
        }
    }
}
