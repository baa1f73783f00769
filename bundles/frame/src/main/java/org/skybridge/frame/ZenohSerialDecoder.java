package org.skybridge.frame;

import static org.skybridge.frame.ZenohSerialCodec.CRC_BYTES;
import static org.skybridge.frame.ZenohSerialCodec.HEADER_BYTES;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;

/** Finds the packets of {@link ZenohSerialCodec}: delimiter, COBS, header, CRC, callback, all in place in one buffer. */
final class ZenohSerialDecoder {
    /** Takes packets whose CRC is right. */
    interface Receiver {
        void onPacket(int flags, ByteBuffer data, int wireBytes);
    }

    private static final int LONGEST_PACKET = Cobs.maxEncoded(HEADER_BYTES + Framing.MAX_FRAME + CRC_BYTES);

    /** A packet with flags and no data is 02, the flags, six times 01, and the delimiter. */
    private static final int SIGNAL_BYTES = 9;

    private final FrameHandler handler;
    private final Receiver receiver;
    private final FrameBuffer buffer = new FrameBuffer();

    /** The bytes since the last delimiter, which lie at the buffer's start between calls. */
    private int pending;

    private long piecesSeen;

    ZenohSerialDecoder(FrameHandler handler, Receiver receiver) {
        this.handler = handler;
        this.receiver = receiver;
    }

    int pending() {
        return pending;
    }

    /** Counts packets and stretches of waste, up to and including the one in hand. */
    long piecesSeen() {
        return piecesSeen;
    }

    void decode(ByteBuffer input, int offset, int length) {
        int end = offset + length;
        input.limit(end);
        int at = offset;
        while (at < end) {
            byte[] bytes = buffer.array(pending + 1);
            int count = Math.min(end - at, Math.min(bytes.length, LONGEST_PACKET + 1) - pending);
            input.get(at, bytes, pending, count);
            at += count;
            split(bytes, pending + count);
            if (pending > LONGEST_PACKET) {
                pending = 0;
                handler.onFault(Fault.OVERSIZE_FRAME, LONGEST_PACKET + 1);
            }
        }
    }

    private void split(byte[] bytes, int end) {
        int start = 0;
        int delimiter = findZero(bytes, pending, end);
        pending = 0;
        while (delimiter < end) {
            unpack(bytes, start, delimiter);
            start = delimiter + 1;
            delimiter = findZero(bytes, start, end);
        }
        pending = end - start;
        if (start > 0) {
            System.arraycopy(bytes, start, bytes, 0, pending);
        }
    }

    private static int findZero(byte[] bytes, int from, int end) {
        int at = from;
        while (at < end && bytes[at] != 0) {
            at++;
        }
        return at;
    }

    private void unpack(byte[] bytes, int from, int delimiter) {
        piecesSeen++;
        int wireBytes = delimiter + 1 - from;
        int signal = wireBytes > SIGNAL_BYTES ? trailingSignal(bytes, delimiter) : 0;
        int dataAt = from + 1 + HEADER_BYTES;
        int crcAt = Cobs.decodeInPlace(bytes, from, delimiter) - CRC_BYTES;
        boolean whole = crcAt >= dataAt && u16(bytes, dataAt - 2) == crcAt - dataAt;
        if (whole
                && ZenohSerialCodec.crc(bytes, dataAt, crcAt) == (u16(bytes, crcAt) | (u16(bytes, crcAt + 2) << 16))) {
            receiver.onPacket(bytes[from + 1] & 0xFF, buffer.view(dataAt, crcAt), wireBytes);
        } else if (signal != 0) {
            // A device's boot messages, or the packet that its reboot cut, run into its Init, which it sends only once.
            handler.onFault(Fault.NOISE, wireBytes - SIGNAL_BYTES);
            piecesSeen++;
            receiver.onPacket(signal, buffer.view(0, 0), SIGNAL_BYTES);
        } else {
            handler.onFault(whole ? Fault.BAD_CRC : Fault.NOISE, wireBytes);
        }
    }

    /** The flags of a packet without data that ends at the delimiter, or 0. */
    private static int trailingSignal(byte[] bytes, int delimiter) {
        int start = delimiter + 1 - SIGNAL_BYTES;
        for (int at = delimiter - 1; at > start + 1; at--) {
            if (bytes[at] != 1) {
                return 0;
            }
        }
        return bytes[start] == 2 ? bytes[start + 1] & 0xFF : 0;
    }

    private static int u16(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) | ((bytes[at + 1] & 0xFF) << 8);
    }
}
