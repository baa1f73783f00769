package org.skybridge.xrce.agent;

import static org.skybridge.xrce.stream.StreamCounters.EXPECTED;
import static org.skybridge.xrce.stream.StreamCounters.NEXT;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.Medium;
import org.skybridge.xrce.stream.ReliableInput;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.stream.StreamCounters;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/**
 * Decides whether a frame comes from a session's own device. Most frames name no device, and identical firmware sends
 * identical headers, so there is one test, {@link #weigh}: could this device have sent the frame next?
 *
 * <p>A session moves to a new address on a frame that passes it. After a restart or a replug, a session ends on a frame
 * that fails it.
 */
final class SessionIdentity {
    /** A CREATE_CLIENT that comes again this soon is the network's copy. A device asks again only after a second. */
    static final long COPY_NS = 200 * Xrce.MILLISECOND_NS;

    /** Messages that a change of wire may lose at once. */
    private static final int LOST_AT_ONCE = 128;

    private static final int LIKELY_LOST_PER_MS = 2;
    private static final int MOST_LIKELY_LOST = 4096;

    /** More than the fastest serial line carries. */
    private static final int MOST_LOST_PER_MS = 10;

    private static final int CLOCK_JITTER_MS = 500;

    private enum Evidence {
        /** The frame's numbers or clock are this session's. */
        OWN,
        /** The frame fits, but would fit other sessions too. */
        COMMON,
        UNCLEAR,
        /** This session's device cannot have sent the frame. */
        FOREIGN
    }

    private final AgentSession session;
    private final StreamContext context;
    private final Submessage first = new Submessage();

    /** What was known of the device before a restart or a replug, until its clock has been checked. */
    private SessionSaver.@Nullable LastState before;

    private boolean proved = true;
    private boolean mayBeCopy;

    SessionIdentity(AgentSession session, StreamContext context) {
        this.session = session;
        this.context = context;
    }

    /**
     * Another device may be in this one's place. On a serial line it gets no sample until it has acknowledged the
     * session's own place in the reliable stream; see {@link StreamOffset}.
     */
    void challenge(SessionSaver.LastState lastState) {
        Peer peer = context.peer();
        // A datagram's sender is known by its port number, which no other device comes by.
        if (peer.medium() != Medium.DATAGRAM) {
            before = lastState;
            proved = false;
            peer.holdSamples(peer.medium() == Medium.SERIAL);
        }
    }

    /**
     * The session's CREATE_CLIENT may be a late copy of the one before. The device would then still be in the earlier
     * session, with its pings answered for ever and no commands.
     */
    void suspectCopy() {
        mayBeCopy = true;
    }

    boolean isProved() {
        return proved;
    }

    /**
     * Whether a frame from a new address carries the session on.
     *
     * @param hasRival whether a device with no session is about, whose frame it may be
     */
    boolean isContinuedBy(Header header, ByteBuffer frame, boolean hasRival) {
        // A superseded session is most likely what a reboot left behind, and the frame its successor's.
        if (session.saver.isSuperseded() || !header.belongsTo(context.parameters())) {
            return false;
        }
        Evidence evidence = weigh(header, frame);
        return evidence == Evidence.OWN || (evidence == Evidence.COMMON && !hasRival);
    }

    /** Takes each frame at the session's own address. False if it shows that another device is there. */
    boolean accept(Header header, ByteBuffer frame) {
        if (proved && (header.stream != Xrce.NO_STREAM || (before == null && !mayBeCopy))) {
            return true;
        }
        Evidence evidence = weigh(header, frame);
        int kind = header.stream == Xrce.NO_STREAM ? first.id : -1;
        if (evidence == Evidence.FOREIGN) {
            return proved && !(kind == Xrce.TIMESTAMP || (kind == Xrce.HEARTBEAT && mayBeCopy));
        }
        // A device that has no reliable stream cannot acknowledge, and is judged by its first frame.
        boolean needsAcknack =
                context.peer().medium() == Medium.SERIAL && context.counters().get(Xrce.RELIABLE, NEXT) != 0;
        if (!proved && (!needsAcknack || (kind == Xrce.ACKNACK && evidence == Evidence.COMMON))) {
            proved = true;
            context.peer().holdSamples(false);
        }
        if (proved && kind == Xrce.TIMESTAMP) {
            before = null;
        }
        return true;
    }

