package org.skybridge.api.loop;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;

/** Reusable work on the loop. Scheduling it allocates nothing. */
@ProviderType
public interface Task extends Handle {
    /** Runs once when the clock reaches the deadline, in place of any earlier choice. */
    void at(long deadlineNs);

    /** As {@link #at}, unless it is due sooner already. */
    void by(long deadlineNs);

    /** Withdraws the deadline. */
    void cancel();

    /** Runs once at the end of this turn, after all ready input. It leaves the deadline as it is. */
    void soon();

    /** As {@link #soon}, from any thread. Tasks run in the order in which they were woken. */
    void wake();

    /**
     * Runs once after all other work, in this turn or a later one. Background tasks take turns within a fraction of a
     * millisecond, and then the loop looks for input again. So a long job that is cut into short steps, each of which
     * asks for the next, holds up no sample.
     */
    void inBackground();
}
