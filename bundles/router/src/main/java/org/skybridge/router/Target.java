package org.skybridge.router;

import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** Where routes end: a device's reader, or an outlet on a network. */
interface Target extends Sink {
    Side side();

    Topic topic();

    /** As {@link #offer}, for a durable sample from before the route was opened. */
    boolean offerHistory(Sample sample);

    /** Whether it is a device, or a network that takes a command on to one. */
    boolean leadsToDevice();

    /** The link's name, and the device's where there is one. */
    String owner();

    /** Volatile samples received before this are not for it. */
    long sinceNs();

    /** Where a new route starts, if it is to carry on from an earlier one; else -1. */
    long resumeAt();

    boolean wanted();

    /** A route to it has closed at this cursor. */
    void release(long cursor);
}
