package org.skybridge.dds;

/** What one of our readers keeps of a remote writer. It takes that writer's submessages; all arguments are borrowed. */
interface WriterMatch {
    /** Whether a submessage with this reader id concerns it. */
    boolean isFor(int readerEntity);

    void onData(Change change, long earliestNs);

    void onFragments(Change head, Fragments part, long earliestNs);

    void onHeartbeat(long first, long last, int count, boolean asks, long receivedNs);

    /** Gone are the numbers from {@code from} to just below the set's base, and those in the set. */
    void onGap(long from, NumberSet also);

    /** So many samples came before the writer's announcement, and were not kept. */
    void missedEarly(long samples);

    /** The writer is gone, so no gap will be filled. */
    void finish();

    /** Gives back memory that is idle, or that holds a best-effort sample whose other fragments are lost. */
    void relax(long nowNs);
}
