package org.skybridge.router.forwarding;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;

/**
 * A route's queue: a cursor on its source's topic node, whose ring holds the samples. The cursor stays where it is while
 * the registry or the router is replaced.
 */
final class RouteQueue {
    private static final AtomicLong NUMBERS = new AtomicLong();

    final DropReport drops;

    private final String readerName;

    private @Nullable Subscription subscription;

    /** While there is no subscription: where the next one starts, or -1 for a new queue. */
    private long savedCursor;

    private int savedSize;

    /** Samples with a lower number were published before the route was opened; -1 until that is known. */
    private long historyEnd = -1;

    RouteQueue(String target, long startAt, DropReport drops) {
        this.drops = drops;
        readerName = "route " + NUMBERS.incrementAndGet() + " to " + target;
        savedCursor = startAt;
    }

    /** A new queue starts with the node's newest {@code history} samples. Refused past the registry's limits. */
    void attach(Registry registry, TopicId node, int depth, int history, Runnable onPublish) {
        Subscription opened = registry.subscribe(node, readerName);
        subscription = opened;
        opened.reserve(depth);
        opened.seek(savedCursor >= 0 ? savedCursor : Math.max(0, opened.generation() - history));
        opened.onPublishInline(onPublish);
        historyEnd = historyEnd < 0 ? opened.generation() : historyEnd;
    }

    /** Carries on where an earlier router's queue stands, and closes that. */
    void adopt(Subscription earlier) {
        savedCursor = earlier.cursor();
        historyEnd = 0;
        if (subscription != null) {
            subscription.seek(savedCursor);
            subscription.reserve(size());
        }
        earlier.close();
    }

    /** Gives the subscription up without closing it. Null while there is no registry. */
    @Nullable
    Subscription handOver() {
        Subscription given = subscription;
        if (given != null) {
            given.onPublishInline(null);
            subscription = null;
            savedSize = 0;
        }
        return given;
    }

    void detach() {
        if (subscription != null) {
            savedCursor = subscription.cursor();
            savedSize = size();
            subscription.close();
            subscription = null;
        }
    }

    long savedCursor() {
        return savedCursor;
    }

    int size() {
        return subscription == null ? savedSize : (int) (subscription.generation() - subscription.cursor());
    }

    boolean isHistory(long number) {
        return number < historyEnd;
    }

    void reserve(int depth) {
        if (subscription != null) {
            subscription.reserve(depth);
        }
    }

    /** Copies the oldest sample, and returns its number; or -1. It reports those that the ring has overwritten. */
    long take(Sample into) {
        Subscription queue = subscription;
        if (queue == null) {
            return -1;
        }
        long expected = queue.cursor();
        if (!queue.take(into)) {
            return -1;
        }
        long number = queue.cursor() - 1;
        if (number > expected) {
            drops.dropped(DropReason.QUEUE_FULL, number - expected);
        }
        return number;
    }

    /** Undoes the {@link #take} that gave this number. */
    void putBack(long number) {
        if (subscription != null) {
            subscription.seek(number);
        }
    }

    void keepNewest(int samples, DropReason reason) {
        if (subscription != null && size() > samples) {
            long before = subscription.cursor();
            subscription.seek(subscription.generation() - samples);
            drops.dropped(reason, subscription.cursor() - before);
        }
    }
}
