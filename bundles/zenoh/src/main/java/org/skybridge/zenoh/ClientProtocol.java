package org.skybridge.zenoh;

import java.security.SecureRandom;
import java.util.Random;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;

/** {@code protocol: zenoh-client}. It has no part in default routing: a fleet gets only what a route sends it. */
@Component(service = Protocol.class)
public final class ClientProtocol extends ZenohProtocol {
    public ClientProtocol() {
        this(new SecureRandom());
    }

    /** The generator gives each link its identity. */
    public ClientProtocol(Random random) {
        super("zenoh-client", Set.of(ProtocolInfo.Trait.DIALS), ClientEngine::new, random);
    }
}
