package org.skybridge.router;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.Plan;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/**
 * Keeps the routes in step with the rules and with what the links declare. A change marks the anchors that it may
 * affect, and only those work out their routes again. No name is looked at after that.
 */
final class Resolver {
    final Claims claims;
    final Calls calls;
    final Relays relays;
    final TypeHashes hashes;
    final DropFindings dropFindings;

    /** The readers that would take a topic from a link, whether or not it is there now. */
    final Index<Reader.Wish, Reader> wishes = new Index<>();

    private final Nodes nodes;
    private final Task settling;
    private final Map<String, Side> sides = new LinkedHashMap<>();
    private final Set<Anchor> anchors = new LinkedHashSet<>();
    private final Set<Anchor> stale = new LinkedHashSet<>();
    private final Set<Source> touched = new LinkedHashSet<>();
    private final Queue<Runnable> chores = new ArrayDeque<>();
    private Plan plan = Plan.EMPTY;
    private RuleTable rules = new RuleTable(List.of());
    private boolean severalDomains;
    private boolean allStale;
    private boolean busy;

    Resolver(Loop loop, Nodes nodes, RandomGenerator random) {
        relays = new Relays(this, random.nextInt(1, Integer.MAX_VALUE));
        this.nodes = nodes;
        settling = loop.task("resolve routes", this::settle);
        claims = new Claims(loop, this::reviseDevice);
        hashes = new TypeHashes(nodes);
        dropFindings = new DropFindings(loop);
        calls = new Calls(loop, this, random.nextLong(1L << 62));
    }

    Side attach(LinkSpec link, Health health) {
        Side side = new Side(link, health, nodes, this);
        if (sides.putIfAbsent(link.name(), side) != null) {
            side.backlog.close();
            throw new RefusedException("there is a link named '" + link.name() + "' already");
        }
        return side;
    }

    void detach(Side side) {
        sides.remove(side.name());
        calls.detach(side);
        if (side.network != null) {
            allStale = true;
            settle();
        }
    }

    void apply(Plan next) {
        for (LinkSpec link : next.links()) {
            Side side = sides.get(link.name());
            if (side != null) {
                side.spec = link;
            }
        }
        if (!next.equals(plan)) {
            boolean otherCommands = !next.commands().equals(plan.commands());
            plan = next;
            if (otherCommands) {
                sides.values().forEach(side -> later(side::onCommandsChanged));
            }
            rules = new RuleTable(next.rules());
            severalDomains = next.links().stream()
                            .map(LinkSpec::domain)
                            .filter(Objects::nonNull)
                            .distinct()
                            .count()
                    > 1;
            relays.reconsider();
            allStale = true;
            calls.reviseSoon();
        }
        settle();
        calls.settle();
    }

    RuleTable rules() {
        return rules;
    }

    /** Where a device's topic or call goes. */
    RuleTable.Verdict outOf(Side side, String name, int domain) {
        return within(domain, rules.outOf(side.name(), name), Rule::to);
    }

    /** Where a device's topic or call comes from. Applications hear every domain. */
    RuleTable.Verdict into(Side side, String name, int domain) {
        RuleTable.Verdict verdict = rules.into(side.name(), name);
        return side.isLocal() ? verdict : within(domain, verdict, Rule::from);
    }

    /** A plan that names one domain puts every device in it. With several, the default routing joins only equals. */
    private RuleTable.Verdict within(int domain, RuleTable.Verdict verdict, Function<Rule, String> farLink) {
        if (!severalDomains) {
            return verdict;
        }
        List<RuleTable.Match> kept = verdict.matches().stream()
                .filter(match -> {
                    Side far = sides.get(farLink.apply(match.rule()));
                    return match.rule().kind() != Rule.Kind.DEFAULT || (far != null && far.domainFor(domain) == domain);
                })
                .toList();
        return new RuleTable.Verdict(kept, verdict.denied());
    }

    Commands commands() {
        return plan.commands();
    }

    int defaultDomain() {
        return plan.domain();
    }

    Collection<Side> sides() {
        return sides.values();
    }

    @Nullable
    Side side(String link) {
        return sides.get(link);
    }

