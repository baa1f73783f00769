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

    /** As {@link #soon}, from any thread. */
    void wake();
}
