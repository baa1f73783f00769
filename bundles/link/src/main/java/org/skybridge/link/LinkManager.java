package org.skybridge.link;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.text.Words;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.Providers;
import org.skybridge.link.failover.PreparedPort;
import org.skybridge.link.host.Host;
import org.skybridge.link.host.ThisHost;
import org.skybridge.link.store.SessionFolder;
import org.skybridge.link.wire.Wire;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gateway's links. One change runs at a time: it is prepared on the caller's thread, and made between two turns. */
public final class LinkManager implements Links, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(LinkManager.class);

    private final Loop loop;
    private final Router router;
    private final Map<String, String> environment;
    private final Providers providers = new Providers();
    private final LinkServices services;
    private final SessionFolder sessions;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final Object changing = new Object();
    private final LinkHealth localHealth = new LinkHealth(TopicId.LOCAL);
    private final Handle local;

    // On the loop.
    private final Map<String, Link> links = new LinkedHashMap<>();
    private final Map<String, Handle> awaitedFramings = new HashMap<>();

    private volatile Plan plan = Plan.EMPTY;

    public LinkManager(Loop loop, Buffers buffers, Router router, Map<String, String> environment) {
        this(loop, buffers, router, environment, new SessionFolder(loop, null, ""));
    }

    public LinkManager(
            Loop loop, Buffers buffers, Router router, Map<String, String> environment, SessionFolder sessions) {
        this(loop, buffers, router, environment, sessions, new ThisHost());
    }

    public LinkManager(
            Loop loop,
            Buffers buffers,
            Router router,
            Map<String, String> environment,
            SessionFolder sessions,
            Host host) {
        this.loop = loop;
        this.router = router;
        this.environment = environment;
        services = new LinkServices(loop, buffers, providers, host);
        this.sessions = sessions;
        LinkSpec localSpec = new LinkSpec(TopicId.LOCAL, TopicId.LOCAL, List.of(), null, "", Map.of());
        local = loop.call("start the links", () -> router.attach(localSpec, localHealth));
    }

    public void add(Protocol protocol) {
        added(() -> {
            providers.protocols.add(protocol);
            links.values().forEach(Link::followProtocols);
        });
    }

    public void remove(Protocol protocol) {
        loop.run("remove a protocol", () -> {
            providers.protocols.remove(protocol);
            links.values().forEach(Link::followProtocols);
        });
    }

    public void add(Transport transport) {
        added(() -> {
            providers.transports.add(transport);
            links.values().forEach(link -> link.wires.superviseSoon());
        });
    }

    /** Open wires stay, unless they are of the transport's own classes. */
    public void remove(Transport transport) {
        loop.run("remove a transport", () -> {
            providers.transports.remove(transport);
            for (Wire wire : wires()) {
                if (transport.schemes().contains(wire.address.uri().scheme())
                        && wire.isMadeBy(transport.getClass().getProtectionDomain())) {
                    wire.listener.onLost(wire, "its transport stopped");
                }
            }
        });
    }

    public void add(Framing framing) {
        added(() -> {
            providers.framings.add(framing);
            wiresFramedBy(framing).forEach(Wire::reconfigure);
            Handle hold = awaitedFramings.remove(framing.name());
            if (hold != null) {
                hold.close();
            }
        });
    }

    public void remove(Framing framing) {
        loop.run("remove a framing", () -> {
            providers.framings.remove(framing);
            List<Wire> affected = wiresFramedBy(framing);
            affected.forEach(Wire::reconfigure);
            // Samples for these wires would overrun their queues, so they wait in the other links' sockets.
            if (!affected.isEmpty() && providers.framing(framing.name()) == null) {
                awaitedFramings.computeIfAbsent(framing.name(), unused -> loop.holdInput(Link.HOLD_NS));
            }
        });
    }

    /** Makes a change on the loop that may let a refused plan be applied, and then tells the listeners. */
    void added(Runnable change) {
        loop.run("add a provider", change);
        listeners.forEach(Runnable::run);
    }

    private List<Wire> wires() {
        return links.values().stream()
                .flatMap(link -> link.wires.open().stream())
                .toList();
    }

    private List<Wire> wiresFramedBy(Framing framing) {
        return wires().stream()
                .filter(wire -> wire.address.framing().equals(framing.name()))
                .toList();
    }

    @Override
    public List<ProtocolInfo> protocols() {
        return providers.protocols.stream().map(Protocol::info).toList();
    }

    @Override
    public void checkAddress(String protocol, LinkUri uri) {
        LinkAddress unused =
                providers.address(providers.requireProtocol(protocol).info(), uri);
    }

    @Override
    public Protocol protocol(String name) {
        return providers.requireProtocol(name);
    }

    @Override
    public @Nullable MessageType frameType(String name) {
        return providers.protocols.stream()
                .map(protocol -> protocol.frameType(name))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Override
    public boolean isPathParameter(String scheme, String key) {
        Transport transport = providers.transport(scheme);
        return transport != null && transport.isPathParameter(key);
    }

    @Override
    public Handle onProviderAdded(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public void apply(Plan next) {
        synchronized (changing) {
            PlanChange change = new PlanChange(services, sessions, environment, snapshots(), next);
            try {
                change.prepare();
                loop.run("apply a plan", () -> change.commit(links, router));
                plan = next;
            } finally {
                change.undo();
            }
        }
    }

    private Map<String, PlanChange.Snapshot> snapshots() {
        return loop.call("list links", () -> {
            Map<String, PlanChange.Snapshot> snapshots = new HashMap<>();
            links.forEach((name, link) -> snapshots.put(
                    name,
                    new PlanChange.Snapshot(
                            link,
                            link.spec,
                            link.wires.open().stream().map(wire -> wire.address).toList())));
            return snapshots;
        });
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public void swap(String name, LinkUri uri) {
        synchronized (changing) {
            Map<String, PlanChange.Snapshot> running = snapshots();
            PlanChange.Snapshot old = running.get(name);
            if (old == null) {
                throw new RefusedException(Words.unknown("link", name, running.keySet()));
            }
            Link link = old.link();
            LinkAddress address = providers.address(link.protocol, uri);
            running.forEach((other, snapshot) -> {
                if (!other.equals(name) && snapshot.open().stream().anyMatch(address::sharesPortWith)) {
                    throw new RefusedException(uri + " is in use by link '" + other + "'");
                }
            });
            // Back at the file's address, the link has the file's fallbacks again.
            List<LinkAddress> addresses = uri.equals(old.spec().at().get(0))
                    ? old.spec().at().stream()
                            .map(at -> providers.address(link.protocol, at))
                            .toList()
                    : List.of(address);
            PreparedPort prepared = PreparedPort.of(services, old.open(), address, false);
            try {
                loop.run("swap a link", () -> link.wires.moveTo(addresses, prepared));
            } catch (RefusedException e) {
                prepared.undo();
                throw e;
            }
            LOG.info("{}: swapped to {}", name, uri);
        }
    }

    @Override
    public List<LinkInfo> links() {
        return loop.call("list links", () -> {
            List<LinkInfo> infos = new ArrayList<>();
            links.values().forEach(link -> infos.add(link.info()));
            // It has no wire and no session, so it is worth a line only for its losses.
            if (!localHealth.dropped().isEmpty()) {
                infos.add(new LinkInfo(
                        TopicId.LOCAL,
                        TopicId.LOCAL,
                        "",
                        "",
                        LinkState.UP,
                        "up",
                        0,
                        0,
                        0,
                        0,
                        0,
                        0,
                        localHealth.dropped()));
            }
            return infos;
        });
    }

    @Override
    public List<SessionInfo> sessions() {
        return loop.call(
                "list sessions",
                () -> links.values().stream()
                        .flatMap(link -> link.sessions().stream())
                        .toList());
    }

    @Override
    public List<Finding> findings() {
        return loop.call("list findings", () -> {
            List<Finding> findings = new ArrayList<>(localHealth.findings());
            links.values().forEach(link -> findings.addAll(link.health.findings()));
            return findings;
        });
    }

    @Override
    public void close() {
        synchronized (changing) {
            loop.run("stop the links", () -> {
                links.values().forEach(Link::close);
                links.clear();
                awaitedFramings.values().forEach(Handle::close);
                local.close();
                router.apply(Plan.EMPTY);
            });
            services.close();
            sessions.close();
        }
    }
}
