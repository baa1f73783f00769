package org.skybridge.api.route;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;

/** A writer on a {@link Network}. It outlives its source by a while, and may be given to the next one. */
@ConsumerType
public interface Outlet extends Sink, Handle {
    /** Whether anyone on the network reads it. */
    boolean wanted();

    /** The source is lost: from now on, late readers get none of the samples written so far. */
    void withhold();

    /** The source is back and has not rebooted: undoes the last {@link #withhold}. No sample came in between. */
    void restore();
}
