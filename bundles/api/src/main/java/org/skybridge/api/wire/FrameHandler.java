package org.skybridge.api.wire;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ProviderType;

/** The link's side of a {@link FrameCodec}. */
@ProviderType
public interface FrameHandler {
    /** Why bytes were thrown away. */
    enum Fault {
        /** Bytes outside any frame. */
        NOISE,
        /** A frame that the next one interrupted. */
        CUT_FRAME,
        BAD_CRC,
        OVERSIZE_FRAME,
        /** A whole frame for another station. */
        WRONG_ADDRESS
    }

    /**
     * A frame lies between the position and limit of a little-endian buffer, borrowed until the call returns.
     *
     * @param address what the codec needs to answer it
     */
    void onFrame(ByteBuffer frame, int address);

    default void onFault(Fault fault, int bytes) {}

    /** The framing's own handshake says that the peer starts afresh. */
    default void onRestart() {}

    /** Sends the framing's own bytes as they are. */
    default void sendRaw(ByteBuffer bytes) {}
}
