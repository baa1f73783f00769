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
import org.skybridge.internal.text.Words;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.Ports;
import org.skybridge.link.context.Providers;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.failover.AddressChange;
import org.skybridge.link.host.Host;
import org.skybridge.link.store.SessionFolder;
import org.skybridge.link.wire.Wire;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gateway's links. One change runs at a time: it is prepared on the caller's thread, and made between two turns. */
public final class LinkManager implements Links, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(LinkManager.class);

    private final Loop loop;
    private final Providers providers = new Providers();
    private final SharedParts shared;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    private final LinkHealth localHealth = new LinkHealth(TopicId.LOCAL);
    private final Handle local;

    /** On the loop. */
    private final Map<String, Link> links = new LinkedHashMap<>();

    private volatile Plan plan = Plan.EMPTY;

    public LinkManager(
            Loop loop,
            Buffers buffers,
            ReplaceableRouter router,
            Map<String, String> environment,
            SessionFolder sessions,
            Host host) {
        this.loop = loop;
        shared = new SharedParts(new LinkServices(loop, buffers, providers, host), router, sessions, environment);
        LinkSpec localSpec = new LinkSpec(TopicId.LOCAL, TopicId.LOCAL, List.of(), null, "", Map.of());
        local = loop.call("start the links", () -> router.attach(localSpec, localHealth));
    }

    public void add(Protocol protocol) {
        added(() -> providers.protocols.add(protocol));
    }

    public void add(Transport transport) {
        added(() -> providers.transports.add(transport));
    }

    public void add(Framing framing) {
        added(() -> providers.framings.add(framing));
    }

    public void remove(Protocol protocol) {
        changeProviders(() -> providers.protocols.remove(protocol));
    }

    /** Open wires stay, unless they are of the transport's own classes. */
    public void remove(Transport transport) {
        changeProviders(() -> {
            providers.transports.remove(transport);
            for (Link link : links.values()) {
                link.wires.open().stream()
                        .filter(wire ->
                                transport.schemes().contains(wire.address.uri().scheme())
                                        && Ports.needs(wire.port, transport))
                        .forEach(wire -> wire.fail("its transport stopped"));
            }
        });
    }

    public void remove(Framing framing) {
        changeProviders(() -> providers.framings.remove(framing));
    }

    /** Makes a change that may let a refused plan be applied, and then tells the listeners. */
    void added(Runnable change) {
        changeProviders(change);
        listeners.forEach(Runnable::run);
    }

    private void changeProviders(Runnable change) {
        loop.run("change a provider", () -> {
            change.run();
            links.values().forEach(Link::followProviders);
        });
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
    public synchronized void apply(Plan next) {
        PlanChange change = new PlanChange(shared, snapshots(), next);
        try {
            change.prepare();
            loop.run("apply a plan", () -> change.commit(links));
            plan = next;
        } finally {
            change.undo();
        }
    }

    private Map<String, PlanChange.Snapshot> snapshots() {
        return loop.call("list links", () -> {
            Map<String, PlanChange.Snapshot> snapshots = new HashMap<>();
            links.forEach((name, link) -> {
                List<LinkAddress> open =
                        link.wires.open().stream().map(Wire::address).toList();
                snapshots.put(name, new PlanChange.Snapshot(link, link.spec, open));
            });
            return snapshots;
        });
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public synchronized void swap(String name, LinkUri uri) {
        Map<String, PlanChange.Snapshot> running = snapshots();
        PlanChange.Snapshot old = running.get(name);
        if (old == null) {
            throw new RefusedException(Words.unknown("link", name, running.keySet()));
        }
        // Back at the file's address, the link has the file's fallbacks again.
        List<LinkUri> uris = old.spec().at().indexOf(uri) == 0 ? old.spec().at() : List.of(uri);
        List<LinkAddress> addresses = providers.addresses(old.link().scope.protocol, uris);
        running.forEach((other, snapshot) -> {
            if (!other.equals(name) && snapshot.open().stream().anyMatch(addresses.get(0)::sharesPortWith)) {
                throw new RefusedException(uri + " is in use by link '" + other + "'");
            }
        });
        AddressChange change = new AddressChange(providers, addresses);
        try {
            change.prepare(old.open(), false);
            loop.run("swap a link", () -> old.link().wires.moveTo(change));
        } catch (RefusedException e) {
            change.undo();
            throw e;
        }
        LOG.info("{}: swapped to {}", name, uri);
    }

    @Override
    public List<LinkInfo> links() {
        return loop.call("list links", () -> {
            List<LinkInfo> infos = new ArrayList<>();
            links.values().forEach(link -> infos.add(link.info()));
            // It has no wire and no session, so it is worth a line only for its losses.
            Map<String, Long> drops = localHealth.dropped();
            if (!drops.isEmpty()) {
                infos.add(new LinkInfo(
                        TopicId.LOCAL, TopicId.LOCAL, "", "", LinkState.UP, "up", 0, 0, 0, 0, 0, 0, drops));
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
            links.values().forEach(link -> findings.addAll(link.scope.health.findings()));
            return findings;
        });
    }

    @Override
    public synchronized void close() {
        loop.run("stop the links", () -> {
            links.values().forEach(Link::close);
            links.clear();
            local.close();
            shared.router().apply(Plan.EMPTY);
        });
        shared.services().host.close();
        shared.sessions().close();
    }
}
