package org.skybridge.link.diagnosis;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicBoolean;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.Providers;

/** Tells what a port speaks when it is not what its link expects. Each method gives a name, or an empty string. */
final class ProtocolDetector {
    static final String MAVLINK = "MAVLink";

    private static final int MAVLINK_1 = 0xFE;
    private static final int MAVLINK_2 = 0xFD;
    private static final int MAVLINK_CHAIN = 3;

    private ProtocolDetector() {}

    static String ofFrame(ByteBuffer frame, LinkScope link) {
        if (!link.forwardsFrames() && mavlinkBytes(frame, frame.position()) == frame.remaining()) {
            return MAVLINK;
        }
        Protocol own = link.services.providers.protocol(link.protocol.name());
        if (own != null && own.recognises(view(frame))) {
            return "";
        }
        return link.services.providers.protocols.stream()
                .filter(other -> other.recognises(view(frame)))
                .map(other -> "traffic for " + other.info().name())
                .findFirst()
                .orElse("");
    }

    private static ByteBuffer view(ByteBuffer frame) {
        return frame.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    static String ofBytes(ByteBuffer bytes, Providers providers, String ownFraming) {
        for (int start = 0; start < bytes.limit() && !ownFraming.equals(Framing.MAVLINK); start++) {
            if (startsMavlinkChain(bytes, start)) {
                return MAVLINK;
            }
        }

        // Only serial framings have a check sum, without which noise would pass for frames.
        for (Protocol protocol : providers.protocols) {
            Framing framing = providers.framing(protocol.info().serialFraming());
            if (framing != null
                    && !framing.name().equals(ownFraming)
                    && !framing.name().equals(Framing.MAVLINK)
                    && decodes(framing, bytes)) {
                return framing.name() + " framing";
            }
        }
        return "";
    }

    /** Messages that follow each other without a gap; a pair will do if it ends the sample. */
    private static boolean startsMavlinkChain(ByteBuffer bytes, int start) {
        int at = start;
        for (int count = 1; ; count++) {
            int length = mavlinkBytes(bytes, at);
            if (length < 0 || at + length > bytes.limit()) {
                return false;
            }
            at += length;
            if (count == MAVLINK_CHAIN || (at == bytes.limit() && (count > 1 || start == 0))) {
                return true;
            }
        }
    }

    /** The length of the MAVLink message that starts here, or -1. */
    private static int mavlinkBytes(ByteBuffer bytes, int at) {
        if (bytes.limit() - at < 8) {
            return -1;
        }
        int magic = bytes.get(at) & 0xFF;
        int payload = bytes.get(at + 1) & 0xFF;
        int flags = bytes.get(at + 2) & 0xFF;
        if (magic == MAVLINK_2 && flags <= 1) {
            return 12 + payload + 13 * flags;
        }
        // No real message is that long, but a run of 0xFE from a wrong baud rate would pass for it.
        return magic == MAVLINK_1 && payload != MAVLINK_1 ? 8 + payload : -1;
    }

    private static boolean decodes(Framing framing, ByteBuffer bytes) {
        AtomicBoolean found = new AtomicBoolean();
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(ByteBuffer frame, int address) {
                found.compareAndSet(false, frame.hasRemaining());
            }

            @Override
            public void onFault(Fault fault, int count) {}

            @Override
            public void onRestart() {
                found.set(true);
            }

            @Override
            public void sendRaw(ByteBuffer answer) {
                found.set(true);
            }
        };
        framing.newCodec(false, handler).decode(view(bytes), 0, bytes.limit());
        return found.get();
    }
}
