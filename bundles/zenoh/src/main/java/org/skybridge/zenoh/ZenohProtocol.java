package org.skybridge.zenoh;

import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.wire.Framing;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.fleet.AllowedNames;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohOptions;

/** What the two roles' services share. */
abstract class ZenohProtocol implements Protocol {
    private final ProtocolInfo info;
    private final Function<ZenohContext, Engine> engine;
    private final Random random;

    ZenohProtocol(
            String name,
            Set<ProtocolInfo.Trait> traits,
            Set<String> options,
            Function<ZenohContext, Engine> engine,
            Random random) {
        this.random = random;
        this.info = new ProtocolInfo(name, traits, options, Framing.ZENOH_SERIAL);
        this.engine = engine;
    }

    @Override
    public ProtocolInfo info() {
        return info;
    }

    @Override
    public void checkOption(String key, String value) {
        String allow = ZenohOptions.of(Map.of(key, value)).allow();
        if (allow != null) {
            AllowedNames unused = new AllowedNames(allow);
        }
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        if (!link.namespace().isEmpty()) {
            throw new RefusedException("a Zenoh link takes no namespace, since its nodes also reach each other by their"
                    + " own names; rename its topics with 'as:' in a route");
        }
        ZenohOptions options = ZenohOptions.of(link.options());
        Zid zid = Zid.ofGateway(random);
        return context -> engine.apply(new ZenohContext(context, zid, options));
    }
}
