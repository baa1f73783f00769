package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RuleTable;

/** A topic that is published on a network, or that a rule says is. It owns the routes to other networks. */
final class NetworkOffer extends RouteOwner {
    /** What tells one offer on a network from another. */
    record Key(int domain, String name, String type) {}

    private static final Qos UNREPORTED = new Qos(false, false, Qos.DEFAULT.depth());

    final Key key;

    /** One entry for each publisher that the network has reported. */
    final List<Topic> reports = new ArrayList<>(1);

    /** The mark of each of them. */
    final List<Mark> writers = new ArrayList<>(1);

    /** Whether a rule names the topic and its type. */
    boolean standing;

    private final NetworkTopics network;

    /** What its routes were opened with. It is only ever weakened, since each change costs them their endpoints. */
    private @Nullable Qos carried;

    NetworkOffer(NetworkTopics network, Key key, TopicResolver resolver) {
        super(resolver);
        this.network = network;
        this.key = key;
    }

    void closeIfUnused() {
        if (reports.isEmpty() && !standing) {
            close();
        }
    }

    /** With the QoS that matches every publisher. */
    Topic topic() {
        for (Topic report : reports) {
            carried = matchingBoth(carried, report.qos());
        }
        String hash =
                reports.stream().map(Topic::hash).max(Comparator.naturalOrder()).orElse("");
        return new Topic(key.domain(), key.name(), key.type(), hash, Objects.requireNonNullElse(carried, UNREPORTED));
    }

    private static Qos matchingBoth(@Nullable Qos first, Qos next) {
        return first == null
                ? next
                : new Qos(first.reliable() && next.reliable(), first.durable() && next.durable(), first.depth());
    }

    @Override
    Map<RouteKey, Rule> wantedRoutes() {
        Map<RouteKey, Rule> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match :
                resolver.table.rules().outOf(network.link.name(), key.name()).matches()) {
            Rule rule = match.rule();
            NetworkTopics to = resolver.network(rule.to());
            if (to == null || to == network || !owns(rule)) {
                continue;
            }
            if (addsNothing(to.link, match.name())) {
                continue;
            }
            if (rule.kind() != Rule.Kind.DEFAULT || to.link.domainFor(key.domain()) == key.domain()) {
                TopicSource source =
                        network.source(network.topicFor(topic(), new RuleTable.Match(rule, key.name())), false);
                addRoute(
                        wanted,
                        source,
                        to,
                        new Transform.Form(to.topicFor(source.topic, match), SampleRoute.UNCHANGED),
                        rule);
            }
        }
        return wanted;
    }

    /** Whether other gateways do all that a route would. Without the route, no writer outlives the topic's real ones. */
    private boolean addsNothing(RoutedLink to, String as) {
        var from = new OtherGateways.Place(network.link, key.domain(), key.name());
        return resolver.gateways.isCarriedByAnother(from, to, as)
                || (!standing && writers.stream().allMatch(writer -> resolver.gateways.repeats(writer, from, to, as)));
    }

    /** A rule that names a type carries that type alone; an offer with no type leaves it to the rule's standing one. */
    private boolean owns(Rule rule) {
        if (rule.type().isEmpty()) {
            return !reports.isEmpty();
        }
        return rule.type().equals(key.type())
                || (key.type().isEmpty() && !rule.topic().isLiteral());
    }

    @Override
    void withdraw() {
        network.forget(this);
    }
}