    private Evidence weigh(Header header, ByteBuffer frame) {
        if (!first.read(frame, header.body, frame.limit())) {
            return Evidence.UNCLEAR;
        }
        CdrReader in = first.payload;
        if (header.stream != Xrce.NO_STREAM) {
            Evidence evidence = weighSequence(header);
            boolean unknownWriter = first.id == Xrce.WRITE_DATA && !session.objects.takesWrites(in.octets4());
            return evidence == Evidence.OWN && unknownWriter ? Evidence.UNCLEAR : evidence;
        }
        Evidence evidence = switch (first.id) {
            case Xrce.GET_INFO -> Evidence.COMMON;
            case Xrce.TIMESTAMP -> weighClock(in.timeNs());
            case Xrce.ACKNACK -> weighAcknack(in);
            case Xrce.HEARTBEAT -> weighHeartbeat(in);
            default -> Evidence.UNCLEAR;
        };
        return in.ok() ? evidence : Evidence.UNCLEAR;
    }

    private Evidence weighSequence(Header header) {
        int ahead = context.counters().ahead(header.sequence, header.stream, EXPECTED);
        if (Xrce.isReliable(header.stream)) {
            return grade(Math.abs(ahead), ReliableInput.WINDOW - 1, LOST_AT_ONCE);
        }
        long silentMs = silentMs();
        return grade(
                ahead & 0xFFFF,
                Math.min(MOST_LIKELY_LOST, LOST_AT_ONCE + LIKELY_LOST_PER_MS * silentMs),
                LOST_AT_ONCE + MOST_LOST_PER_MS * silentMs);
    }

    private static Evidence grade(long distance, long likely, long possible) {
        return distance <= likely ? Evidence.OWN : distance <= possible ? Evidence.UNCLEAR : Evidence.FOREIGN;
    }

    private Evidence weighClock(long deviceNs) {
        if (before != null && before.hasClock()) {
            int errorMs =
                    SessionSaver.millis(deviceNs - SessionSaver.uptimeNs(context.link())) - before.clockOffsetMs();
            // A simulator's clock may run slow.
            return Math.abs((long) errorMs) <= CLOCK_JITTER_MS + silentMs() / 3 ? Evidence.OWN : Evidence.FOREIGN;
        }
        if (!session.clock.isKnown()) {
            return Evidence.COMMON;
        }
        return session.clock.admits(deviceNs, context.link().nowNs()) ? Evidence.OWN : Evidence.UNCLEAR;
    }

    private Evidence weighAcknack(CdrReader in) {
        int missing = in.u16();
        in.octets2();
        int stream = in.u8();
        if (!Xrce.isReliable(stream)) {
            return Evidence.UNCLEAR;
        }
        return session.streams.expectsAcknack(stream, missing) ? Evidence.COMMON : Evidence.FOREIGN;
    }

    private Evidence weighHeartbeat(CdrReader in) {
        int oldest = in.u16();
        int last = in.u16();
        int stream = in.u8();
        StreamCounters counters = context.counters();
        if (counters.ahead(oldest, stream, EXPECTED) > 0) {
            // The device counts as acknowledged what this session has not had.
            return Evidence.FOREIGN;
        }
        return Xrce.isReliable(stream) && counters.ahead(last + 1, stream, EXPECTED) >= 0
                ? Evidence.COMMON
                : Evidence.UNCLEAR;
    }

    private long silentMs() {
        return before == null
                ? (context.link().nowNs() - session.heardNs()) / Xrce.MILLISECOND_NS
                : Integer.toUnsignedLong(SessionSaver.millis(SessionSaver.uptimeNs(context.link())) - before.heardMs());
    }
}
