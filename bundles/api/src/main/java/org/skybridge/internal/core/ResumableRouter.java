package org.skybridge.internal.core;

import org.osgi.annotation.versioning.ProviderType;

/** A router that can hand its work over to the one that replaces it. On the loop. */
@ProviderType
public interface ResumableRouter extends Router {
    /**
     * Closes this router and all its attachments, and returns the samples and calls that were on their way. It closes
     * its endpoints on networks too; a caller that wants those to stay must keep them open itself.
     */
    RouterState suspend();

    /**
     * Carries on from a suspended router. Call it before anything is attached.
     *
     * @param declareAgain attaches the links, applies the plan, and repeats every declaration that still stands
     */
    void resume(RouterState state, Runnable declareAgain);
}
