package org.skybridge.transport.can;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.PacketFormat;

/**
 * Linux's {@code struct canfd_frame}, filled as eProsima's client and Agent do. Both directions use the device's extended
 * identifier. CAN FD pads its data to certain sizes, so the first byte gives the frame's own length.
 *
 * <pre>
 * identifier and flags u32 | data length u8 | 3 bytes | frame length u8 | frame, up to 63 bytes
 * </pre>
 */
final class CanFdFormat implements PacketFormat {
    private static final int PACKET_BYTES = 72;
    private static final int DATA_LENGTH_AT = 4;
    private static final int FRAME_LENGTH_AT = 8;
    private static final int FRAME_AT = 9;
    private static final int EXTENDED = 0x8000_0000;
    private static final int IDENTIFIER = 0x1FFF_FFFF;

    @Override
    public int packetBytes() {
        return PACKET_BYTES;
    }

    @Override
    public int unpack(ByteBuffer packet) {
        // A classic CAN frame is a shorter packet.
        if (packet.limit() != PACKET_BYTES || (packet.getInt(0) & ~IDENTIFIER) != EXTENDED) {
            return FOREIGN;
        }
        int length = packet.get(FRAME_LENGTH_AT) & 0xFF;
        if (length >= (packet.get(DATA_LENGTH_AT) & 0xFF) || FRAME_AT + length > PACKET_BYTES) {
            return FOREIGN;
        }
        int identifier = packet.getInt(0) & IDENTIFIER;
        packet.position(FRAME_AT).limit(FRAME_AT + length);
        return identifier;
    }

    @Override
    public boolean pack(ByteBuffer frame, int address, ByteBuffer packet) {
        int length = frame.remaining();
        if (FRAME_AT + length > PACKET_BYTES) {
            return false;
        }
        packet.putInt(address | EXTENDED).putInt(length + 1).put((byte) length);
        packet.put(FRAME_AT, frame, frame.position(), length).position(FRAME_AT + length);
        // The padding goes on the bus, and must not repeat another device's bytes.
        while (packet.position() < PACKET_BYTES) {
            packet.put((byte) 0);
        }
        return true;
    }
}
