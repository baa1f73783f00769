package org.skybridge.router;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/** The endpoints that the router has opened on one network. They belong to topics, and linger when a device goes. */
final class NetworkSide {
    /** Longer than a vehicle takes to reboot, so that ROS 2 sees no rediscovery. */
    static final long LINGER_NS = 15_000_000_000L;

    /** What an outlet must have in common with a route to serve it. */
    record OutletKey(NetworkSide network, Topic topic, Mark mark) {}

    final Side side;
    final Lingering lingering;

    private final Network network;
    private final Nodes nodes;
    private final Resolver resolver;
    private final Map<Topic, NetworkSource> sources = new HashMap<>();
    private final Map<Source, NetworkSource> bySource = new HashMap<>();
    private final Index<Topic, NetworkTarget> idle = new Index<>();
    private final Set<NetworkTarget> targets = new LinkedHashSet<>();
    private final Map<Offer.Key, Offer> offers = new LinkedHashMap<>();
    private final Index<String, Offer> offersByName = new Index<>();

    NetworkSide(Side side, Network network, Nodes nodes, Resolver resolver) {
        this.side = side;
        this.network = network;
        this.nodes = nodes;
        this.resolver = resolver;
        lingering = new Lingering(nodes.loop);
    }

    void onCommandsChanged() {
        network.onCommandsChanged();
    }

    boolean staysOnHost() {
        return network.staysOnHost();
    }

    /** The node that a topic is read into. Routes that ask for the same QoS share it. */
    Source source(Topic topic, boolean forDevice) {
        // Queues belong to routes, so a volatile topic's depth is no reason for a second subscription.
        Qos qos = topic.qos().durable() ? topic.qos() : new Qos(topic.qos().reliable(), false, 1);
        Topic key = new Topic(topic.domain(), topic.name(), topic.type(), qos);
        NetworkSource shared = sources.get(key);
        if (shared == null) {
            shared = new NetworkSource(network, side, resolver.hashes.addTo(topic), nodes, lingering, gone -> {
                sources.remove(key);
                bySource.remove(gone);
            });
            sources.put(key, shared);
            bySource.put(shared.source, shared);
        }
        shared.lingers |= forDevice;
        resolver.touch(shared.source);
        return shared.source;
    }

    /** Subscribes, unsubscribes or lets go, as the source's routes now need. */
    void refresh(Source source) {
        NetworkSource shared = bySource.get(source);
        if (shared != null) {
            shared.refresh();
        }
    }

    /** An outlet for one route: a lingering one, by choice the source's own, or a new one. Null if refused. */
    @Nullable
    NetworkTarget acquire(OutletKey key, Source source) {
        NetworkTarget target = idle.get(key.topic()).stream()
                .filter(candidate -> candidate.mark.equals(key.mark()))
                .max(Comparator.comparing(candidate -> candidate.lastServed(source)))
                .orElse(null);
        String subject = side.name() + " " + key.topic().name();
        if (target == null) {
            try {
                target = new NetworkTarget(this, network, key, nodes.loop, resolver);
            } catch (RefusedException e) {
                side.reportLimit(subject, e);
                return null;
            }
            side.health.clear(Side.LIMIT, subject);
            targets.add(target);
        }
        idle.remove(key.topic(), target);
        target.serve(source);
        return target;
    }

    void onIdle(NetworkTarget target) {
        idle.add(target.topic(), target);
    }

    void onClosed(NetworkTarget target) {
        idle.remove(target.topic(), target);
        targets.remove(target);
    }

    Handle offer(Topic topic, Mark writer) {
        Offer offer = offerOf(new Offer.Key(topic.domain(), topic.name(), topic.type()));
        offer.reports.add(topic);
        offer.writers.add(writer);
        side.relays.onChange(side, writer);
        resolver.hashes.learn(topic);
        changed(offer);
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false) && !side.isClosed()) {
                offer.reports.remove(topic);
                offer.writers.remove(writer);
                side.relays.onChange(side, writer);
                changed(offer);
            }
        };
    }

    /** Keeps an offer for each rule that names a topic and its type. */
    void followRules(RuleTable rules) {
        List<Offer> before =
                offers.values().stream().filter(offer -> offer.standing).toList();
        before.forEach(offer -> offer.standing = false);
        for (Rule rule : rules.typedFrom(side.name())) {
            offerOf(new Offer.Key(side.domain(), rule.topic().toString(), rule.type())).standing = true;
        }
        before.forEach(this::changed);
    }

    private Offer offerOf(Offer.Key key) {
        return offers.computeIfAbsent(key, unused -> {
            Offer offer = new Offer(this, key, resolver);
            offersByName.add(key.name(), offer);
            resolver.addSoon(offer);
            return offer;
        });
    }

    /** The engine is in the middle of its own work, so the router calls back into it only later. */
    private void changed(Offer offer) {
        resolver.reviseSoon(offer);
        resolver.reviseReadersOf(side, offer.key.name());
        resolver.later(() -> {
            if (offer.reports.isEmpty() && !offer.standing && offers.remove(offer.key, offer)) {
                offersByName.remove(offer.key.name(), offer);
                offer.close();
            }
        });
    }

    @Nullable
    Topic offered(int domain, String name) {
        return offersByName.get(name).stream()
                .filter(offer -> offer.key.domain() == domain && !offer.reports.isEmpty())
                .map(Offer::topic)
                .findFirst()
                .orElse(null);
    }

    /** The other gateways that write a topic here. */
    List<Mark> gatewayWriters(int domain, String name) {
        return offersByName.get(name).stream()
                .filter(offer -> offer.key.domain() == side.domainFor(domain) || offer.key.domain() == domain)
                .flatMap(offer -> offer.writers.stream())
                .filter(writer -> !writer.equals(Mark.NONE))
                .toList();
    }

    List<Topic> offered() {
        return offers.values().stream()
                .filter(offer -> !offer.reports.isEmpty())
                .map(Offer::topic)
                .toList();
    }

    /** Call it when the side is detached, so that only its own offers still have routes here. */
    void close() {
        List.copyOf(offers.values()).forEach(Offer::close);
        offers.clear();
        List.copyOf(sources.values()).forEach(NetworkSource::close);
        List.copyOf(targets).forEach(NetworkTarget::close);
    }
}
