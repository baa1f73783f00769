package org.skybridge.xrce.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Writes little-endian classic CDR into a small buffer of its own, for all that is not a sample. */
public final class CdrWriter {
    private final ByteBuffer buffer;

    public CdrWriter(int capacity) {
        buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What has been written lies before its position. */
    public ByteBuffer buffer() {
        return buffer;
    }

    public int size() {
        return buffer.position();
    }

    public CdrWriter clear() {
        buffer.clear();
        return this;
    }

    public CdrWriter u8(int value) {
        buffer.put((byte) value);
        return this;
    }

    public CdrWriter present(boolean present) {
        return u8(present ? 1 : 0);
    }

    public CdrWriter u16(int value) {
        align(2);
        buffer.putShort((short) value);
        return this;
    }

    CdrWriter i32(int value) {
        align(4);
        buffer.putInt(value);
        return this;
    }

    /** See {@link CdrReader#octets2}. */
    public CdrWriter octets2(int value) {
        return u8(value >> 8).u8(value);
    }

    CdrWriter octets4(int value) {
        return octets2(value >> 16).octets2(value);
    }

    CdrWriter time(long nanos) {
        return i32((int) Math.floorDiv(nanos, Xrce.SECOND_NS)).i32((int) Math.floorMod(nanos, Xrce.SECOND_NS));
    }

    public CdrWriter string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        i32(bytes.length + 1);
        buffer.put(bytes);
        return u8(0);
    }

    public CdrWriter nested(CdrWriter inner) {
        i32(inner.size());
        buffer.put(inner.buffer.array(), 0, inner.size());
        return this;
    }

    private void align(int alignment) {
        while (size() % alignment != 0) {
            u8(0);
        }
    }
}
