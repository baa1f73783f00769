package org.skybridge.frame;

import org.osgi.service.component.annotations.Component;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.internal.mavlink.Frames;

/** MAVLink 1 and 2, on any medium. */
@Component
public final class MavlinkFraming implements Framing {
    @Override
    public String name() {
        return MAVLINK;
    }

    @Override
    public FrameCodec newCodec(boolean dials, FrameHandler handler) {
        return new MavlinkCodec(handler);
    }

    /** ArduPilot reads 300 bytes of a datagram and drops the rest. Every receiver must take the longest frame. */
    @Override
    public int datagramBytes() {
        return Frames.MAX_BYTES;
    }
}
