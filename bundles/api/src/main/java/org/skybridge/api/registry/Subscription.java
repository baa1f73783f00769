package org.skybridge.api.registry;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** One reader's cursor on a node. One thread at a time uses it; any thread may close it. */
@ProviderType
public interface Subscription extends Handle {
    /** Whether the topic is advertised, a sample is unread and the interval has passed. */
    boolean updated();

    /**
     * Copies the oldest unread sample that the ring still has; with none unread, the newest again.
     *
     * @return false before the first sample and while the topic is not advertised
     */
    boolean copy(Sample into);

    /** Copies only if {@link #updated}. */
    boolean update(Sample into);

    /** Copies the oldest unread sample, whatever the interval, and even if its publisher has closed since. */
    boolean take(Sample into);

    /** Waits until {@link #updated}; false on timeout or close. Never call it on the loop. */
    boolean poll(Duration timeout) throws InterruptedException;

    /** Holds updates to an average of one per interval; 0 lifts the limit. */
    void interval(long intervalNs);

    /**
     * Runs once for each sample, in place of any earlier callback, on a thread of this subscription's own. It may
     * block. Closing the subscription interrupts it.
     */
    void onPublish(Runnable callback);

    /**
     * As {@link #onPublish}, but on the publisher's thread, which is mostly the loop: it must never block. Null ends
     * it.
     */
    void onPublishInline(@Nullable Runnable callback);

    /** As {@link #onPublishInline(Runnable)}, but only when this many samples are unread and the interval has passed. */
    void onPublishInline(int unread, Runnable callback);

    /** Deepens the node's ring to at least this many samples. */
    void reserve(int depth);

    /** How many samples the node has been given. */
    long generation();

    /** The number of the next sample to read; it equals the generation when none is unread. */
    long cursor();

    /** Moves the cursor, no further than the oldest sample kept and the generation. It counts nothing as missed. */
    void seek(long cursor);

    /** How many samples were overwritten before this reader got to them. */
    long missed();
}
