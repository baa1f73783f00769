package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Random;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.ZenohOptions;

/** {@code protocol: zenoh-router}. */
@Component(service = Protocol.class)
public final class ZenohRouterProtocol extends ZenohProtocol {
    public ZenohRouterProtocol() {
        this(new SecureRandom());
    }

    /** The generator gives each link its identity. */
    public ZenohRouterProtocol(Random random) {
        super(
                "zenoh-router",
                Set.of(
                        ProtocolInfo.Trait.SERVES_DEVICES,
                        ProtocolInfo.Trait.REACHES_ROS,
                        ProtocolInfo.Trait.PEERS_RECONNECT),
                Set.of(ZenohOptions.LEASE, ZenohOptions.MAX_AGE, ZenohOptions.CDR_HEADER, ZenohOptions.ALLOW),
                ZenohRouterEngine::new,
                random);
    }

    @Override
    public boolean recognises(ByteBuffer frame) {
        return frame.remaining() > 3
                && (frame.get(frame.position()) & (Zenoh.ID | Zenoh.ACK)) == Zenoh.INIT
                && frame.get(frame.position() + 1) == Zenoh.VERSION;
    }
}
