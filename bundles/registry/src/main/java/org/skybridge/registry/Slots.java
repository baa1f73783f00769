package org.skybridge.registry;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;

/**
 * A ring's memory, and the sequence lock that lets readers copy from it while it is written.
 *
 * <pre>
 * index, one entry for each sample:   0 stamp   8 offset   12 length, encoding   16 origin   24 sequence   32 time
 * data:                               the payloads, end to end, each in one piece
 * </pre>
 *
 * <p>The stamp is the sample's number plus one, or 0. The writer clears it before it reuses the entry or the bytes, and
 * a reader checks it after copying. A ring that grows moves to new slots and never writes the old ones again.
 */
final class Slots {
    static final int ENTRY_BYTES = 40;

    private static final int OFFSET = 8;
    private static final int SHAPE = 12;
    private static final int ORIGIN = 16;
    private static final int SEQUENCE = 24;
    private static final int RECEIVED = 32;
    private static final int ENCODING_BITS = 2;
    private static final Sample.Encoding[] ENCODINGS = Sample.Encoding.values();

    final ByteBuffer index;
    final ByteBuffer data;
    private final int mask;

    Slots(ByteBuffer index, ByteBuffer data) {
        this.index = index;
        this.data = data;
        this.mask = index.capacity() / ENTRY_BYTES - 1;
    }

    /** Null if the budget is spent. {@code entries} is a power of two. */
    static @Nullable Slots take(Buffers buffers, int entries, int dataBytes) {
        ByteBuffer index = buffers.take(entries * ENTRY_BYTES);
        if (index == null) {
            return null;
        }
        ByteBuffer data = buffers.take(dataBytes);
        if (data == null) {
            buffers.release(index);
            return null;
        }
        return new Slots(index, data);
    }

    /** The data bytes that a payload occupies: aligned, and never 0, so that a full ring differs from an empty one. */
    static int footprint(int length) {
        return Math.max(8, (length + 7) & ~7);
    }

    void release(Buffers buffers) {
        buffers.release(index);
        buffers.release(data);
    }

    int entries() {
        return mask + 1;
    }

    int offset(long number) {
        return index.getInt(entry(number) + OFFSET);
    }

    int length(long number) {
        return index.getInt(entry(number) + SHAPE) >>> ENCODING_BITS;
    }

    void clear(long number) {
        index.putLong(entry(number), 0);
    }

    /** Readers learn of the sample only from the generation, which the caller advances afterwards. */
    @SuppressWarnings("EnumOrdinal") // The API outlives every ring, so its constants keep their order.
    void write(long number, int offset, Sample sample, long receivedNs) {
        // Whoever sees one of these bytes also sees that the stamps of their former owners are cleared.
        VarHandle.storeStoreFence();
        int entry = entry(number);
        index.putLong(entry, number + 1);
        index.putInt(entry + OFFSET, offset);
        index.putInt(
                entry + SHAPE,
                (sample.length() << ENCODING_BITS) | sample.encoding().ordinal());
        index.putLong(entry + ORIGIN, sample.origin());
        index.putLong(entry + SEQUENCE, sample.sequence());
        index.putLong(entry + RECEIVED, receivedNs);
        data.put(offset, sample.buffer(), sample.offset(), sample.length());
    }

    void copyTo(Slots target, long number, int offset) {
        target.index.put(target.entry(number), index, entry(number), ENTRY_BYTES);
        target.index.putInt(target.entry(number) + OFFSET, offset);
        target.data.put(offset, data, offset(number), length(number));
    }

    /** Any thread, for a number below a generation that it has seen. False if the sample is gone. */
    boolean read(long number, Sample into) {
        int entry = entry(number);
        int offset = index.getInt(entry + OFFSET);
        int shape = index.getInt(entry + SHAPE);
        int length = shape >>> ENCODING_BITS;
        // Offset and length may stem from two samples; the second look at the stamp tells.
        if (index.getLong(entry) != number + 1 || length > data.capacity() - offset) {
            return false;
        }
        long origin = index.getLong(entry + ORIGIN);
        long sequence = index.getLong(entry + SEQUENCE);
        long receivedNs = index.getLong(entry + RECEIVED);
        into.copy(data, offset, length);
        VarHandle.loadLoadFence();
        if (index.getLong(entry) != number + 1) {
            return false;
        }
        into.stamp(ENCODINGS[shape & ((1 << ENCODING_BITS) - 1)], origin, sequence, receivedNs);
        return true;
    }

    private int entry(long number) {
        return ((int) number & mask) * ENTRY_BYTES;
    }
}
