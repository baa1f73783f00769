package org.skybridge.api.wire;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ConsumerType;

/** One connection's decoder and encoder. On the loop; it allocates nothing per frame. */
@ConsumerType
public interface FrameCodec {
    /** The address before any frame has come, and of framings that have none. */
    int NO_ADDRESS = -1;

    /** A session may start on this connection. Not called when the codec takes over a running one. */
    default void greet() {}

    /**
     * Takes the next bytes, cut anywhere, and calls the handler for each frame that they finish. It may move the
     * buffer's position and limit, and changes none of its bytes.
     */
    void decode(ByteBuffer bytes, int offset, int length);

    /** How many of the latest bytes belong to an unfinished frame. A new codec that is given them is in this state. */
    int pending();

    /** Whether a whole frame is among the pending bytes, held back because they may yet turn out to be part of another. */
    default boolean holdsFrame() {
        return false;
    }

    /** While it {@link #holdsFrame}, the sender has paused, or its datagram has ended. It calls the handler for that frame. */
    default void onPause() {}

    /**
     * Appends the encoded frame to {@code out}, and leaves the frame's position as it was.
     *
     * @param address as given with the last frame from this peer
     * @return false, with nothing appended, if it does not fit
     */
    boolean encode(ByteBuffer frame, int address, ByteBuffer out);
}
