package org.skybridge.api.registry;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** Writes one node. Closing unadvertises the node for all its publishers; its samples and generation stay. */
@ProviderType
public interface Publisher extends Handle {
    TopicId id();

    /**
     * Copies the sample into the ring, then runs the callbacks and wakes the pollers. Any thread.
     *
     * @return false if the size is wrong, the buffer budget is spent, or this publisher is closed
     */
    boolean publish(Sample sample);
}
