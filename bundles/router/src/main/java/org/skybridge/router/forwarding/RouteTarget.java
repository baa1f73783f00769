package org.skybridge.router.forwarding;

import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.RoutedLink;

/** Where a route ends: a device's reader, or a writer on a network. The defaults are a reader's. */
public interface RouteTarget extends Sink {
    RoutedLink link();

    /** Where its routes wait while it has no room. */
    Backlog backlog();

    Topic topic();

    /** The link's name, and the device's where there is one. */
    String owner();

    /** A reader declares the depth and the durability that it wants. A writer's describe only its history. */
    boolean isReader();

    /** Whether it is a device, or a network that takes a command on to one. */
    boolean leadsToDevice();

    /** Volatile samples received before this are not for it. */
    long sinceNs();

    /** As {@link #offer}, for a durable sample from before the route was opened. */
    default boolean offerHistory(Sample sample) {
        return offer(sample, Long.MAX_VALUE);
    }

    /** Where a new route starts, if it is to carry on from an earlier one; else -1. */
    default long resumeAt() {
        return -1;
    }

    /** Whether anyone would get its samples. */
    default boolean wanted() {
        return true;
    }

    /** A route to it has closed at this cursor. */
    default void release(long cursor) {}
}
