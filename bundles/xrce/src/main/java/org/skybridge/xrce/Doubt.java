package org.skybridge.xrce;

import static org.skybridge.xrce.StreamCounters.EXPECTED;

import java.nio.ByteBuffer;

/**
 * Checks the first frames of a session that was read from a file. Serial ports can change places while no gateway
 * runs, and identical firmware sends identical headers, so only the numbers show that this is another device.
 */
final class Doubt {
    /** More than the fastest serial line carries. */
    private static final int MESSAGES_PER_MS = 10;

    private static final int MESSAGES_AT_ONCE = 128;
    private static final int CLOCK_JITTER_MS = 500;

    private final Keeping.Vitals vitals;
    private final Streams streams;
    private final Submessage first = new Submessage();

    Doubt(Keeping.Vitals vitals, Streams streams) {
        this.vitals = vitals;
        this.streams = streams;
    }

    /** Whether the session's own device cannot have sent this. Stream numbers count only in the first frame. */
    boolean contradicts(Header header, ByteBuffer frame, boolean isFirst) {
        if (header.stream != Xrce.NO_STREAM && !isFirst) {
            return false;
        }
        long nowNs = Keeping.uptimeNs(streams.channel.link());
        long silentMs = Integer.toUnsignedLong(Keeping.millis(nowNs) - vitals.heardMs());
        StreamCounters counters = streams.channel.counters();
        if (header.stream != Xrce.NO_STREAM) {
            int ahead = counters.ahead(header.sequence, header.stream, EXPECTED);
            return Xrce.isReliable(header.stream)
                    ? Math.abs(ahead) > MESSAGES_AT_ONCE
                    : (ahead & 0xFFFF) > MESSAGES_AT_ONCE + MESSAGES_PER_MS * silentMs;
        }
        if (!first.read(frame, header.body, frame.limit())) {
            return false;
        }
        CdrReader in = first.payload;
        if (first.id == Xrce.TIMESTAMP && vitals.hasClock()) {
            int errorMs = Keeping.millis(in.timeNs() - nowNs) - vitals.clockOffsetMs();
            // A simulator's clock may run slow.
            return in.ok() && Math.abs((long) errorMs) > CLOCK_JITTER_MS + silentMs / 3;
        }
        if (first.id == Xrce.ACKNACK && isFirst) {
            int missing = in.u16();
            in.octets2();
            int stream = in.u8();
            return in.ok() && Xrce.isReliable(stream) && !streams.expectsAcknack(stream, missing);
        }
        return false;
    }
}
