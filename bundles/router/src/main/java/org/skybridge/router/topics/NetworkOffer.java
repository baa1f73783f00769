package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    private static final Qos UNREPORTED = new Qos(false, false, Qos.DEFAULT.depth());

    final Key key;

    /** One entry for each publisher that the network has reported. */
    final List<Topic> reports = new ArrayList<>(1);

    /** The mark of each of them. */
    final List<Mark> writers = new ArrayList<>(1);

    /** Whether a rule names the topic and its type. */
    boolean standing;

    private final NetworkTopics network;
    private final FindingSet findings;

    /** What its routes were opened with. It is only ever weakened, since each change costs them their endpoints. */
    private @Nullable Qos carried;

    NetworkOffer(NetworkTopics network, Key key, TopicResolver resolver) {
        super(resolver);
        this.network = network;
        findings = new FindingSet(network.link.health);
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
    Map<RouteKey, RouteSpec> wantedRoutes() {
        Map<RouteKey, RouteSpec> wanted = new LinkedHashMap<>();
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
                addRoutes(wanted, to, match);
            }
        }
        network.directReaders.get(key.name()).forEach(reader -> checkDirect(reader.topic));
        findings.clearUnrenewed();
        return wanted;
    }

    /** On its own network a vehicle gets only what has its hash. No route sees the rest, so no drop would show it. */
    private void checkDirect(Topic read) {
        String link = network.link.name();
        IntStream.range(0, reports.size())
                // Another gateway publishes under each hash that its subscribers use.
                .filter(index ->
                        read.domain() == key.domain() && writers.get(index).equals(Mark.NONE))
                .mapToObj(reports::get)
                .filter(published -> published.type().equals(read.type())
                        && !published.hash().equals(read.hash()))
                .limit(1)
                .forEach(
                        published -> findings.raise(
                                "layout_mismatch",
                                link + " " + key.name(),
                                key.name() + ": a publisher on " + link + " has " + layoutOf(published)
                                        + " and the vehicle there has " + layoutOf(read)
                                        + ", so its commands do not reach that vehicle",
                                "Only a route converts: give the vehicle a link of its own, and name its definitions under that link's 'types'."));
    }

    private String layoutOf(Topic topic) {
        Layout known = resolver.types.byHash(topic.type(), topic.hash());
        return known != null ? known.file() : topic.hash().isEmpty() ? "no type hash" : Words.printable(topic.hash());
    }

    /** Publishers with different hashes cross apart, since a transform may treat each layout in its own way. */
    private void addRoutes(Map<RouteKey, RouteSpec> wanted, NetworkTopics to, RuleTable.Match match) {
        Rule rule = match.rule();
        Topic topic = network.topicFor(topic(), new RuleTable.Match(rule, key.name()));
        var target = new Transform.End(to.link.name(), null, to.topicFor(topic, match));
        boolean command = to.link.isCommand(match.name(), resolver.table.commands());
        Set<String> hashes = reports.stream().map(Topic::hash).collect(Collectors.toCollection(TreeSet::new));
        for (String hash : hashes.isEmpty() ? Set.of("") : hashes) {
            Topic published = new Topic(topic.domain(), topic.name(), topic.type(), hash, topic.qos());
            var crossing = new Transform.Crossing(
                    new Transform.End(network.link.name(), null, published), target, false, command);
            Transform.Findings about = (code, problem, advice) -> findings.raise(
                    code, network.link.name() + " " + key.name() + " to " + to.link.name(), problem, advice);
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
        findings.close();
        network.forget(this);
    }
}
