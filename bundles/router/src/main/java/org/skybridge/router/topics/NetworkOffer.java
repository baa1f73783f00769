package org.skybridge.router.topics;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RuleTable;

/** A topic that is published on a network, or that a rule says is. It owns the routes to other networks. */
final class NetworkOffer extends RouteOwner {
    /** What tells one offer on a network from another. */
    record Key(int domain, String name, String type) {}

    /** One that the network has reported. */
    record Publisher(Topic topic, Mark mark) {}

    private static final Qos UNREPORTED = new Qos(false, false, Qos.DEFAULT.depth());

    final Key key;

    final NetworkTopics network;

    /** Whether a rule names the topic and its type. */
    boolean standing;

    private final FindingSet findings;

    /** What its routes were opened with. It is only ever weakened, since each change costs them their endpoints. */
    private @Nullable Qos carried;

    NetworkOffer(NetworkTopics network, Key key, TopicResolver resolver) {
        super(resolver);
        this.network = network;
        findings = new FindingSet(network.link.health);
        this.key = key;
    }

    private Set<Publisher> publishers() {
        return network.publishers.get(key);
    }

    boolean isPublished() {
        return !publishers().isEmpty();
    }

    void closeIfUnused() {
        if (!isPublished() && !standing) {
            close();
        }
    }

    /** With the QoS that matches every publisher. */
    Topic topic() {
        publishers()
                .forEach(publisher ->
                        carried = matchingBoth(carried, publisher.topic().qos()));
        Qos qos = Objects.requireNonNullElse(carried, UNREPORTED);
        return new Topic(key.domain(), key.name(), key.type(), hashes().last(), qos);
    }

    /** What the publishers announce, or else the empty hash. */
    private SortedSet<String> hashes() {
        SortedSet<String> hashes = new TreeSet<>(isPublished() ? Set.of() : Set.of(""));
        publishers().forEach(publisher -> hashes.add(publisher.topic().hash()));
        return hashes;
    }

    private static Qos matchingBoth(@Nullable Qos first, Qos next) {
        return first == null
                ? next
                : new Qos(first.reliable() && next.reliable(), first.durable() && next.durable(), first.depth());
    }

    @Override
    Map<RouteKey, RouteSpec> wantedRoutes() {
        Map<RouteKey, RouteSpec> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match :
                resolver.table.rules().outOf(network.link.name(), key.name()).matches()) {
            Rule rule = match.rule();
            NetworkTopics to = resolver.network(rule.to());
            if (to == null || to == network || !owns(rule) || addsNothing(to.link, match.name())) {
                continue;
            }
            if (rule.kind() != Rule.Kind.DEFAULT || to.link.domainFor(key.domain()) == key.domain()) {
                addRoutes(wanted, to, match);
            }
        }
        network.directReaders.get(key.name()).forEach(this::checkDirect);
        findings.clearUnrenewed();
        return wanted;
    }

    /** On its own network a vehicle gets only what has its hash. No route sees the rest, so no drop would show it. */
    private void checkDirect(Topic read) {
        String link = network.link.name();
        for (Publisher publisher : publishers()) {
            Topic published = publisher.topic();
            // Another gateway publishes under each hash that its subscribers use.
            if (publisher.mark().equals(Mark.NONE)
                    && read.domain() == key.domain()
                    && published.type().equals(read.type())
                    && !published.hash().equals(read.hash())) {
                findings.raise(
                        "layout_mismatch",
                        link + " " + key.name(),
                        key.name() + ": a publisher on " + link + " has " + layoutOf(published)
                                + " and the vehicle there has " + layoutOf(read)
                                + ", so its commands do not reach that vehicle",
                        "Only a route converts: give the vehicle a link of its own, and name its definitions under that link's 'types'.");
                return;
            }
        }
    }

    private String layoutOf(Topic topic) {
        Layout known = resolver.nodes.types.byHash(topic.type(), topic.hash());
        return known != null ? known.file() : topic.hash().isEmpty() ? "no type hash" : Words.printable(topic.hash());
    }

    /** Publishers with different hashes cross apart, since a transform may treat each layout in its own way. */
    private void addRoutes(Map<RouteKey, RouteSpec> wanted, NetworkTopics to, RuleTable.Match match) {
        Rule rule = match.rule();
        Topic topic = network.topicFor(topic(), new RuleTable.Match(rule, key.name()));
        var target = new Transform.End(to.link.name(), null, to.topicFor(topic, match));
        boolean command = to.link.isCommand(match.name(), resolver.table.commands());
        String subject = network.link.name() + " " + key.name() + " to " + to.link.name();
        Transform.Findings about = (code, problem, advice) -> findings.raise(code, subject, problem, advice);
        for (String hash : hashes()) {
            Topic published = new Topic(topic.domain(), topic.name(), topic.type(), hash, topic.qos());
            var crossing = new Transform.Crossing(
                    new Transform.End(network.link.name(), null, published), target, false, command);

            for (Transform.Conversion conversion : crossings.resolve(crossing, about)) {
                Topic from = conversion.from().match() == HashMatch.DEFAULT ? topic : conversion.from();
                if (!isDenied(match, key.name(), conversion)) {
                    addRoute(wanted, network.source(from, false), to, new RouteSpec(rule, conversion));
                }
            }
        }
    }

    /** Whether other gateways do all that a route would. Without the route, no writer outlives the topic's real ones. */
    private boolean addsNothing(RoutedLink to, String as) {
        var from = new OtherGateways.Place(network.link, key.domain(), key.name());
        OtherGateways gateways = network.nodes.gateways;
        return gateways.isCarriedByAnother(from, to, as)
                || (!standing && publishers().stream().allMatch(each -> gateways.repeats(each.mark(), from, to, as)));
    }

    /** A rule that names a type carries that type alone; an offer with no type leaves it to the rule's standing one. */
    private boolean owns(Rule rule) {
        if (rule.type().isEmpty()) {
            return isPublished();
        }
        return rule.type().equals(key.type())
                || (key.type().isEmpty() && !rule.topic().isLiteral());
    }

    @Override
    void withdraw() {
        findings.close();
        network.forget(this);
    }
}
