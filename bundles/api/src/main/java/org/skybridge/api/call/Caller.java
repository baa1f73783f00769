package org.skybridge.api.call;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.topic.Sample;

/** Waits for one call. One of its methods runs, once, unless its {@link Requests} close first. On the loop. */
@ConsumerType
public interface Caller {
    /** The reply is borrowed. A link that cannot send it drops it, and counts the reason. */
    void onReply(Sample reply);

    /** No reply will come; the router has counted why. It may run before {@link Requests#call} returns. */
    default void onFailure() {}
}
