package org.skybridge.record.capture;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.internal.core.Handover;

/**
 * Where a black box has stopped in each topic, for the next one in its folder.
 *
 * @param follower is paused
 */
public record Place(TopicFollower follower, long sinceNs) {
    private static final String KEY = "record ";

    /** A bundle cannot tell its update from its stop. After a stop, the waiting samples must not hold memory for ever. */
    private static final long KEPT_SECONDS = 10;

    /** Keeps it through an update of this bundle. */
    public void leave(Handover handover, String folder) {
        AtomicReference<@Nullable TopicFollower> unclaimed = new AtomicReference<>(follower);
        handover.leave(KEY + folder, Map.entry(unclaimed, sinceNs));
        CompletableFuture.delayedExecutor(KEPT_SECONDS, TimeUnit.SECONDS).execute(() -> {
            TopicFollower left = unclaimed.getAndSet(null);
            if (left != null) {
                left.close();
            }
        });
    }

    public static @Nullable Place collect(Handover handover, String folder) {
        return handover.collect(KEY + folder) instanceof Map.Entry<?, ?> left
                        && ((AtomicReference<?>) left.getKey()).getAndSet(null) instanceof TopicFollower follower
                ? new Place(follower, (Long) left.getValue())
                : null;
    }
}
