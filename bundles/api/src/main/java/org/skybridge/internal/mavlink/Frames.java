package org.skybridge.internal.mavlink;

import java.nio.ByteBuffer;

/**
 * Reads a MAVLink frame where it lies, given the index of its start byte. Numbers are little-endian.
 *
 * <pre>
 * 1:  FE | length | sequence | system | component | id u8 | payload | CRC u16
 * 2:  FD | length | incompatible flags | compatible flags | sequence | system | component | id u24 | payload | CRC u16
 *        | signature[13], if incompatible flag 1 is set
 * </pre>
 */
public final class Frames {
    public static final byte START_1 = (byte) 0xFE;
    public static final byte START_2 = (byte) 0xFD;
    public static final int MAX_BYTES = 280;
    public static final int MAX_ID = 0xFFFFFF;
    /** From {@link #seed}: the check sum is wrong for any message. */
    public static final int NO_SEED = -1;

    public static final int CRC_START = 0xFFFF;

    private static final int HEADER_1 = 6;
    private static final int HEADER_2 = 10;
    private static final int SIGNED = 1;
    private static final int SIGNATURE_BYTES = 13;

    private static final char[] CRC_TABLE = new char[256];

    static {
        for (int next = 0; next < CRC_TABLE.length; next++) {
            int mixed = (next ^ (next << 4)) & 0xFF;
            CRC_TABLE[next] = (char) ((mixed << 8) ^ (mixed << 3) ^ (mixed >> 4));
        }
    }

    private Frames() {}

    public static boolean isStart(byte first) {
        return first == START_2 || first == START_1;
    }

    public static int headerBytes(byte[] bytes, int at) {
        return bytes[at] == START_2 ? HEADER_2 : HEADER_1;
    }

    public static int payloadBytes(byte[] bytes, int at) {
        return bytes[at + 1] & 0xFF;
    }

    /** The whole frame's length, by its header. */
    public static int length(byte[] bytes, int at) {
        return headerBytes(bytes, at)
                + payloadBytes(bytes, at)
                + Short.BYTES
                + (isSigned(bytes, at) ? SIGNATURE_BYTES : 0);
    }

    public static boolean isSigned(byte[] bytes, int at) {
        return bytes[at] == START_2 && (bytes[at + 2] & SIGNED) != 0;
    }

    public static int sequence(byte[] bytes, int at) {
        return bytes[at + (bytes[at] == START_2 ? 4 : 2)] & 0xFF;
    }

    /** The sender's address: its system times 256, plus its component. */
    public static int source(byte[] bytes, int at) {
        int system = at + (bytes[at] == START_2 ? 5 : 3);
        return ((bytes[system] & 0xFF) << 8) | (bytes[system + 1] & 0xFF);
    }

    public static int id(byte[] bytes, int at) {
        return bytes[at] == START_2
                ? (bytes[at + 7] & 0xFF) | ((bytes[at + 8] & 0xFF) << 8) | ((bytes[at + 9] & 0xFF) << 16)
                : bytes[at + 5] & 0xFF;
    }

    /** One byte of the payload. Version 2 cuts trailing zeros, so a byte past the end is 0. So is one at offset -1. */
    public static int field(byte[] bytes, int at, int offset) {
        return offset >= 0 && offset < payloadBytes(bytes, at) ? bytes[at + headerBytes(bytes, at) + offset] & 0xFF : 0;
    }

    /** An unsigned number of up to eight bytes in the payload. */
    public static long field(byte[] bytes, int at, int offset, int size) {
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = (value << 8) | field(bytes, at, offset + i);
        }
        return value;
    }

    /**
     * The message's seed (CRC_EXTRA) with which the frame's check sum is right. Only one check sum in 256 has one, so
     * even a frame of an unknown message can be told from noise.
     */
    public static int seed(byte[] bytes, int at) {
        int end = at + headerBytes(bytes, at) + payloadBytes(bytes, at);
        int crc = crc(bytes, at + 1, end);
        int stored = (bytes[end] & 0xFF) | ((bytes[end + 1] & 0xFF) << 8);
        // Runs the last step backwards. The high byte of its result depends on the seed alone.
        int mixed = (stored >> 8) ^ (stored >> 13);
        int seed = (mixed ^ (mixed << 4) ^ crc) & 0xFF;
        return crc(crc, seed) == stored ? seed : NO_SEED;
    }

    /** One step of CRC-16/MCRF4XX. */
    public static int crc(int crc, int next) {
        return (crc >> 8) ^ CRC_TABLE[(crc ^ next) & 0xFF];
    }

    private static int crc(byte[] bytes, int from, int to) {
        int crc = CRC_START;
        for (int i = from; i < to; i++) {
            crc = crc(crc, bytes[i]);
        }
        return crc;
    }

    /** Empties a little-endian heap buffer, and starts a frame of version 2 in it. The payload is appended next. */
    public static ByteBuffer begin(ByteBuffer out, int sequence, int source, int id) {
        return out.clear()
                .put(START_2)
                .put((byte) 0)
                .putShort((short) 0)
                .put((byte) sequence)
                .put((byte) (source >> 8))
                .put((byte) source)
                .putShort((short) id)
                .put((byte) (id >> 16));
    }

    /** Ends the frame that {@link #begin} started, and flips the buffer. */
    public static ByteBuffer finish(ByteBuffer out, int seed) {
        int end = out.position();
        while (end > HEADER_2 + 1 && out.get(end - 1) == 0) {
            end--;
        }
        out.put(1, (byte) (end - HEADER_2));
        return out.position(end)
                .putShort((short) crc(crc(out.array(), out.arrayOffset() + 1, out.arrayOffset() + end), seed))
                .flip();
    }
}
