package org.skybridge.xrce.agent;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/** {@code xrce-agent}: serves PX4, micro-ROS and other DDS-XRCE clients. */
@Component
public final class AgentProtocol implements Protocol {
    private static final ProtocolInfo INFO = new ProtocolInfo(
            "xrce-agent", Set.of(ProtocolInfo.Trait.SERVES_DEVICES), AgentOptions.CHECKS.keySet(), Framing.XRCE_SERIAL);

    @Override
    public ProtocolInfo info() {
        return INFO;
    }

    @Override
    public boolean isPathOption(String key) {
        return key.equals(AgentOptions.REFS);
    }

    @Override
    public void checkOption(String key, String value) {
        AgentOptions.CHECKS.getOrDefault(key, unknown -> {}).accept(value);
    }

    /** A ping or a CREATE_CLIENT, outside any session. */
    @Override
    public boolean recognises(ByteBuffer frame) {
        ByteBuffer bytes = frame.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        Header header = new Header();
        Submessage first = new Submessage();
        if (!header.read(bytes) || !header.outsideSession() || header.stream != Xrce.NO_STREAM) {
            return false;
        }
        first.readToEnd(bytes, header.body, bytes.limit());
        int start = first.payload.octets4();
        return first.id == Xrce.GET_INFO
                ? Xrce.objectOf(start) == Xrce.AGENT_OBJECT
                : first.id == Xrce.CREATE_CLIENT && start == CreateClient.COOKIE;
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        AgentOptions options = AgentOptions.of(link, environment);
        return context -> new AgentEngine(context, options);
    }
}
