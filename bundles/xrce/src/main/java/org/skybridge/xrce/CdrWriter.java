package org.skybridge.xrce;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Writes little-endian classic CDR into a small buffer of its own, for all that is not a sample. */
final class CdrWriter {
    private final ByteBuffer buffer;

    CdrWriter(int capacity) {
        buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What has been written lies before its position. */
    ByteBuffer buffer() {
        return buffer;
    }

    int size() {
        return buffer.position();
    }

    CdrWriter clear() {
        buffer.clear();
        return this;
    }

    CdrWriter u8(int value) {
        buffer.put((byte) value);
        return this;
    }

    CdrWriter present(boolean present) {
        return u8(present ? 1 : 0);
    }

    CdrWriter u16(int value) {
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
    CdrWriter octets2(int value) {
        return u8(value >> 8).u8(value);
    }

    CdrWriter octets4(int value) {
        return octets2(value >> 16).octets2(value);
    }

    CdrWriter time(long nanos) {
        return i32((int) Math.floorDiv(nanos, Xrce.SECOND_NS)).i32((int) Math.floorMod(nanos, Xrce.SECOND_NS));
    }

    CdrWriter string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        i32(bytes.length + 1);
        buffer.put(bytes);
        return u8(0);
    }

    CdrWriter nested(CdrWriter inner) {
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
