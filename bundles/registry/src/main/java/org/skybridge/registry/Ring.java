package org.skybridge.registry;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;

/**
 * The samples from {@link #first} up to the generation. It starts with no memory and doubles as it fills. Where it may
 * not grow, its oldest samples make room, and a reader that had not got to them counts them as missed.
 *
 * <p>One thread at a time writes, under the node's lock. The methods that say so are for any thread.
 */
final class Ring {
    /** The most payload that one topic holds, so that it cannot spend the whole budget. */
    static final int MAX_DATA_BYTES = 4 * Sample.MAX_BYTES;

    /** A ring of this size grows only for samples that someone still needs. */
    static final int HISTORY_BYTES = 4 << 10;

    /** How many samples pass between two checks for memory to give back. */
    static final int SHRINK_PERIOD = 1024;

    private static final int NO_ROOM = -1;
    private static final VarHandle FIRST;

    static {
        try {
            FIRST = MethodHandles.lookup().findVarHandle(Ring.class, "first", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Buffers buffers;
    private final LongPredicate needed;
    private final Consumer<@Nullable Slots> onMove;
    private @Nullable Slots slots;
    private volatile long generation;
    private long first;
    private int depth = 1;
    private int head;
    private int heldBytes;
    private int peakBytes;

    /**
     * @param needed says whether the sample with a number is worth more memory
     * @param onMove hands new slots to the readers, before any sample is written to them
     */
    Ring(Buffers buffers, LongPredicate needed, Consumer<@Nullable Slots> onMove) {
        this.buffers = buffers;
        this.needed = needed;
        this.onMove = onMove;
    }

    /** Any thread. */
    long generation() {
        return generation;
    }

    /** The number of the oldest sample kept. Any thread. */
    long first() {
        return (long) FIRST.getAcquire(this);
    }

    /** Takes over the samples of an earlier registry. */
    void adopt(@Nullable Slots earlier, long first, long generation) {
        FIRST.setRelease(this, earlier == null ? generation : first);
        this.generation = generation;
        for (long number = first; earlier != null && number < generation; number++) {
            int size = Slots.footprint(earlier.length(number));
            heldBytes += size;
            head = earlier.offset(number) + size;
        }
        peakBytes = heldBytes;
        slots = earlier;
        onMove.accept(earlier);
    }

    void depth(int samples) {
        depth = powerOfTwo(samples);
        Slots current = slots;
        if (current != null) {
            while (generation - first > depth) {
                evict(current);
            }
            if (current.entries() > maxEntries()) {
                move(maxEntries(), Math.min(current.data.capacity(), 2 * heldBytes));
            }
        }
    }

    /** False if the budget has no room for the sample, even alone. */
    boolean write(Sample sample, long receivedNs) {
        long number = generation;
        int size = Slots.footprint(sample.length());
        Slots target = slots;
        int offset = NO_ROOM;
        if (target != null) {
            if (number - first >= maxEntries()) {
                evict(target);
            }
            offset = place(target, size);
        }
        if (target == null || offset == NO_ROOM) {
            target = makeRoom(size);
            if (target == null) {
                return false;
            }
            offset = place(target, size);
        }
        target.write(number, offset, sample, receivedNs);
        head = offset + size;
        heldBytes += size;
        peakBytes = Math.max(peakBytes, heldBytes);
        generation = number + 1;
        if (number - first >= depth) {
            evict(target);
        }
        if ((number & (SHRINK_PERIOD - 1)) == 0) {
            shrink(target);
        }
        return true;
    }

    /** Drops the samples and gives back the memory. The generation stays. */
    void forget() {
        FIRST.setRelease(this, generation);
        heldBytes = 0;
        replace(null);
    }

    /** A ring of depth 1 has a second entry, so that its sample stays readable while the next is written. */
    private int maxEntries() {
        return Math.max(2, depth);
    }

    private int place(Slots in, int size) {
        long count = generation - first;
        int capacity = in.data.capacity();
        if (count == 0) {
            return size <= capacity ? 0 : NO_ROOM;
        }
        if (count == in.entries()) {
            return NO_ROOM;
        }
        int tail = in.offset(first);
        if (head <= tail) {
            return tail - head >= size ? head : NO_ROOM;
        }
        if (capacity - head >= size) {
            return head;
        }
        return tail >= size ? 0 : NO_ROOM;
    }

    private @Nullable Slots makeRoom(int size) {
        Slots current = slots;
        if (current == null) {
            return move(2, size);
        }
        int capacity = current.data.capacity();
        if (capacity + current.index.capacity() >= HISTORY_BYTES) {
            while (place(current, size) == NO_ROOM && generation - first > 1 && !needed.test(first)) {
                evict(current);
            }
        }
        if (place(current, size) != NO_ROOM) {
            return current;
        }
        boolean indexFull = generation - first == current.entries();
        int wanted = indexFull && heldBytes + size <= capacity ? capacity : Math.max(heldBytes + size, 2 * capacity);
        wanted = Math.min(wanted, MAX_DATA_BYTES);
        Slots grown = null;
        if ((indexFull || wanted > capacity) && heldBytes + size <= wanted) {
            grown = move(indexFull ? 2 * current.entries() : current.entries(), wanted);
        }
        return grown != null ? grown : displace(current, size);
    }

    /** Makes room without keeping all samples. */
    private @Nullable Slots displace(Slots current, int size) {
        if (size <= current.data.capacity()) {
            while (place(current, size) == NO_ROOM) {
                evict(current);
            }
            return current;
        }
        Slots alone = Slots.take(buffers, 2, size);
        if (alone != null) {
            forget();
            replace(alone);
        }
        return alone;
    }

    private void evict(Slots from) {
        long number = first;
        heldBytes -= Slots.footprint(from.length(number));
        FIRST.setRelease(this, number + 1);
        from.clear(number);
    }

    private void shrink(Slots current) {
        if (current.data.capacity() > HISTORY_BYTES && current.data.capacity() / 8 > peakBytes) {
            move(current.entries(), 2 * peakBytes);
        }
        peakBytes = heldBytes;
    }

    /** Packs the samples into new slots; with the budget spent, it changes nothing and returns null. */
    private @Nullable Slots move(int entries, int dataBytes) {
        Slots target = Slots.take(buffers, entries, dataBytes);
        if (target == null) {
            return null;
        }
        Slots source = slots;
        head = 0;
        for (long number = first; source != null && number < generation; number++) {
            source.copyTo(target, number, head);
            head += Slots.footprint(source.length(number));
        }
        replace(target);
        return target;
    }

    private void replace(@Nullable Slots next) {
        if (slots != null) {
            slots.release(buffers);
        }
        slots = next;
        onMove.accept(next);
    }

    private static int powerOfTwo(int atLeast) {
        return Integer.highestOneBit(2 * Math.max(1, Math.min(atLeast, Qos.MAX_DEPTH)) - 1);
    }
}
