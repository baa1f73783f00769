package org.skybridge.xrce;

import java.nio.ByteBuffer;

/**
 * Every sequence number of a session, in one buffer that holds nothing else. Each of the 256 streams has four
 * little-endian u16, all 0 in a new session.
 *
 * <pre>
 * next expected | one past the last announced | first unacknowledged | next to send
 * </pre>
 */
final class StreamCounters {
    static final int EXPECTED = 0;
    static final int ANNOUNCED = 2;
    static final int UNACKNOWLEDGED = 4;
    static final int NEXT = 6;

    private static final int BYTES_PER_STREAM = 8;
    static final int BYTES = 256 * BYTES_PER_STREAM;

    private final ByteBuffer buffer;

    StreamCounters(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    int get(int stream, int counter) {
        return buffer.getShort(stream * BYTES_PER_STREAM + counter) & 0xFFFF;
    }

    void set(int stream, int counter, int sequence) {
        buffer.putShort(stream * BYTES_PER_STREAM + counter, (short) sequence);
    }

    /** See {@link Xrce#ahead}. */
    int ahead(int sequence, int stream, int counter) {
        return Xrce.ahead(sequence, get(stream, counter));
    }

    void reset() {
        for (int at = 0; at < BYTES; at += Long.BYTES) {
            buffer.putLong(at, 0);
        }
    }
}
