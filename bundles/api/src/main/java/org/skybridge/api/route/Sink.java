package org.skybridge.api.route;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.topic.Sample;

/** Where a route ends. On the loop. */
@ConsumerType
public interface Sink {
    /**
     * Takes a sample, or drops it and counts the reason.
     *
     * @param expiresNs from then on its content must not be sent, nor sent again; {@link Long#MAX_VALUE} for never
     * @return false if there is no room now: the route keeps the sample queued until {@link Exchange#resume}
     */
    boolean offer(Sample sample, long expiresNs);

    /**
     * For a sink that may take a sample and then fail to deliver it: when it last learnt that one had arrived. All
     * waiting since then counts as age, even for a reliable reader.
     */
    default long deliveredNs() {
        return Long.MAX_VALUE;
    }
}
