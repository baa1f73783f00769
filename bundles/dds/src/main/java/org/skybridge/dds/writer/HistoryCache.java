package org.skybridge.dds.writer;

import org.skybridge.dds.wire.CacheChange;

/** What a writer can still send again. */
public interface HistoryCache {
    /** The number of the oldest change that is held; one past the newest if none is. */
    long first();

    /** The number of the newest change ever written, or 0. */
    long last();

    /** Where a late reader that asked for durability starts. */
    long firstRetained();

    /** The lowest number that is held, from this one on; one past the newest if none is. */
    long heldFrom(long sequence);

    /** A change that is held, borrowed until the next call. */
    CacheChange read(long sequence);

    /** No present reader needs anything below this number. */
    void acknowledgedBelow(long sequence);
}
