package org.skybridge.router;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/** A topic that is published on a network, or that a rule says is. It anchors the routes to other networks. */
final class Offer extends Anchor {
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

    private final NetworkSide network;

    /** What its routes were opened with. It only ever gives way, since each change costs them their endpoints. */
    private @Nullable Qos carried;

    Offer(NetworkSide network, Key key, Resolver resolver) {
        super(resolver);
        this.network = network;
        this.key = key;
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
    Map<Leg, Rule> legs() {
        Map<Leg, Rule> legs = new LinkedHashMap<>();
        for (RuleTable.Match match :
                resolver.rules().outOf(network.side.name(), key.name()).matches()) {
            Rule rule = match.rule();
            NetworkSide to = resolver.network(rule.to());
            if (to == null || to == network || !owns(rule)) {
                continue;
            }
            if (resolver.relays.leavesToOthers(this, network, to, match.name())) {
                continue;
            }
            if (rule.kind() != Rule.Kind.DEFAULT || to.side.domainFor(key.domain()) == key.domain()) {
                Topic taken = resolver.onNetwork(network.side, topic(), new RuleTable.Match(rule, key.name()));
                addOutletLeg(legs, network.source(taken, false), to, match);
            }
        }
        return legs;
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
    void withdraw() {}
}
