package org.skybridge.api.route;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Sample;

/** Where a link's samples enter the registry. On the loop. */
@ProviderType
public interface Inlet extends Handle {
    /** Forwards the sample along every route before it returns, or queues it, or counts it as dropped. */
    void publish(Sample sample);

    /** Whether a device reads these samples now, so that finding a lost one quickly is worth some traffic. */
    default boolean feedsDevice() {
        return false;
    }

    /**
     * The size that the type's definition gives every sample. It is 0 if that varies, if the type is unknown, or if a
     * hash is given and is not the definition's.
     */
    default int sampleBytes(String hash) {
        return 0;
    }

    /** Reports samples of this topic that the link knows of and cannot publish. */
    default void dropped(DropReason reason, long samples) {}
}
