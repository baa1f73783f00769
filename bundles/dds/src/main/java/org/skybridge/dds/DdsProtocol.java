package org.skybridge.dds;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.RosEnvironment;
import org.skybridge.dds.context.ServerList;

/** Adds {@code protocol: dds}. */
@Component
public final class DdsProtocol implements Protocol {
    private static final ProtocolInfo INFO = new ProtocolInfo(
            "dds",
            Set.of(ProtocolInfo.Trait.REACHES_ROS, ProtocolInfo.Trait.OWN_SOCKETS),
            Set.of(DiscoveryScope.RANGE, DiscoveryScope.PEERS, ServerList.KEY),
            "");

    private final ParticipantGuids guids;

    public DdsProtocol() {
        this(new SecureRandom());
    }

    /** The generator gives the gateway's identity. */
    public DdsProtocol(Random random) {
        // The vendor id 0, then six random bytes.
        guids = new ParticipantGuids(random.nextLong() >>> 16, 0);
    }

    @Override
    public ProtocolInfo info() {
        return INFO;
    }

    @Override
    public void checkOption(String key, String value) {
        if (key.equals(DiscoveryScope.RANGE)) {
            DiscoveryScope.range(value);
        } else if (key.equals(DiscoveryScope.PEERS)) {
            DiscoveryScope.hosts(key, value);
        } else if (key.equals(ServerList.KEY)) {
            ServerList.ofKey(value);
        }
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        DiscoveryScope reach = DiscoveryScope.of(link.options(), environment);
        RosEnvironment ros = RosEnvironment.of(environment, link.domain() != null, reach);
        return context -> new DdsEngine(context, reach, guids, ros).start();
    }
}
