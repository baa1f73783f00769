package org.skybridge.dds.remote;

import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Fragments;
import org.skybridge.dds.wire.NumberSet;

/** What one of our readers keeps of a remote writer. It takes that writer's submessages; all arguments are borrowed. */
public interface WriterMatch {
    /** Whether a submessage with this reader id concerns it. */
    boolean isFor(int readerEntity);

    void onData(CacheChange change, long earliestNs);

    void onFragments(CacheChange head, Fragments part, long earliestNs);

    void onHeartbeat(long first, long last, int count, boolean asks, long receivedNs);

    /** Gone are the numbers from {@code from} to just below the set's base, and those in the set. */
    void onGap(long from, NumberSet also);

    /** So many samples came before the writer's announcement, and were not kept. */
    void missedEarly(long samples);

    /** The writer is gone, so no gap will be filled. */
    void finish();

    /** Gives back memory that is idle, or that holds a best-effort sample whose other fragments are lost. */
    void releaseIdleMemory(long nowNs);
}
