package org.skybridge.frame;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/**
 * eProsima's serial framing. After the flag, 7E and 7D are sent as 7D and the byte XOR 20. The length and the CRC are
 * those of the unescaped message.
 *
 * <pre>
 * 7E | source u8 | destination u8 | length u16 LE | message | CRC-16/ARC u16 LE
 * </pre>
 */
final class XrceSerialCodec implements FrameCodec {
    static final byte FLAG = 0x7E;
    static final byte ESCAPE = 0x7D;
    static final int ESCAPE_XOR = 0x20;
    static final int HEADER_BYTES = 4;
    static final int CRC_BYTES = 2;
    static final int AGENT = 0;
    static final int CLIENT = 1;

    private static final int CHUNK_BYTES = 512;

    private final boolean dials;
    private final XrceSerialDecoder decoder;
    private final byte[] plain = new byte[CHUNK_BYTES];
    private final byte[] escaped = new byte[1 + 2 * (HEADER_BYTES + CHUNK_BYTES + CRC_BYTES)];

    XrceSerialCodec(boolean dials, FrameHandler handler) {
        this.dials = dials;
        decoder = new XrceSerialDecoder(dials, handler);
    }

    @Override
    public void decode(ByteBuffer bytes, int offset, int length) {
        decoder.decode(bytes, offset, length);
    }

    @Override
    public int pending() {
        return decoder.pending();
    }

    @Override
    public boolean encode(ByteBuffer frame, int address, ByteBuffer out) {
        int length = frame.remaining();
        if (length > Framing.MAX_FRAME || length > out.remaining()) {
            return false;
        }
        int start = out.position();
        escaped[0] = FLAG;
        int size = escapeU16(length, escapeU16(addresses(address), 1));
        int crc = 0;
        int done = 0;
        do {
            int count = Math.min(length - done, CHUNK_BYTES);
            frame.get(frame.position() + done, plain, 0, count);
            done += count;
            crc = Crc.XRCE.update(crc, plain, 0, count);
            size = escapePlain(count, size);
            if (done == length) {
                size = escapeU16(crc, size);
            }
            if (size > out.remaining()) {
                out.position(start);
                return false;
            }
            out.put(escaped, 0, size);
            size = 0;
        } while (done < length);
        return true;
    }

    /** The source, and above it the destination. */
    private int addresses(int peer) {
        if (dials) {
            return CLIENT | (AGENT << 8);
        }
        return AGENT | ((peer == NO_ADDRESS ? CLIENT : peer) << 8);
    }

    private int escapeU16(int value, int at) {
        plain[0] = (byte) value;
        plain[1] = (byte) (value >> 8);
        return escapePlain(2, at);
    }

    private int escapePlain(int count, int start) {
        byte[] from = plain;
        byte[] to = escaped;
        int at = start;
        for (int i = 0; i < count; i++) {
            byte value = from[i];
            if (value == FLAG || value == ESCAPE) {
                to[at++] = ESCAPE;
                value = (byte) (value ^ ESCAPE_XOR);
            }
            to[at++] = value;
        }
        return at;
    }
}
