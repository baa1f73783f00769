package org.skybridge.dds.reader;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Fragments;
import org.skybridge.dds.wire.NumberSet;

/** A change that cannot be delivered yet: it lies behind a gap, or lacks fragments. Reused. */
final class PendingChange {
    final CacheChange change = new CacheChange();
    /** When its first part arrived. */
    long receivedNs;
    /** It was known to be missing before it came. */
    boolean repaired;
    /** The writer will never send it. */
    boolean gone;

    @Nullable
    ByteBuffer storage;

    private final BitSet arrived = new BitSet(0);
    private int sampleBytes;
    private int fragmentBytes;
    private int fragments;
    private int fragmentsMissing;

    boolean isWhole() {
        return gone || fragmentsMissing == 0;
    }

    /** Copies a whole change into storage that is large enough. */
    void fill(CacheChange whole) {
        ByteBuffer body = Objects.requireNonNull(storage).put(0, whole.buffer, whole.offset, whole.length);
        change.resetFrom(whole).body(whole.scheme, body, 0, whole.length);
        fragmentsMissing = 0;
    }

    /** Prepares storage that is large enough for a change's fragments. */
    void expect(CacheChange head, Fragments part) {
        change.resetFrom(head);
        sampleBytes = part.sampleBytes;
        fragmentBytes = part.fragmentBytes;
        fragments = (sampleBytes + fragmentBytes - 1) / fragmentBytes;
        fragmentsMissing = fragments;
        arrived.clear();
    }

    /** False if they are not cut like the earlier ones. */
    boolean add(CacheChange head, Fragments part) {
        if (part.sampleBytes != sampleBytes || part.fragmentBytes != fragmentBytes) {
            return false;
        }
        ByteBuffer payload = Objects.requireNonNull(storage);
        payload.put(part.first * fragmentBytes, part.buffer, part.offset, part.length);
        for (int i = part.first; i < part.first + part.count; i++) {
            fragmentsMissing -= arrived.get(i) ? 0 : 1;
            arrived.set(i);
        }
        if (part.first == 0) {
            // Only the first fragment is sure to have the time and the inline QoS.
            change.resetFrom(head);
        }
        if (fragmentsMissing == 0) {
            change.payload(payload, 0, sampleBytes);
        }
        return true;
    }

    /** The first fragments that are missing, numbered from 1. */
    NumberSet missingFragments(NumberSet set) {
        int first = arrived.nextClearBit(0);
        set.reset(first + 1L);
        for (int i = first; i < Math.min(fragments, first + NumberSet.MAX_BITS); i = arrived.nextClearBit(i + 1)) {
            set.add(i + 1L);
        }
        return set;
    }
}
