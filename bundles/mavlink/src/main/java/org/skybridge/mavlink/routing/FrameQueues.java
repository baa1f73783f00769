package org.skybridge.mavlink.routing;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.route.FramePort.Kind;
import org.skybridge.api.route.FramePort.Route;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.LongMap;
import org.skybridge.mavlink.dialect.Message;
import org.skybridge.mavlink.dialect.Message.Priority;

/**
 * The frames on their way to one peer. They pass at once while it has room, and otherwise wait in a queue for each
 * priority. A short burst waits whole. Once the link is behind, a frame of telemetry takes the place of the one that it
 * makes out of date, so each message keeps its turn and sends its newest.
 */
final class FrameQueues {
    /** A queue whose oldest frame has waited this long is behind. */
    private static final long BEHIND_NS = 50_000_000;

    private static final int ENTRY_BYTES = Frames.MAX_BYTES + 120;
    private static final int MAX_SUBJECTS = 4096;

    /** What is known of one sender's message, or of one instance of it. */
    private static final class Subject {
        long dueNs;

        @Nullable
        Entry waiting;
    }

    /** Entries are used again. */
    private static final class Entry {
        final ByteBuffer frame = ByteBuffer.allocate(Frames.MAX_BYTES);
        long queuedNs;
        long expiresNs;

        @Nullable
        Route route;

        @Nullable
        Subject subject;

        Route route() {
            return Objects.requireNonNull(route);
        }
    }

    private final Peer peer;
    private final Buffers budget;
    private final ArrayDeque<Entry> urgent = new ArrayDeque<>();
    private final ArrayDeque<Entry> transfers = new ArrayDeque<>();
    private final ArrayDeque<Entry> telemetry = new ArrayDeque<>();
    private final ArrayDeque<Entry> spare = new ArrayDeque<>();
    private final LongMap<Subject> subjects = new LongMap<>();
    private int waiting;

    FrameQueues(Peer peer, Buffers budget) {
        this.peer = peer;
        this.budget = budget;
    }

    int waiting() {
        return waiting;
    }

    void offer(Frame frame, Message message, Route route, long expiresNs, long nowNs) {
        if (nowNs > expiresNs) {
            route.drops().dropped(DropReason.TOO_OLD, 1);
        } else if (route.intervalNs() != 0 && !isDue(subjectOf(frame, message), route.intervalNs(), nowNs)) {
            route.drops().dropped(DropReason.RATE_LIMIT, 1);
        } else if (waiting == 0 && peer.room() > 0) {
            send(frame.buffer, route, expiresNs);
        } else {
            queue(frame, message, route, expiresNs, nowNs);
        }
    }

    /** Counts from when the last frame was due, which holds the average rate, and lets jitter cost no frame. */
    private static boolean isDue(Subject subject, long intervalNs, long nowNs) {
        if (nowNs < subject.dueNs - intervalNs / 4) {
            return false;
        }
        subject.dueNs = (nowNs - subject.dueNs < intervalNs ? subject.dueNs : nowNs) + intervalNs;
        return true;
    }

    private Subject subjectOf(Frame frame, Message message) {
        long key = message.subject(frame);
        Subject subject = subjects.get(key);
        if (subject == null) {
            if (subjects.size() == MAX_SUBJECTS) {
                subjects.clear();
            }
            subject = new Subject();
            subjects.put(key, subject);
        }
        return subject;
    }

    private void queue(Frame frame, Message message, Route route, long expiresNs, long nowNs) {
        // A receiver refuses a signed frame that a later one has overtaken, so those share one queue.
        boolean signed = Frames.isSigned(frame.bytes, frame.at);
        Priority priority = signed ? Priority.URGENT : message.priority();
        ArrayDeque<Entry> queue =
                priority == Priority.URGENT ? urgent : priority == Priority.TRANSFER ? transfers : telemetry;
        dropExpired(queue, nowNs);
        boolean behind = !queue.isEmpty() && nowNs - queue.element().queuedNs > BEHIND_NS;
        if (signed && behind && message.priority() == Priority.TELEMETRY) {
            route.drops().dropped(message.kind() == Kind.TELEMETRY ? DropReason.SUPERSEDED : DropReason.QUEUE_FULL, 1);
            return;
        }
        Subject subject =
                priority == Priority.TELEMETRY && message.kind() == Kind.TELEMETRY ? subjectOf(frame, message) : null;
        Entry entry = behind && subject != null ? subject.waiting : null;
        if (entry != null) {
            entry.route().drops().dropped(DropReason.SUPERSEDED, 1);
        } else {
            // An autopilot lists its 2,000 parameters at once, signed or not.
            if (queue.size() == (priority == Priority.TELEMETRY ? 1024 : 4096)) {
                drop(queue, DropReason.QUEUE_FULL);
            }
            if (spare.isEmpty() && !budget.charge(ENTRY_BYTES)) {
                route.drops().dropped(DropReason.NO_BUFFER, 1);
                return;
            }
            entry = spare.isEmpty() ? new Entry() : spare.pop();
            entry.queuedNs = nowNs;
            entry.subject = subject;
            queue.add(entry);
            waiting++;
        }
        if (subject != null) {
            subject.waiting = entry;
        }
        entry.frame.clear().put(frame.bytes, frame.at, frame.length).flip();
        entry.route = route;
        entry.expiresNs = expiresNs;
    }

    /** Sends the frame whose turn it is. False if none waits, or the peer has no room. */
    boolean sendNext(long nowNs) {
        if (waiting == 0 || peer.room() <= 0) {
            return false;
        }
        ArrayDeque<Entry> queue = !urgent.isEmpty() ? urgent : !transfers.isEmpty() ? transfers : telemetry;
        Entry entry = queue.element();
        boolean outdated =
                entry.subject != null && entry.subject.waiting != entry && nowNs - entry.queuedNs > BEHIND_NS;
        if (outdated || nowNs > entry.expiresNs) {
            drop(queue, outdated ? DropReason.SUPERSEDED : DropReason.TOO_OLD);
        } else {
            send(entry.frame, entry.route(), entry.expiresNs);
            release(queue.remove());
        }
        return true;
    }

    private void send(ByteBuffer frame, Route route, long expiresNs) {
        if (peer.send(frame, expiresNs, route.drops())) {
            route.forwarded().increment();
        }
    }

    /** Counts what has expired while the peer takes nothing. */
    void dropExpired(long nowNs) {
        dropExpired(urgent, nowNs);
        dropExpired(transfers, nowNs);
        dropExpired(telemetry, nowNs);
    }

    private void dropExpired(ArrayDeque<Entry> queue, long nowNs) {
        while (!queue.isEmpty() && nowNs > queue.element().expiresNs) {
            drop(queue, DropReason.TOO_OLD);
        }
    }

    private void drop(ArrayDeque<Entry> queue, DropReason reason) {
        Entry entry = queue.remove();
        entry.route().drops().dropped(reason, 1);
        release(entry);
    }

    private void release(Entry entry) {
        if (entry.subject != null && entry.subject.waiting == entry) {
            entry.subject.waiting = null;
        }
        entry.route = null;
        entry.subject = null;
        spare.push(entry);
        waiting--;
    }

    void close() {
        for (ArrayDeque<Entry> queue : List.of(urgent, transfers, telemetry)) {
            while (!queue.isEmpty()) {
                drop(queue, DropReason.ROUTE_CLOSED);
            }
        }
        budget.refund((long) ENTRY_BYTES * spare.size());
        spare.clear();
    }
}
