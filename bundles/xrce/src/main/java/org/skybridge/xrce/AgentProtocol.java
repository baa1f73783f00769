package org.skybridge.xrce;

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

/** {@code xrce-agent}: serves PX4, micro-ROS and other DDS-XRCE clients. */
@Component
public final class AgentProtocol implements Protocol {
    private static final ProtocolInfo INFO = new ProtocolInfo(
            "xrce-agent",
            Set.of(ProtocolInfo.Trait.SERVES_DEVICES),
            Set.of(AgentOptions.REFS, AgentOptions.SESSION_TIMEOUT, AgentOptions.STREAM_HISTORY),
            Framing.XRCE_SERIAL);

    @Override
    public ProtocolInfo info() {
        return INFO;
    }

    @Override
    public void checkOption(String key, String value) {
        switch (key) {
            case AgentOptions.SESSION_TIMEOUT -> AgentOptions.timeoutNs(value);
            case AgentOptions.STREAM_HISTORY -> AgentOptions.history(value);
            default -> {}
        }
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        AgentOptions options = AgentOptions.of(link, environment);
        return context -> new AgentEngine(context, options);
    }
}
