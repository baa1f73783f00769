package org.skybridge.registry;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.text.Words;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cursor on a node. Reading takes no lock, and writes nothing that the publisher reads for each sample. */
final class NodeSubscription implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSubscription.class);
    private static final Duration LONGEST_POLL = Duration.ofDays(36_500);

    private final TopicNode node;
    private final Ring ring;
    private final String name;
    private final AtomicLong cursor;
    private final LongSupplier clockNs;
    private final Consumer<NodeSubscription> onClose;

    /** The generation as last seen. While the cursor is below it, the publisher's cache line is left alone. */
    private long seen;

    private long missed;
    private boolean signalled;
    private volatile int reserved;
    private volatile long intervalNs;
    private volatile long lastCopyNs;
    private volatile @Nullable Callback callback;
    private volatile @Nullable Thread poller;
    private volatile boolean ended;
    private volatile boolean faultLogged;

    /** With {@code unread} at 0 it runs for every sample. */
    private record Callback(
            int unread, Runnable work, @Nullable CallbackThread thread) {}

    NodeSubscription(TopicNode node, Bookmark start, LongSupplier clockNs, Consumer<NodeSubscription> onClose) {
        this.node = node;
        this.ring = node.ring;
        this.name = start.reader();
        this.cursor = start.cursor();
        this.reserved = start.depth();
        this.clockNs = clockNs;
        this.onClose = onClose;
    }

    @Override
    public boolean updated() {
        return live() && unread() && node.slots() != null && untilDueNs() <= 0;
    }

    @Override
    public boolean copy(Sample into) {
        return live() && (readNext(into) || readNewest(into));
    }

    @Override
    public boolean update(Sample into) {
        return live() && untilDueNs() <= 0 && readNext(into);
    }

    @Override
    public boolean take(Sample into) {
        return !ended && readNext(into);
    }

    @Override
    public boolean poll(Duration timeout) throws InterruptedException {
        if (updated()) {
            return true;
        }
        askForSignals();
        long timeoutNs =
                timeout.isNegative() ? 0 : (timeout.compareTo(LONGEST_POLL) < 0 ? timeout : LONGEST_POLL).toNanos();
        long startNs = System.nanoTime();
        try {
            while (true) {
                // Set before the check, so that a sample published after the check finds a thread to wake.
                poller = Thread.currentThread();
                long untilDueNs = untilDueNs();
                if (updated()) {
                    return true;
                }
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                long leftNs = timeoutNs - (System.nanoTime() - startNs);
                if (ended || leftNs <= 0) {
                    return false;
                }
                LockSupport.parkNanos(this, untilDueNs > 0 ? Math.min(untilDueNs, leftNs) : leftNs);
            }
        } finally {
            poller = null;
        }
    }

    @Override
    public void interval(long intervalNs) {
        if (this.intervalNs == 0) {
            lastCopyNs = clockNs.getAsLong() - intervalNs;
        }
        this.intervalNs = Math.max(0, intervalNs);
    }

    @Override
    public void onPublish(Runnable work) {
        CallbackThread thread = new CallbackThread(Words.printable(name), () -> runGuarded(work));
        register(new Callback(0, thread::signal, thread));
    }

    @Override
    public void onPublishInline(@Nullable Runnable work) {
        if (work == null) {
            replace(null);
        } else {
            register(new Callback(0, work, null));
        }
    }

    @Override
    public void onPublishInline(int unread, Runnable work) {
        register(new Callback(Math.max(1, unread), work, null));
    }

    @Override
    public void reserve(int depth) {
        if (depth > reserved) {
            reserved = depth;
            node.reserve(this);
        }
    }

    @Override
    public long generation() {
        return ring.generation();
    }

    @Override
    public long cursor() {
        return cursor.get();
    }

    @Override
    public void seek(long to) {
        if (!ended) {
            cursor.setRelease(Math.max(ring.first(), Math.min(to, ring.generation())));
        }
    }

    @Override
    public long missed() {
        return missed;
    }

    @Override
    public void close() {
        end();
        onClose.accept(this);
    }

    String name() {
        return name;
    }

    int reserved() {
        return reserved;
    }

    Bookmark bookmark() {
        return new Bookmark(name, cursor, reserved);
    }

    /** Any thread. */
    void end() {
        ended = true;
        replace(null);
        wake();
    }

    /** On the publisher's thread. */
    void runCallback() {
        Callback current = callback;
        if (current == null
                || (current.unread > 0 && (ring.generation() - cursor.get() < current.unread || untilDueNs() > 0))) {
            return;
        }
        runGuarded(current.work);
    }

    private void runGuarded(Runnable work) {
        long before = cursor.get();
        try {
            work.run();
        } catch (Throwable fault) {
            // A sample that the callback had not taken is still unread.
            node.missed.addAndGet(cursor.get() > before ? 1 : 0);
            if (!faultLogged) {
                faultLogged = true;
                LOG.warn(
                        "The callback of {} on {} threw; its further faults are not logged",
                        name,
                        node.id.name(),
                        fault);
            }
        }
    }

    /** Any thread. */
    void wake() {
        Thread waiting = poller;
        if (waiting != null) {
            poller = null;
            LockSupport.unpark(waiting);
        }
    }

    private void register(Callback next) {
        replace(next);
        askForSignals();
    }

    private synchronized void replace(@Nullable Callback next) {
        Callback before = callback;
        callback = next;
        if (before != null && before.thread != null) {
            before.thread.end();
        }
        if (ended && next != null) {
            replace(null);
        }
    }

    private void askForSignals() {
        if (!signalled) {
            signalled = true;
            node.signal(this);
        }
    }

    private boolean live() {
        return !ended && node.advertised();
    }

    private boolean unread() {
        long next = cursor.getPlain();
        if (next >= seen) {
            seen = ring.generation();
        }
        return next < seen;
    }

    private long untilDueNs() {
        long periodNs = intervalNs;
        return periodNs == 0 ? 0 : periodNs - (clockNs.getAsLong() - lastCopyNs);
    }

    /** It goes round again only when the publisher has overtaken it, so it never waits for a stopped thread. */
    private boolean readNext(Sample into) {
        while (unread()) {
            long next = cursor.getPlain();
            Slots slots = node.slots();
            if (slots != null && slots.read(next, into)) {
                cursor.setRelease(next + 1);
                noteCopy();
                return true;
            }
            if (ended) {
                return false;
            }
            long lost = ring.first() - next;
            if (lost > 0) {
                missed += lost;
                node.missed.addAndGet(lost);
                cursor.setRelease(next + lost);
            }
        }
        return false;
    }

    private boolean readNewest(Sample into) {
        Slots slots = node.slots();
        long next = cursor.getPlain();
        if (slots != null && next > ring.first() && slots.read(next - 1, into)) {
            noteCopy();
            return true;
        }
        return readNext(into);
    }

    /** Counts from when the copy was due, not from when it was made, which holds the average rate. */
    private void noteCopy() {
        long periodNs = intervalNs;
        if (periodNs != 0) {
            long nowNs = clockNs.getAsLong();
            lastCopyNs = nowNs - Math.max(0, Math.min(nowNs - lastCopyNs - periodNs, periodNs));
        }
    }
}
