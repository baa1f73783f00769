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
import org.skybridge.api.registry.TopicId;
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

    final RoutedLink link;
    final Backlog backlog;
    final Network network;
    final TopicNodes nodes;
    final TopicResolver resolver;
    final IdleEndpoints idleEndpoints;

    /** The topics that vehicles read on this network itself, by name. */
    final MultiMap<String, Topic> directReaders = new MultiMap<>();

    final MultiMap<NetworkOffer.Key, NetworkOffer.Publisher> publishers = new MultiMap<>();

    /** The writers that have no route. */
    final MultiMap<Topic, NetworkWriter> idle = new MultiMap<>();

    final Map<Topic, NetworkSubscription> subscriptions = new HashMap<>();

    private final Set<NetworkWriter> targets = new LinkedHashSet<>();
    private final Map<NetworkOffer.Key, NetworkOffer> offers = new LinkedHashMap<>();
    private final MultiMap<String, NetworkOffer> offersByName = new MultiMap<>();
    private boolean closed;

    NetworkTopics(RoutedLink link, Backlog backlog, Network network, TopicResolver resolver) {
        this.link = link;
        this.backlog = backlog;
        this.network = network;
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
        TopicId node = new TopicId(link.name(), "", topic.domain(), topic.name(), 0);
        NetworkSubscription shared = subscriptions.computeIfAbsent(
                key, unused -> new NetworkSubscription(this, key, nodes.types.withHash(topic), node));
        shared.servedDevice |= forDevice;
        resolver.touch(shared);
        return shared;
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
                target = new NetworkWriter(this, key.topic(), key.mark());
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

    void onClosed(NetworkWriter target) {
        idle.remove(target.topic, target);
        targets.remove(target);
    }

    public Handle offer(Topic topic, Mark writer) {
        NetworkOffer offer = offerOf(new NetworkOffer.Key(topic.domain(), topic.name(), topic.type()));
        Handle noted = nodes.gateways.noteWriter(link, topic, writer);
        nodes.types.learn(topic);
        Handle published = publishers.hold(offer.key, new NetworkOffer.Publisher(topic, writer), () -> changed(offer));
        return () -> {
            noted.close();
            published.close();
        };
    }

    Handle noteDirectReader(Topic topic) {
        Runnable revise = () -> offersByName.get(topic.name()).forEach(resolver::reviseInBackground);
        return directReaders.hold(topic.name(), topic, revise);
    }

    /** Keeps an offer for each rule that names a topic and its type. */
    void followRules() {
        List<NetworkOffer> before =
                offers.values().stream().filter(offer -> offer.standing).toList();
        before.forEach(offer -> offer.standing = false);
        for (Rule rule : resolver.table.rules().typedFrom(link.name())) {
            int domain = link.domainFor(resolver.table.defaultDomain());
            offerOf(new NetworkOffer.Key(domain, rule.topic().toString(), rule.type())).standing = true;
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
        if (!closed) {
            resolver.reviseInBackground(offer);
            resolver.reviseReadersOf(link, offer.key.name());
        }
    }

    void forget(NetworkOffer offer) {
        offers.remove(offer.key, offer);
        offersByName.remove(offer.key.name(), offer);
    }

    @Nullable
    Topic offered(int domain, String name) {
        return offersByName.get(name).stream()
                .filter(offer -> offer.key.domain() == domain && offer.isPublished())
                .map(NetworkOffer::topic)
                .findFirst()
                .orElse(null);
    }

    /** What the publishers of a topic announce. */
    Stream<String> hashesOf(Topic topic) {
        var key = new NetworkOffer.Key(topic.domain(), topic.name(), topic.type());
        return publishers.get(key).stream().map(publisher -> publisher.topic().hash());
    }

    List<Topic> offered() {
        return offers.values().stream()
                .filter(NetworkOffer::isPublished)
                .map(NetworkOffer::topic)
                .toList();
    }

    /** Call it when the link is detached, so that only its own offers still have routes here. */
    void close() {
        closed = true;
        List.copyOf(offers.values()).forEach(NetworkOffer::close);
        List.copyOf(subscriptions.values()).forEach(NetworkSubscription::end);
        List.copyOf(targets).forEach(NetworkWriter::close);
    }
}
