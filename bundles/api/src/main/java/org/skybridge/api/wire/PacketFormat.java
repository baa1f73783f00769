package org.skybridge.api.wire;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * How the packets of a {@link Port.Packets} carry a frame and a peer's address. An address is a number from 0 up, and
 * stays with its device when the port is opened again. The link keeps one peer for each address. On the loop; {@link
 * #unpack} and {@link #pack} allocate nothing.
 */
@ConsumerType
public interface PacketFormat {
    /** From {@link #unpack}: the packet is other traffic on the same bus. */
    int FOREIGN = -1;

    /** The size of the largest packet. */
    int packetBytes();

    /**
     * Narrows a packet, which starts at 0 in a little-endian buffer, to its frame.
     *
     * @return the sender's address, or {@link #FOREIGN}
     */
    int unpack(ByteBuffer packet);

    /**
     * Appends one packet to an empty little-endian buffer, and leaves the frame's position as it was.
     *
     * @return false if the frame does not fit in a packet
     */
    boolean pack(ByteBuffer frame, int address, ByteBuffer packet);
}
