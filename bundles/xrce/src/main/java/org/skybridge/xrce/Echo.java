package org.skybridge.xrce;

import java.nio.ByteBuffer;

/**
 * Watches a session whose CREATE_CLIENT may be a late copy of the one before. If so, the device is still in the earlier
 * session. Its pings would be answered for ever, and it would get no commands.
 */
final class Echo {
    /** A copy that comes this soon is ignored. A device that has really begun again asks once more after a second. */
    static final long LIKELY_NS = 200 * Xrce.MILLISECOND_NS;

    private final StreamCounters counters;

    private final Submessage first = new Submessage();

    Echo(StreamCounters counters) {
        this.counters = counters;
    }

    /** Whether the device relies on requests that this session has not had. */
    boolean shows(Header header, ByteBuffer frame) {
        if (Xrce.isReliable(header.stream) || !first.read(frame, header.body, frame.limit())) {
            return false;
        }
        CdrReader in = first.payload;

        int oldest = in.u16();
        in.u16();
        int stream = in.u8();
        return first.id == Xrce.HEARTBEAT && in.ok() && counters.ahead(oldest, stream, StreamCounters.EXPECTED) > 0;
    }
}