    @Nullable
    NetworkSide network(String link) {
        Side side = sides.get(link);
        return side == null ? null : side.network;
    }

    /** A topic as a rule names it on a network: in that network's domain, with the rule's type and QoS. */
    Topic onNetwork(Side network, Topic topic, RuleTable.Match match) {
        Rule rule = match.rule();
        Qos qos = new Qos(
                Objects.requireNonNullElse(rule.limits().reliable(), topic.qos().reliable()),
                Objects.requireNonNullElse(rule.limits().durable(), topic.qos().durable()),
                topic.qos().depth());
        return new Topic(
                network.domainFor(topic.domain()),
                match.name(),
                topic.type().isEmpty() ? rule.type() : topic.type(),
                qos);
    }

    /** The domain that a rule's samples for a device's topic come from, or -1 for any. */
    int sourceDomain(Rule rule, Side to, Topic topic) {
        NetworkSide network = network(rule.from());
        if (network != null) {
            return network.side.domainFor(topic.domain());
        }
        return rule.kind() == Rule.Kind.DEFAULT && !to.isLocal() ? topic.domain() : -1;
    }

    /** A device's next frame may carry a sample already, so its routes are made at once. */
    void add(Anchor anchor) {
        addSoon(anchor);
        settle();
    }

    void addSoon(Anchor anchor) {
        anchors.add(anchor);
        reviseSoon(anchor);
    }

    void remove(Anchor anchor) {
        anchors.remove(anchor);
        stale.remove(anchor);
    }

    void reviseSoon(Anchor anchor) {
        stale.add(anchor);
        settling.soon();
    }

    /** What other gateways carry has changed, which may bear on any route between two networks. */
    void reviseOffersSoon() {
        calls.reviseSoon();
        anchors.stream().filter(Offer.class::isInstance).forEach(this::reviseSoon);
    }

    void reviseAllSoon() {
        allStale = true;
        settling.soon();
    }

    Set<Reader> readersOf(Side side, String name) {
        return wishes.get(new Reader.Wish(side.name(), name));
    }

    void reviseReadersOf(Side side, String name) {
        readersOf(side, name).forEach(this::reviseSoon);
    }

    /** A device was refused or let in. A refused one loses its routes at once, so that its successor finds them free. */
    private void reviseDevice(RoutedDevice device) {
        calls.reviseSoon();
        for (Anchor anchor : device.anchors) {
            if (anchor instanceof Writer ? device.isMuted() : device.isRefused()) {
                anchor.closeRoutes(any -> true);
            }
            reviseSoon(anchor);
            if (anchor instanceof Writer writer) {
                reviseReadersOf(device.side, writer.source().topic.name());
            }
        }
    }

    /** A source's routes, or what their ends want, may have changed. */
    void touch(Source source) {
        if (source.device == null) {
            touched.add(source);
            settling.soon();
        }
    }

    /** Runs a chore before the next revision, outside any engine's own work. */
    void later(Runnable chore) {
        chores.add(chore);
        settling.soon();
    }

    void settle() {
        if (busy) {
            return;
        }
        busy = true;
        try {
            while (allStale || !chores.isEmpty() || !stale.isEmpty() || !touched.isEmpty()) {
                step();
            }
        } finally {
            busy = false;
        }
    }

    /** Subscriptions come last, so that one which passes from an old route to a new one stays open. */
    private void step() {
        if (allStale) {
            allStale = false;
            for (Side side : sides.values()) {
                if (side.network != null) {
                    side.network.followRules(rules);
                }
            }
            claims.reopen();
            stale.addAll(anchors);
        } else if (!chores.isEmpty()) {
            chores.remove().run();
        } else if (!stale.isEmpty()) {
            takeFirst(stale).revise(nodes);
        } else {
            Source source = takeFirst(touched);
            if (source.side.network != null && !source.isClosed()) {
                source.side.network.refresh(source);
            }
        }
    }

    private static <T> T takeFirst(Set<T> set) {
        Iterator<T> items = set.iterator();
        T first = items.next();
        items.remove();
        return first;
    }

    void close() {
        List.copyOf(sides.values()).forEach(Side::close);
        calls.close();
        claims.close();
        dropFindings.close();
        settling.close();
    }
}
