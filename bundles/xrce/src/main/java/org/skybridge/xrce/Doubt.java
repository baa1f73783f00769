package org.skybridge.xrce;

import static org.skybridge.xrce.StreamCounters.EXPECTED;
import static org.skybridge.xrce.StreamCounters.NEXT;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.Medium;

/**
 * Checks a session's first frames after a restart or a replug. Another device may be on the port by then, and identical
 * firmware sends identical headers, so only the numbers tell them apart. On a serial line the device gets no sample
 * until it has acknowledged the session's own place in the reliable stream; see {@link StreamOffset}.
 */
final class Doubt {
    /** More than the fastest serial line carries. */
    private static final int MESSAGES_PER_MS = 10;

    private static final int MESSAGES_AT_ONCE = 128;
    private static final int CLOCK_JITTER_MS = 500;

    private final Keeping.Vitals vitals;
    private final Streams streams;
    private final Submessage first = new Submessage();

    private boolean heard;
    private boolean proved;

    Doubt(Keeping.Vitals vitals, Streams streams) {
        this.vitals = vitals;
        this.streams = streams;

        streams.channel.peer().holdSamples(streams.channel.peer().medium() == Medium.SERIAL);
    }

    /** Takes a frame that does not contradict the session. */
    void onFrame(Header header, ByteBuffer frame) {
        heard = true;
        // A device that has no reliable stream cannot acknowledge, and is judged by its first frame.
        if (!proved && (streams.channel.counters().get(Xrce.RELIABLE, NEXT) == 0 || isAcknack(header, frame))) {
            proved = true;
            streams.channel.peer().holdSamples(false);
        }
    }

    boolean isProved() {
        return proved || (heard && streams.channel.peer().medium() != Medium.SERIAL);
    }

    private boolean isAcknack(Header header, ByteBuffer frame) {
        if (header.stream != Xrce.NO_STREAM || !first.read(frame, header.body, frame.limit())) {
            return false;
        }
        first.payload.octets4();
        return first.id == Xrce.ACKNACK && first.payload.u8() == Xrce.RELIABLE && first.payload.ok();
    }

    /** Whether the session's own device cannot have sent this. Stream numbers count only in the first frame. */
    boolean contradicts(Header header, ByteBuffer frame) {
        if (header.stream != Xrce.NO_STREAM && heard) {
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
        if (first.id == Xrce.ACKNACK && !isProved()) {
            int missing = in.u16();
            in.octets2();
            int stream = in.u8();
            return in.ok() && Xrce.isReliable(stream) && !streams.expectsAcknack(stream, missing);
        }
        return false;
    }
}
