package org.skybridge.api.route;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** A writer on a {@link Network}. It outlives its source by a while, and may be given to the next one. */
@ConsumerType
public interface Outlet extends Sink, Handle {
    /** Whether anyone on the network reads it. */
    boolean wanted();

    /**
     * As {@link #offer}, for a durable sample that was published before this outlet served its source. Volatile readers
     * may have had it from an earlier writer, so it is only for readers that ask for history.
     */
    default boolean offerHistory(Sample sample) {
        return offer(sample, Long.MAX_VALUE);
    }

    /** The source is lost: from now on, late readers get none of the samples written so far. */
    void withhold();

    /** The source is back and has not rebooted: undoes the last {@link #withhold}. No sample came in between. */
    void restore();
}
