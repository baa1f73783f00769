package org.skybridge.translate.program;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.BaseType;

/**
 * The sample that a program reads, and the one that it writes in the same byte order. Positions count from the start
 * of the body, as CDR's alignment does. A method that returns false has set {@link #refusal}.
 */
final class Workspace {
    static final String MALFORMED = "it does not fit the sender's layout";

    private static final byte[] NOTHING = {};

    String refusal = "";

    /** Where a {@link Scan} stands. */
    int position;

    int length;
    int written;

    /** Plain arrays, since the first compiler makes a buffer's accessors several times dearer. */
    private byte[] in = NOTHING;

    private byte[] out = NOTHING;
    private ByteBuffer outView = ByteBuffer.wrap(out);

    /** Holds a sample whose own buffer has no array. */
    private byte[] copied = NOTHING;

    private int start;
    private boolean bigEndian;

    void begin(Sample sample) {
        ByteBuffer buffer = sample.buffer();
        length = sample.length();
        if (buffer.hasArray()) {
            in = buffer.array();
            start = buffer.arrayOffset() + sample.offset();
        } else {
            copied = copied.length < length ? new byte[length] : copied;
            buffer.get(sample.offset(), copied, 0, length);
            in = copied;
            start = 0;
        }
        bigEndian = sample.encoding() == Sample.Encoding.CDR_BE;
        position = 0;
        written = 0;
    }

    /** Lets go of the caller's bytes, and returns the buffer that has the output. */
    ByteBuffer end() {
        in = NOTHING;
        return outView;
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
        int last = base.bytes - 1;
        long bits = in[start + at + (bigEndian ? 0 : last)];
        for (int i = 1; i <= last; i++) {
            bits = (bits << Byte.SIZE) | (in[start + at + (bigEndian ? i : last - i)] & 0xff);
        }
        return Numbers.widen(base, bits);
    }

    /** Copies bytes as they are, to a place with this alignment. */
    boolean copy(int at, int alignment, int bytes) {
        if (!reserve(alignment, bytes)) {
            return false;
        }
        System.arraycopy(in, start + at, out, written, bytes);
        written += bytes;
        return true;
    }

    boolean write(int bytes, long bits) {
        if (!reserve(bytes, bytes)) {
            return false;
        }
        for (int i = 0; i < bytes; i++) {
            out[written + (bigEndian ? bytes - 1 - i : i)] = (byte) (bits >>> (Byte.SIZE * i));
        }
        written += bytes;
        return true;
    }

    private boolean reserve(int alignment, int bytes) {
        int first = align(written, alignment);
        if (first + bytes > out.length && !grow(first + bytes)) {
            return false;
        }
        while (written < first) {
            out[written++] = 0;
        }
        return true;
    }

    private boolean grow(int bytes) {
        if (bytes > Sample.MAX_BYTES) {
            return refuse("it would be larger than 8 MiB");
        }
        out = Arrays.copyOf(out, Math.min(Math.max(bytes, 2 * out.length), Sample.MAX_BYTES));
        outView = ByteBuffer.wrap(out).order(ByteOrder.LITTLE_ENDIAN);
        return true;
    }

    private static int align(int position, int bytes) {
        return (position + bytes - 1) & -bytes;
    }
}
