package org.skybridge.xrce;

import static org.skybridge.xrce.StreamCounters.EXPECTED;

import java.nio.ByteBuffer;

/**
 * Judges whether a frame from a new place carries on a session. Most frames name no device, so the evidence is whether
 * this session's device could have sent it next.
 */
final class Continuity {
    /** Best-effort messages that a change of wire may lose: these, and two more for each millisecond of silence. */
    private static final int LOST_AT_ONCE = 128;

    private static final int MOST_LOST = 4096;

    private final Header header = new Header();
    private final Submessage first = new Submessage();

    /** {@code rivalled}: a device with no session is about, so a frame that bears no evidence may be its own. */
    boolean continues(AgentSession session, ByteBuffer frame, long nowNs, boolean rivalled) {
        Streams streams = session.streams;
        // Such a session is most likely what a reboot left behind, and the frame its successor's.
        if (session.keeping.isSuperseded()
                || !header.read(frame)
                || !header.belongsTo(streams.channel.terms())
                || !first.read(frame, header.body, frame.limit())
                || session.isContradictedBy(header, frame)) {
            return false;
        }
        CdrReader in = first.payload;
        if (header.stream != Xrce.NO_STREAM) {
            return isNext(session, nowNs) && (first.id != Xrce.WRITE_DATA || session.objects.takesWrites(in.octets4()));
        }
        boolean fits = switch (first.id) {
            case Xrce.GET_INFO -> !rivalled;
            case Xrce.TIMESTAMP -> session.clock.isKnown() ? session.clock.admits(in.timeNs(), nowNs) : !rivalled;
            case Xrce.ACKNACK -> {
                int missing = in.u16();
                in.octets2();
                yield !rivalled && streams.expectsAcknack(in.u8(), missing);
            }
            case Xrce.HEARTBEAT -> !rivalled && spansExpected(streams.channel.counters(), in);
            default -> false;
        };
        return fits && in.ok();
    }

    private boolean isNext(AgentSession session, long nowNs) {
        int ahead = session.streams.channel.counters().ahead(header.sequence, header.stream, EXPECTED);
        if (Xrce.isReliable(header.stream)) {
            return Math.abs(ahead) < ReliableInput.WINDOW;
        }
        long silentMs = (nowNs - session.heardNs()) / Xrce.MILLISECOND_NS;
        return ahead >= 0 && ahead <= Math.min(MOST_LOST, LOST_AT_ONCE + 2 * silentMs);
    }

    private static boolean spansExpected(StreamCounters counters, CdrReader heartbeat) {
        int first = heartbeat.u16();
        int last = heartbeat.u16();
        int stream = heartbeat.u8();
        return Xrce.isReliable(stream)
                && counters.ahead(first, stream, EXPECTED) <= 0
                && counters.ahead(last + 1, stream, EXPECTED) >= 0;
    }
}
