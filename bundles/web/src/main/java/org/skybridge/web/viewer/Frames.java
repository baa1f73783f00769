package org.skybridge.web.viewer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.skybridge.internal.text.Json;

/**
 * WebSocket frames for one write, in a buffer that is used again. They are laid out here and not by Netty, so that a
 * sample costs no object.
 */
public final class Frames {
    private static final int FINAL = 0x80;
    private static final int TEXT = 1;
    private static final int BINARY = 2;
    private static final int PING = 9;
    private static final int LENGTH_16 = 126;
    private static final int LENGTH_64 = 127;
    private static final int LONGEST_HEADER = 10;

    private ByteBuffer bytes = ByteBuffer.allocate(16 << 10).order(ByteOrder.LITTLE_ENDIAN);

    /** Adds a text frame with the value as JSON. */
    public void json(Object value) {
        byte[] text = Json.of(value).getBytes(StandardCharsets.UTF_8);
        begin(TEXT, text.length).put(text);
    }

    /** Begins a binary frame. The caller puts exactly that many bytes into the little-endian buffer. */
    public ByteBuffer binary(int length) {
        return begin(BINARY, length);
    }

    void ping(long number) {
        begin(PING, Long.BYTES).putLong(number);
    }

    /** Adds whole frames of another buffer. */
    void copy(Frames from, int start, int end) {
        reserve(end - start);
        bytes.put(from.array(), start, end - start);
    }

    public int size() {
        return bytes.position();
    }

    byte[] array() {
        return bytes.array();
    }

    void clear() {
        bytes.clear();
    }

    private ByteBuffer begin(int opcode, int length) {
        reserve(LONGEST_HEADER + length);
        bytes.put((byte) (FINAL | opcode));
        if (length < LENGTH_16) {
            return bytes.put((byte) length);
        }
        return length <= 0xFFFF
                ? bytes.put((byte) LENGTH_16).putShort(Short.reverseBytes((short) length))
                : bytes.put((byte) LENGTH_64).putLong(Long.reverseBytes(length));
    }

    private void reserve(int more) {
        if (bytes.remaining() < more) {
            int needed = size() + more;
            bytes = ByteBuffer.allocate(needed + needed / 4)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(bytes.flip());
        }
    }
}
