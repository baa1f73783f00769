package org.skybridge.dds.reader;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;

/** The changes of one writer that are held back, in order, with memory from its participant's allowance. */
final class ReorderBuffer implements Handle {
    /** How far ahead of the next change to deliver one may be held. */
    static final int SPAN = 4096;

    /** Charged even for an empty change, to stand for its bookkeeping. */
    private static final int MIN_BYTES = 256;

    private final Buffers buffers;
    private final List<PendingChange> held = new ArrayList<>(0);
    /** Kept, with its storage, so that a stream of fragmented samples allocates nothing. */
    private @Nullable PendingChange spare;

    private boolean spareUsed;

    ReorderBuffer(Buffers buffers) {
        this.buffers = buffers;
    }

    /** How many it holds, whole or in part, beside its notes of those that will never come. */
    long changes() {
        return held.stream().filter(place -> !place.gone).count();
    }

    int size() {
        return held.size();
    }

    @Nullable
    PendingChange first() {
        return held.isEmpty() ? null : held.get(0);
    }

    @Nullable
    PendingChange find(long sequence) {
        int index = indexFrom(sequence);
        return index < held.size() && held.get(index).change.sequence == sequence ? held.get(index) : null;
    }

    /** Makes a place for a number that has none; null if there is no memory. The caller fills it. */
    @Nullable
    PendingChange open(long sequence, int bytes) {
        PendingChange place = spare == null ? new PendingChange() : spare;
        spare = null;
        spareUsed = true;
        if (place.storage == null || place.storage.capacity() < bytes) {
            release(place);
            // Rounded up, so that samples whose size varies a little fit the same storage.
            place.storage = buffers.take(Math.max(MIN_BYTES, bytes + Math.min(bytes / 8, 64 << 10)));
            if (place.storage == null) {
                return null;
            }
        }
        place.gone = false;
        place.change.reset(sequence, CacheChange.NO_TIME);
        held.add(indexFrom(sequence), place);
        return place;
    }

    /** Notes that a change will never come, unless it has. With no memory for the note, it is asked for again. */
    void markGone(long sequence) {
        PendingChange place = find(sequence);
        boolean arrived = place != null && place.isWhole();
        place = place == null ? open(sequence, 0) : place;
        if (place != null && !arrived) {
            place.gone = true;
        }
    }

    /** Gives up the newest change to free its memory. False if none is held. */
    boolean evictNewest() {
        if (held.isEmpty()) {
            return false;
        }
        release(held.remove(held.size() - 1));
        return true;
    }

    /** The caller gives it back with {@link #recycle}. */
    PendingChange takeFirst() {
        return held.remove(0);
    }

    void recycle(PendingChange place) {
        if (spare == null) {
            spare = place;
        } else {
            release(place);
        }
    }

    /** Gives back the spare storage if it has not been needed since the last call. */
    void releaseIdleMemory() {
        if (spare != null && !spareUsed) {
            release(spare);
            spare = null;
        }
        spareUsed = false;
    }

    private int indexFrom(long sequence) {
        int low = 0;
        for (int high = held.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (held.get(middle).change.sequence < sequence) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void release(PendingChange place) {
        if (place.storage != null) {
            buffers.release(place.storage);
            place.storage = null;
        }
    }

    @Override
    public void close() {
        held.forEach(this::release);
        held.clear();
        spareUsed = false;
        releaseIdleMemory();
    }

    /** Saves the whole changes, and gives up all. A change that lacks fragments is asked for again. */
    void handOver(Snapshot to, Object subject) {
        for (PendingChange place : held) {
            if (place.isWhole() && !place.gone) {
                to.add("pending", subject, place.change, place.receivedNs, place.repaired);
            }
        }
        close();
    }

    void restore(Snapshot from, Object subject) {
        from.takeAll("pending", subject, row -> {
            CacheChange change = row.nextChange();
            PendingChange place = open(change.sequence, change.length);
            if (place != null) {
                place.fill(change);
                place.receivedNs = row.nextLong();
                place.repaired = row.nextBoolean();
            }
        });
    }
}
