package org.skybridge.router.topics;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RuleTable;

/** The endpoints that the router has opened on one network. They belong to topics, and stay open for a while when a device goes. */
public final class NetworkTopics {

    /** What an outlet must have in common with a route to serve it. */
    record OutletKey(NetworkTopics network, Topic topic, Mark mark) {}

    /** One vehicle's subscription. Two may have the same topic. */
    static final class DirectReader {
        final Topic topic;

        DirectReader(Topic topic) {
            this.topic = topic;
        }
    }

    final RoutedLink link;
    final Backlog backlog;
    final IdleEndpoints idleEndpoints;

    /** The topics that vehicles read on this network itself, by name. */
    final MultiMap<String, DirectReader> directReaders = new MultiMap<>();

    private final Network network;
    private final TopicNodes nodes;
    private final TopicResolver resolver;
    private final Map<Topic, NetworkSubscription> sources = new HashMap<>();
    private final Map<TopicSource, NetworkSubscription> bySource = new HashMap<>();
    private final MultiMap<Topic, NetworkWriter> idle = new MultiMap<>();
    private final Set<NetworkWriter> targets = new LinkedHashSet<>();
    private final Map<NetworkOffer.Key, NetworkOffer> offers = new LinkedHashMap<>();
    private final MultiMap<String, NetworkOffer> offersByName = new MultiMap<>();

    private boolean closed;

    NetworkTopics(LinkTopics topics, Network network, TopicResolver resolver) {
        this.network = network;
        link = topics.link;
        backlog = topics.backlog;
        nodes = resolver.nodes;
        this.resolver = resolver;
        idleEndpoints = new IdleEndpoints(nodes.loop);
    }

    /** A topic as a rule names it here: in this network's domain, with the rule's type and QoS. */
    Topic topicFor(Topic topic, RuleTable.Match match) {
        Rule rule = match.rule();
        Qos qos = new Qos(
                Objects.requireNonNullElse(rule.limits().reliable(), topic.qos().reliable()),
                Objects.requireNonNullElse(rule.limits().durable(), topic.qos().durable()),
                topic.qos().depth(),
                rule.limits().timing());
        return new Topic(
                link.domainFor(topic.domain()), match.name(), topic.type().isEmpty() ? rule.type() : topic.type(), qos);
    }

    /** The node that a topic is read into. Routes that ask for the same QoS share it. */
    TopicSource source(Topic topic, boolean forDevice) {
        // Queues belong to routes, so a volatile topic's depth is no reason for a second subscription.
        Qos qos = topic.qos().durable() ? topic.qos() : new Qos(topic.qos().reliable(), false, 1);
        Topic key = new Topic(topic.domain(), topic.name(), topic.type(), topic.hash(), qos, topic.match());
        NetworkSubscription shared = sources.get(key);
        if (shared == null) {
            shared = new NetworkSubscription(
                    network, link, resolver.types.withHash(topic), nodes, idleEndpoints, gone -> {
                        sources.remove(key);
                        bySource.remove(gone);
                    });
            sources.put(key, shared);
            bySource.put(shared.source, shared);
        }
        shared.servedDevice |= forDevice;
        resolver.touch(shared.source);
        return shared.source;
    }

    /** Subscribes, unsubscribes or lets go, as the source's routes now need. */
    void refresh(TopicSource source) {
        NetworkSubscription shared = bySource.get(source);
        if (shared != null) {
            shared.refresh();
        }
    }

    /** An outlet for one route: a lingering one, by choice the source's own, or a new one. Null if refused. */
    @Nullable
    NetworkWriter acquire(OutletKey key, TopicSource source) {
        NetworkWriter target = idle.get(key.topic()).stream()
                .filter(candidate -> candidate.mark.equals(key.mark()))
                .max(Comparator.comparing(candidate -> candidate.lastServed(source)))
                .orElse(null);
        String subject = link.name() + " " + key.topic().name();
        if (target == null) {
            try {
                target = new NetworkWriter(this, network, key, nodes.loop, resolver);
            } catch (RefusedException e) {
                if (key.topic().type().isEmpty()) {
                    link.reportUntyped(subject, source.link.name(), source.topic.name(), e);
                } else {
                    link.reportLimit(subject, e);
                }
                return null;
            }
            link.clearLimit(subject);
            targets.add(target);
        }
        idle.remove(key.topic(), target);
        target.serve(source);
        return target;
    }

