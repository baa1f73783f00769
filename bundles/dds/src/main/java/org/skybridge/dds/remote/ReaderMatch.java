package org.skybridge.dds.remote;

import org.skybridge.dds.wire.NumberSet;

/** What one of our writers keeps of a remote reader. It takes that reader's submessages; all arguments are borrowed. */
public interface ReaderMatch {
    int writerEntity();

    void onAckNack(NumberSet missing, int count, boolean asks);

    void onNackFrag(long sequence, NumberSet missing, int count);

    /** Tells a reliable reader what the writer holds. With {@code asks}, the reader must answer. */
    void heartbeat(boolean asks);
}
