package org.skybridge.router.forwarding;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** Where a route ends: a device's reader, or a writer on a network. The defaults are a reader's. */
public abstract class RouteTarget implements Sink {
    /** As its link knows it. A reload can change a reader's. */
    public Topic topic;

    final RoutedLink link;

    /** Where its routes wait while it has no room. */
    final Backlog backlog;

    /** The link's name, and the device's where there is one. */
    final String owner;

    /** A reader declares the depth and the durability that it wants. A writer's describe only its history. */
    final boolean isReader;

    /** Volatile samples received before this are not for it. */
    final long sinceNs;

    protected RouteTarget(RoutedLink link, Backlog backlog, @Nullable RoutedDevice reader, Topic topic, long sinceNs) {
        this.link = link;
        this.backlog = backlog;
        this.topic = topic;
        this.sinceNs = sinceNs;
        isReader = reader != null;
        owner = link.labelOf(reader == null ? "" : reader.name);
    }

    /** Whether it is a device, or a network that takes a command on to one. */
    public abstract boolean leadsToDevice();

    /** As {@link #offer}, for a durable sample from before the route was opened. */
    protected boolean offerHistory(Sample sample) {
        return offer(sample, Expiry.NEVER);
    }

    /** Where a new route starts, if it is to carry on from an earlier one; else -1. */
    protected long resumeAt() {
        return -1;
    }

    /** The ROS node that reads it, on a network where its topic has this name; or empty. */
    public String nodeAt(String shown) {
        return "";
    }

    /** Whether anyone would get its samples. */
    public boolean wanted() {
        return true;
    }

    /** A route to it has closed at this cursor. */
    protected void release(long cursor) {}
}
