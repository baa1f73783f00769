package org.skybridge.api.wire;

import org.osgi.annotation.versioning.ConsumerType;

/** A way of marking frames in a stream of bytes. Register one as a service; {@code ?framing=NAME} selects it. */
@ConsumerType
public interface Framing {
    String XRCE_SERIAL = "xrce-serial";
    String ZENOH_SERIAL = "zenoh-serial";
    String LENGTH_PREFIX = "length-prefix";
    String MAVLINK = "mavlink";

    /** The largest frame, before encoding. */
    int MAX_FRAME = 65535;

    /** No frame is longer than this on the wire. */
    int MAX_ENCODED = 2 * MAX_FRAME + 64;

    String name();

    /** Where it is used on datagrams, how many bytes of frames may share one. No frame of it is longer. */
    default int datagramBytes() {
        return MAX_ENCODED;
    }

    /**
     * Makes the state for one connection.
     *
     * @param dials whether this side is the client
     */
    FrameCodec newCodec(boolean dials, FrameHandler handler);
}
