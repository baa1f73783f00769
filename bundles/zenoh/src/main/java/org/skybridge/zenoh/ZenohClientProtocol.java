package org.skybridge.zenoh;

import java.security.SecureRandom;
import java.util.Random;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.zenoh.session.ZenohOptions;

/** {@code protocol: zenoh-client}. It has no part in default routing: a fleet gets only what a route sends it. */
@Component(service = Protocol.class)
public final class ZenohClientProtocol extends ZenohProtocol {
    public ZenohClientProtocol() {
        this(new SecureRandom());
    }

    /** The generator gives each link its identity. */
    public ZenohClientProtocol(Random random) {
        super(
                "zenoh-client",
                Set.of(ProtocolInfo.Trait.DIALS),
                Set.of(ZenohOptions.LEASE, ZenohOptions.MAX_AGE, ZenohOptions.CDR_HEADER),
                ZenohClientEngine::new,
                random);
    }
}
