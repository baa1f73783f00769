package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Random;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.zenoh.codec.Wire;

/** {@code protocol: zenoh-router}. */
@Component(service = Protocol.class)
public final class RouterProtocol extends ZenohProtocol {
    public RouterProtocol() {
        this(new SecureRandom());
    }

    /** The generator gives each link its identity. */
    public RouterProtocol(Random random) {
        super(
                "zenoh-router",
                Set.of(
                        ProtocolInfo.Trait.SERVES_DEVICES,
                        ProtocolInfo.Trait.REACHES_ROS,
                        ProtocolInfo.Trait.PEERS_RECONNECT),
                RouterEngine::new,
                random);
    }

    @Override
    public boolean recognises(ByteBuffer frame) {
        return frame.remaining() > 3
                && (frame.get(frame.position()) & (Wire.ID | Wire.ACK)) == Wire.INIT
                && frame.get(frame.position() + 1) == Wire.VERSION;
    }
}
