package org.skybridge.bridge;

import static org.skybridge.api.link.ProtocolInfo.Trait.DIALS;
import static org.skybridge.api.link.ProtocolInfo.Trait.OWN_SOCKETS;
import static org.skybridge.api.link.ProtocolInfo.Trait.REACHES_ROS;
import static org.skybridge.api.link.ProtocolInfo.Trait.SERVES_DEVICES;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.text.Words;

/** Records the plans that it is given. */
final class FakeLinks implements Links {
    private static final List<String> SCHEMES = List.of("serial", "tcp", "tcp-listen", "tls", "udp", "udp-listen");

    final List<ProtocolInfo> protocols = new CopyOnWriteArrayList<>(List.of(
            new ProtocolInfo(
                    "xrce-agent",
                    Set.of(SERVES_DEVICES),
                    Set.of("refs", "session_timeout", "stream_history", "devices", "remap", "clock"),
                    ""),
            new ProtocolInfo(
                    "xrce-client",
                    Set.of(REACHES_ROS, DIALS, ProtocolInfo.Trait.ACTS_AS_DEVICE),
                    Set.of("key", "mtu", "participant"),
                    ""),
            new ProtocolInfo("zenoh-router", Set.of(SERVES_DEVICES, REACHES_ROS), Set.of("lease", "max_age"), ""),
            new ProtocolInfo("zenoh-client", Set.of(DIALS), Set.of("lease", "max_age"), ""),
            new ProtocolInfo("dds", Set.of(REACHES_ROS, OWN_SOCKETS), Set.of("range", "peers"), "")));
    final List<Plan> applied = new CopyOnWriteArrayList<>();
    final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    volatile boolean transportsStopped;
    volatile boolean portIsBusy;

    @Override
    public List<ProtocolInfo> protocols() {
        return protocols;
    }

    @Override
    public void checkAddress(String protocol, LinkUri uri) {
        if (transportsStopped || !SCHEMES.contains(uri.scheme())) {
            throw new RefusedException(Words.unknown("scheme", uri.scheme(), SCHEMES));
        }
    }

    @Override
    public Protocol protocol(String name) {
        return new Protocol() {
            @Override
            public ProtocolInfo info() {
                throw new UnsupportedOperationException();
            }

            @Override
            public void checkOption(String key, String value) {
                List<String> ranges = List.of("localhost", "host", "subnet");
                if (key.equals("range") && !ranges.contains(value)) {
                    throw new RefusedException(Words.unknown("range", value, ranges));
                }
            }

            @Override
            public boolean isPathOption(String key) {
                return key.equals("refs");
            }

            @Override
            public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
                throw new UnsupportedOperationException();
            }
        };
    }

    @Override
    public boolean isPathParameter(String scheme, String key) {
        return !transportsStopped && scheme.equals("tls") && !key.equals("name");
    }

    @Override
    public Handle onProviderAdded(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public void apply(Plan plan) {
        if (portIsBusy) {
            throw new RefusedException("the port is in use");
        }
        applied.add(plan);
    }

    @Override
    public Plan plan() {
        return applied.isEmpty() ? Plan.EMPTY : applied.get(applied.size() - 1);
    }

    @Override
    public void swap(String link, LinkUri uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<LinkInfo> links() {
        return List.of();
    }

    @Override
    public List<SessionInfo> sessions() {
        return List.of();
    }

    @Override
    public List<Finding> findings() {
        return List.of();
    }
}