    void onIdle(NetworkWriter target) {
        idle.add(target.topic(), target);
    }

    void onClosed(NetworkWriter target) {
        idle.remove(target.topic(), target);
        targets.remove(target);
    }

    public Handle offer(Topic topic, Mark writer) {
        NetworkOffer offer = offerOf(new NetworkOffer.Key(topic.domain(), topic.name(), topic.type()));
        offer.reports.add(topic);
        offer.writers.add(writer);
        Handle noted = resolver.gateways.noteWriter(link, topic, writer);
        resolver.types.learn(topic);
        changed(offer);
        return Handle.once(() -> {
            noted.close();
            if (!closed) {
                offer.reports.remove(topic);
                offer.writers.remove(writer);
                changed(offer);
            }
        });
    }

    Handle noteDirectReader(Topic topic) {
        DirectReader reader = new DirectReader(topic);
        Runnable revise = () ->
                offersByName.get(topic.name()).stream().filter(offer -> !closed).forEach(resolver::reviseInBackground);
        directReaders.add(topic.name(), reader);
        revise.run();
        return () -> {
            directReaders.remove(topic.name(), reader);
            revise.run();
        };
    }

    /** Keeps an offer for each rule that names a topic and its type. */
    void followRules() {
        List<NetworkOffer> before =
                offers.values().stream().filter(offer -> offer.standing).toList();
        before.forEach(offer -> offer.standing = false);
        for (Rule rule : resolver.table.rules().typedFrom(link.name())) {
            offerOf(new NetworkOffer.Key(
                            link.domainFor(resolver.table.defaultDomain()),
                            rule.topic().toString(),
                            rule.type()))
                    .standing = true;
        }
        before.forEach(this::changed);
    }

    private NetworkOffer offerOf(NetworkOffer.Key key) {
        return offers.computeIfAbsent(key, unused -> {
            NetworkOffer offer = new NetworkOffer(this, key, resolver);
            offersByName.add(key.name(), offer);
            resolver.add(offer);
            return offer;
        });
    }

    /** The engine is in the middle of its own work, so the router calls back into it only later. */
    private void changed(NetworkOffer offer) {
        resolver.reviseInBackground(offer);
        resolver.reviseReadersOf(link, offer.key.name());
    }

    void forget(NetworkOffer offer) {
        offers.remove(offer.key, offer);
        offersByName.remove(offer.key.name(), offer);
    }

    @Nullable
    Topic offered(int domain, String name) {
        return offersByName.get(name).stream()
                .filter(offer -> offer.key.domain() == domain && !offer.reports.isEmpty())
                .map(NetworkOffer::topic)
                .findFirst()
                .orElse(null);
    }

    /** What the publishers of a topic announce. */
    Stream<String> hashesOf(Topic topic) {
        NetworkOffer offer = offers.get(new NetworkOffer.Key(topic.domain(), topic.name(), topic.type()));
        return offer == null ? Stream.empty() : offer.reports.stream().map(Topic::hash);
    }

    List<Topic> offered() {
        return offers.values().stream()
                .filter(offer -> !offer.reports.isEmpty())
                .map(NetworkOffer::topic)
                .toList();
    }

    /** Call it when the link is detached, so that only its own offers still have routes here. */
    void close() {
        closed = true;
        List.copyOf(offers.values()).forEach(NetworkOffer::close);
        offers.clear();
        List.copyOf(sources.values()).forEach(NetworkSubscription::close);
        List.copyOf(targets).forEach(NetworkWriter::close);
    }
}
