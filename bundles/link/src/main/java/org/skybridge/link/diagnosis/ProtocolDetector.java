package org.skybridge.link.diagnosis;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.Providers;

/** Tells what a port speaks when it is not what its link expects. Each method returns a name, or an empty string. */
final class ProtocolDetector implements FrameHandler {

    private int frames;
    private boolean faulty;
    private boolean handshake;

    private ProtocolDetector() {}

    /** The protocol whose session the frame opens. */
    static String ofFrame(ByteBuffer frame, LinkScope link) {
        Providers providers = link.services.providers;
        Protocol own = providers.protocol(link.protocol.name());
        if (own != null && own.recognises(view(frame))) {
            return "";
        }
        return providers.protocols.stream()
                .filter(other -> other.recognises(view(frame)))
                .map(other -> other.info().name())
                .findFirst()
                .orElse("");
    }

    /** The framing that the bytes have. Only serial framings are tried, since they have a check sum, without which noise would pass for frames. */
    static String ofBytes(ByteBuffer bytes, Providers providers, String ownFraming) {
        Stream<String> installed =
                providers.protocols.stream().map(protocol -> protocol.info().serialFraming());
        return Stream.concat(Stream.of(Framing.MAVLINK), installed)
                .filter(name -> !name.equals(ownFraming) && decodes(providers.framing(name), bytes))
                .findFirst()
                .orElse("");
    }

    /** One frame among other bytes may be chance. */
    private static boolean decodes(@Nullable Framing framing, ByteBuffer bytes) {
        ProtocolDetector found = new ProtocolDetector();
        if (framing != null) {
            framing.newCodec(false, found).decode(view(bytes), 0, bytes.limit());
        }
        return found.handshake || found.frames > (found.faulty ? 1 : 0);
    }

    private static ByteBuffer view(ByteBuffer frame) {
        return frame.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void onFrame(ByteBuffer frame, int address) {
        frames += frame.hasRemaining() ? 1 : 0;
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        faulty = true;
    }

    /** The codec answers a handshake of its framing. */
    @Override
    public void sendRaw(ByteBuffer answer) {
        handshake = true;
    }
}
