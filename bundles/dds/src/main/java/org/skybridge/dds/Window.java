package org.skybridge.dds;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;

/** The changes of one writer that are held back, in order, with memory from its participant's allowance. */
final class Window implements Handle {
    /** How far ahead of the next change to deliver one may be held. */
    static final int SPAN = 4096;

    /** Charged even for an empty change, to stand for its bookkeeping. */
    private static final int MIN_BYTES = 256;

    private final Buffers buffers;
    private final List<Held> held = new ArrayList<>(0);
    /** Kept, with its storage, so that a stream of fragmented samples allocates nothing. */
    private @Nullable Held spare;

    private boolean spareUsed;

    Window(Buffers buffers) {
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
    Held first() {
        return held.isEmpty() ? null : held.get(0);
    }

    @Nullable
    Held find(long sequence) {
        int index = indexFrom(sequence);
        return index < held.size() && held.get(index).change.sequence == sequence ? held.get(index) : null;
    }

    /** Makes a place for a number that has none; null if there is no memory. The caller fills it. */
    @Nullable
    Held open(long sequence, int bytes) {
        Held place = spare == null ? new Held() : spare;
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
        place.change.reset(sequence, Change.NO_TIME);
        held.add(indexFrom(sequence), place);
        return place;
    }

    /** Notes that a change will never come, unless it has. With no memory for the note, it is asked for again. */
    void markGone(long sequence) {
        Held place = find(sequence);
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
    Held takeFirst() {
        return held.remove(0);
    }

    void recycle(Held place) {
        if (spare == null) {
            spare = place;
        } else {
            release(place);
        }
    }

    /** Gives back the spare storage if it has not been needed since the last call. */
    void relax() {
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

    private void release(Held place) {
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
        relax();
    }
}
