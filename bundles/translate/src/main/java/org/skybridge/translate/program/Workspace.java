package org.skybridge.translate.program;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.BaseType;

/**
 * The sample that a program reads, and the one that it writes in the same byte order. Positions count from the start
 * of the body, as CDR's alignment does. A method that returns false has set {@link #refusal}.
 */
final class Workspace {
    static final String MALFORMED = "it does not fit the sender's layout";

    String refusal = "";

    /** Where a {@link Scan} stands. */
    int position;

    int length;
    int written;
    ByteBuffer out = ByteBuffer.allocate(0);

    private ByteBuffer in = out;
    private int start;
    private boolean swapsIn;

    /** A sample's bytes stay the caller's, so the program lets go of them when it is done. */
    private final ByteBuffer nothing = out;

    void begin(Sample sample) {
        ByteOrder order = sample.encoding() == Sample.Encoding.CDR_BE ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        in = sample.buffer();
        start = sample.offset();
        length = sample.length();
        swapsIn = in.order() != order;
        out.order(order);
        position = 0;
        written = 0;
    }

    void end() {
        in = nothing;
    }

    boolean refuse(String reason) {
        refusal = reason;
        return false;
    }

    /** Steps over aligned items, and returns where they start; or -1. */
    int skip(int bytes, long count) {
        int first = count == 0 ? position : align(position, bytes);
        if (first + bytes * count > length) {
            refusal = MALFORMED;
            return -1;
        }
        position = (int) (first + bytes * count);
        return first;
    }

    /** Steps over the count of a sequence or a string, and returns it; or -1. No item is smaller than a byte. */
    int count() {
        int at = skip(Integer.BYTES, 1);
        long count = at < 0 ? -1 : read(BaseType.UINT32, at);
        if (count < 0 || count > length - position) {
            refusal = MALFORMED;
            return -1;
        }
        return (int) count;
    }

    /** A whole number, 0 or 1 for a flag, or the bits of a real number as a {@code double}. */
    long read(BaseType base, int at) {
        int index = start + at;
        long bits = switch (base.bytes) {
            case 1 -> in.get(index);
            case 2 -> swapsIn ? Short.reverseBytes(in.getShort(index)) : in.getShort(index);
            case 4 -> swapsIn ? Integer.reverseBytes(in.getInt(index)) : in.getInt(index);
            default -> swapsIn ? Long.reverseBytes(in.getLong(index)) : in.getLong(index);
        };
        return Numbers.widen(base, bits);
    }

    /** Copies bytes as they are, to a place with this alignment. */
    boolean copy(int at, int alignment, int bytes) {
        if (!reserve(alignment, bytes)) {
            return false;
        }
        out.put(written, in, start + at, bytes);
        written += bytes;
        return true;
    }

    boolean write(int bytes, long bits) {
        if (!reserve(bytes, bytes)) {
            return false;
        }
        switch (bytes) {
            case 1 -> out.put(written, (byte) bits);
            case 2 -> out.putShort(written, (short) bits);
            case 4 -> out.putInt(written, (int) bits);
            default -> out.putLong(written, bits);
        }
        written += bytes;
        return true;
    }

    private boolean reserve(int alignment, int bytes) {
        int first = align(written, alignment);
        if (first + bytes > out.capacity()) {
            if (first + bytes > Sample.MAX_BYTES) {
                return refuse("it would be larger than 8 MiB");
            }
            int capacity = Math.min(Math.max(first + bytes, 2 * out.capacity()), Sample.MAX_BYTES);
            out = ByteBuffer.allocate(capacity).order(out.order()).put(0, out, 0, written);
        }
        while (written < first) {
            out.put(written++, (byte) 0);
        }
        return true;
    }

    private static int align(int position, int bytes) {
        return (position + bytes - 1) & -bytes;
    }
}
