package org.skybridge.router.forwarding;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Rule;

/**
 * Says how many samples may wait in a route's queue and for how long, and drops the others.
 *
 * <p>The queue may grow past the route's depth, so that a burst is not thinned while its samples are fresh. Once a
 * sample has been lost waiting, a longer queue would only make all of them late: the depth then holds until the target
 * has caught up.
 */
final class QueueLimits {
    private static final int BURST_DEPTH = 1024;

    /** When the sample that the target last refused expires. */
    long headExpiresNs = Expiry.NEVER;

    private final RouteQueue queue;
    private final RouteTarget target;
    private final boolean durable;

    /** Only for a device's reliable reader. */
    private final @Nullable QueueProgress progress;

    private Rule.Limits limits = Rule.Limits.DEFAULT;
    private int depth;
    private boolean overloaded;
    private long takenNs;

    QueueLimits(RouteQueue queue, RouteTarget target, boolean durable) {
        this.queue = queue;
        this.target = target;
        this.durable = durable;
        progress = target.isReader && target.topic.qos().reliable() ? new QueueProgress() : null;
    }

    /** Takes a rule's limits, and returns the depth. */
    int follow(Rule.Limits next) {
        limits = next;
        // A device says how much it wants queued. A network does not, and a writer's depth is only its history.
        int declared = Math.max(target.topic.qos().depth(), target.isReader ? 0 : Qos.DEFAULT.depth());
        depth = next.depth() > 0 ? next.depth() : declared;
        return depth;
    }

    /** Of the sample that has just been taken off the queue. */
    long expiresNs(Sample sample, long number) {
        if (durable) {
            return Expiry.NEVER;
        }
        long fromNs = progress != null && queue.size() < depth
                ? progress.ageFromNs(number, sample.receivedNs(), target)
                : sample.receivedNs();
        // A rate limit may hold the last value for one period, and it must still arrive.
        return Expiry.of(fromNs + limits.intervalNs(), limits.maxAgeNs());
    }

    void onTaken(long number, long receivedNs, long nowNs) {
        headExpiresNs = Expiry.NEVER;
        takenNs = nowNs;
        overloaded = overloaded && queue.size() > 0;
        if (progress != null) {
            progress.onForwarded(number, receivedNs, number + 1 + queue.size(), nowNs, limits.maxAgeNs());
        }
    }

    void onRefused(long number, long expiresNs) {
        headExpiresNs = expiresNs;
        if (progress != null) {
            progress.onRefused(number);
        }
    }

    /** A depth that the file gives is strict. A rate limit thins the queue by itself. */
    void trim() {
        if (limits.intervalNs() == 0 && queue.size() >= depth) {
            int kept = overloaded || limits.depth() > 0 ? depth : Math.max(depth, BURST_DEPTH);
            queue.reserve(kept);
            overloaded |= queue.size() > kept;
            queue.keepNewest(kept, DropReason.QUEUE_FULL);
        }
    }

    /** Drops what expires while the target has no room, so that the loss shows even if it never has room again. */
    void dropExpired(Sample scratch, long nowNs) {
        while (nowNs > headExpiresNs) {
            long number = queue.take(scratch);
            if (number < 0) {
                return;
            }
            headExpiresNs = expiresNs(scratch, number);
            if (nowNs > headExpiresNs) {
                dropTooOld(nowNs);
            } else {
                queue.putBack(number);
            }
        }
    }

    /**
     * Only a sample that expired waiting shows that the target is too slow; one that was old when it came does not. A
     * target that has taken nothing for all that time is away, and is owed whatever is still fresh when it returns.
     */
    void dropTooOld(long nowNs) {
        queue.drops.dropped(DropReason.TOO_OLD, 1);
        if (headExpiresNs != Expiry.NEVER) {
            overloaded |= nowNs - takenNs <= limits.maxAgeNs();
            if (progress != null) {
                progress.onStuck(nowNs);
            }
        }
    }
}
