package org.skybridge.xrce;

import java.nio.ByteBuffer;

/**
 * Watches a session whose CREATE_CLIENT may be a late copy of the one before. If so, the device is still in the earlier
 * session. Its pings would be answered for ever, and none of its samples carried.
 */
final class Echo {
    private final StreamCounters counters;
    private final DeviceObjects objects;
    private final Submessage first = new Submessage();

    Echo(StreamCounters counters, DeviceObjects objects) {
        this.counters = counters;
        this.objects = objects;
    }

    /** Whether the device relies on requests that this session has not had. */
    boolean shows(Header header, ByteBuffer frame) {
        if (Xrce.isReliable(header.stream) || !first.read(frame, header.body, frame.limit())) {
            return false;
        }
        CdrReader in = first.payload;
        if (first.id == Xrce.WRITE_DATA) {
            return !objects.takesWrites(in.octets4()) && objects.table.count(Xrce.WRITER) == 0;
        }
        int oldest = in.u16();
        in.u16();
        int stream = in.u8();
        return first.id == Xrce.HEARTBEAT && in.ok() && counters.ahead(oldest, stream, StreamCounters.EXPECTED) > 0;
    }
}
