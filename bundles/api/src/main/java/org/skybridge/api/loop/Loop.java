package org.skybridge.api.loop;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.Supplier;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;

/**
 * The cooperative loop. Links, protocols and routes live on the thread that calls {@link #yield}; methods are for that
 * thread unless they say otherwise. Work that throws or overruns is named and counted, and the loop goes on.
 */
@ProviderType
public interface Loop {
    /**
     * One turn: sleeps until there is work or the timeout ends, then runs ready I/O, due tasks, posted work and
     * background tasks, each kind within a budget.
     *
     * @return how many pieces of work ran
     */
    @SuppressWarnings("NamedLikeContextualKeyword") // The name that zenoh-pico's users know.
    int yield(long timeoutNs);

    /** Monotonic and positive, as read before the running piece of work began. */
    long nowNs();

    /** The same clock, read afresh. Any thread. */
    long clockNs();

    /** Nanoseconds since 1970 at a reading of the monotonic clock. Any thread. */
    long wallNs(long monotonicNs);

    /** Makes {@link #wallNs} take up a step of the wall clock now, and not within a second. Any thread. */
    void followWallClock();

    /**
     * When the input that is ready in this turn arrived, if its channel was emptied in the turn before. After a stall
     * or a hold it is the last time that the loop looked, so that what lay in a socket buffer shows its age.
     */
    long arrivalNs();

    /** How often the loop has looked at its channels. */
    long polls();

    /** Any thread. */
    boolean inLoop();

    /** Makes a task, not yet scheduled. Any thread. */
    Task task(String name, Runnable work);

    /** Makes the channel non-blocking and watches it for input. Closing the watch leaves the channel open. */
    Watch watch(String name, SelectableChannel channel, Watch.Handler handler) throws IOException;

    /**
     * Leaves all input in the kernel's buffers until the handle is closed, or for a time at most. This bridges the
     * moment between a provider and its replacement. Posted work and all but background tasks go on.
     */
    Handle holdInput(long longestNs);

    /** Runs work in a coming turn. Any thread. Refused when 10,000 pieces are waiting. */
    void post(String name, Runnable work);

    /**
     * Runs work on the loop, at once if called there, and returns its result or rethrows its fault. Any thread; hold
     * no lock that the loop takes. Refused, without running the work, if the loop does not get to it in 10 s.
     */
    <T> T call(String name, Supplier<T> work);

    /** As {@link #call}, with no result. */
    default void run(String name, Runnable work) {
        call(name, () -> {
            work.run();
            return true;
        });
    }

    /** Any thread. */
    LoopInfo info();
}
