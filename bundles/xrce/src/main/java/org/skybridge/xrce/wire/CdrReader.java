package org.skybridge.xrce.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.skybridge.api.topic.Sample;

/**
 * Reads classic CDR in place from a little-endian buffer. Past the end it gives zeros and remembers the fault, so a
 * caller reads all its fields and asks {@link #ok} once.
 */
public final class CdrReader {
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int origin;
    private int at;
    private int end;
    private boolean littleEndian;
    private boolean ok;

    /** Alignment counts from {@code start}. */
    public CdrReader wrap(ByteBuffer buffer, int start, int end, boolean littleEndian) {
        this.buffer = buffer;
        this.origin = start;
        this.at = start;
        this.end = end;
        this.littleEndian = littleEndian;
        this.ok = true;
        return this;
    }

    public boolean ok() {
        return ok;
    }

    public Sample.Encoding encoding() {
        return littleEndian ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public int position() {
        return at;
    }

    public int remaining() {
        return end - at;
    }

    public int u8() {
        return advance(1, 1) ? buffer.get(at - 1) & 0xFF : 0;
    }

    /** The byte before an optional field. */
    public boolean present() {
        return u8() != 0;
    }

    public int u16() {
        if (!advance(2, 2)) {
            return 0;
        }
        short value = buffer.getShort(at - 2);
        return (littleEndian ? value : Short.reverseBytes(value)) & 0xFFFF;
    }

    int i32() {
        if (!advance(4, 4)) {
            return 0;
        }
        int value = buffer.getInt(at - 4);
        return littleEndian ? value : Integer.reverseBytes(value);
    }

    /** Two bytes, high one first and not aligned, as object ids and bitmaps are. */
    public int octets2() {
        return advance(1, 2) ? Short.reverseBytes(buffer.getShort(at - 2)) & 0xFFFF : 0;
    }

    /** Four bytes, high one first and not aligned, as requests and keys are. */
    public int octets4() {
        return advance(1, 4) ? Integer.reverseBytes(buffer.getInt(at - 4)) : 0;
    }

    public long timeNs() {
        return i32() * Xrce.SECOND_NS + Integer.toUnsignedLong(i32());
    }

    public String string() {
        int length = i32();
        if (!advance(1, length) || length == 0) {
            return "";
        }
        byte[] text = new byte[buffer.get(at - 1) == 0 ? length - 1 : length];
        buffer.get(at - length, text);
        return new String(text, StandardCharsets.UTF_8);
    }

    public String optionalString() {
        return present() ? string() : "";
    }

    /** A sequence of bytes, as a reader of its own. */
    public CdrReader nested() {
        int length = i32();
        int start = at;
        advance(1, length);
        return new CdrReader().wrap(buffer, start, at, littleEndian);
    }

    private boolean advance(int alignment, int bytes) {
        int start = at + ((origin - at) & (alignment - 1));
        ok = ok && bytes >= 0 && bytes <= end - start;
        if (ok) {
            at = start + bytes;
        }
        return ok;
    }
}
