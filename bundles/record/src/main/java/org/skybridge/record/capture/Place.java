package org.skybridge.record.capture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.internal.core.CallFollower;
import org.skybridge.internal.core.Handover;

/** Where a black box has stopped, for the next one in its folder. Both followers are paused. */
public record Place(TopicFollower topics, CallFollower calls, long sinceNs) {
    private static final String KEY = "record ";

    /** A bundle cannot tell its update from its stop. After a stop, the waiting samples must not hold memory for ever. */
    private static final long KEPT_SECONDS = 10;

    /** Keeps it through an update of this bundle. */
    public void leave(Handover handover, String folder, GatewayView gateway) {
        AtomicBoolean taken = new AtomicBoolean();
        handover.leave(KEY + folder, List.of(taken, topics, calls, sinceNs));
        CompletableFuture.delayedExecutor(KEPT_SECONDS, TimeUnit.SECONDS).execute(() -> {
            if (!taken.getAndSet(true)) {
                topics.close();
                gateway.stopShowingCalls(calls);
            }
        });
    }

    public static @Nullable Place collect(Handover handover, String folder) {
        return handover.collect(KEY + folder) instanceof List<?> left && !((AtomicBoolean) left.get(0)).getAndSet(true)
                ? new Place((TopicFollower) left.get(1), (CallFollower) left.get(2), (Long) left.get(3))
                : null;
    }
}
