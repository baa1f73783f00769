package org.skybridge.xrce.client;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.wire.Framing;

/** {@code xrce-client}: reaches ROS 2 through a DDS-XRCE agent, as PX4 does. */
@Component
public final class ClientProtocol implements Protocol {
    private static final ProtocolInfo INFO = new ProtocolInfo(
            "xrce-client",
            Set.of(ProtocolInfo.Trait.DIALS, ProtocolInfo.Trait.REACHES_ROS, ProtocolInfo.Trait.ACTS_AS_DEVICE),
            ClientOptions.KEYS,
            Framing.XRCE_SERIAL);

    @Override
    public ProtocolInfo info() {
        return INFO;
    }

    @Override
    public void checkOption(String key, String value) {
        ClientOptions.of(Map.of(key, value));
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        ClientOptions options = ClientOptions.of(link.options());
        return context -> new ClientEngine(context, options);
    }
}
