package org.skybridge.zenoh;

import java.util.Random;
import java.util.Set;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.session.ZenohContext;

/** {@code protocol: foreign-router}: the router role under an identity that gateways take for zenohd's. */
public final class ForeignRouter extends ZenohProtocol {
    public ForeignRouter(Random random) {
        super(
                "foreign-router",
                Set.of(),
                Set.of("max_age"),
                own -> new ZenohRouterEngine(new ZenohContext(own.link(), new Zid("d00dd00dd00d"), own.options())),
                random);
    }
}
