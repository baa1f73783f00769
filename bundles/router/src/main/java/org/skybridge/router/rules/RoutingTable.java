package org.skybridge.router.rules;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;

/** The plan in force and the links that are attached. It says where a name goes, and in which domain. */
public final class RoutingTable {
    private final Map<String, RoutedLink> links = new LinkedHashMap<>();
    private Plan plan = Plan.EMPTY;
    private RuleTable rules = new RuleTable(List.of());
    private boolean severalDomains;

    /** Told whenever a name or a rule comes or goes. */
    public Runnable onChange = () -> {};

    public void add(RoutedLink link) {
        if (links.putIfAbsent(link.name(), link) != null) {
            throw new RefusedException("there is a link named '" + link.name() + "' already");
        }
    }

    public void remove(RoutedLink link) {
        links.remove(link.name());
    }

    public @Nullable RoutedLink link(String name) {
        return links.get(name);
    }

    /** Returns whether the plan differs from the one before. */
    public boolean apply(Plan next) {
        for (LinkSpec spec : next.links()) {
            RoutedLink link = links.get(spec.name());
            if (link != null) {
                link.spec = spec;
            }
        }
        if (next.equals(plan)) {
            return false;
        }
        plan = next;
        onChange.run();
        rules = new RuleTable(next.rules());
        severalDomains = next.links().stream()
                        .map(LinkSpec::domain)
                        .filter(Objects::nonNull)
                        .distinct()
                        .count()
                > 1;
        return true;
    }

    public RuleTable rules() {
        return rules;
    }

    public Commands commands() {
        return plan.commands();
    }

    public int defaultDomain() {
        return plan.domain();
    }

    /** Where a device's topic or call goes. */
    public RuleTable.Verdict outOf(RoutedLink link, String name, int domain) {
        return within(domain, rules.outOf(link.name(), name), Rule::to);
    }

    /** Where a device's topic or call comes from. Applications hear every domain. */
    public RuleTable.Verdict into(RoutedLink link, String name, int domain) {
        RuleTable.Verdict verdict = rules.into(link.name(), name);
        return link.isLocal() ? verdict : within(domain, verdict, Rule::from);
    }

    /**
     * The rule by which a device gets its own topic or call; null if a denial forbids it. Nothing crosses between two
     * peers then, so the file needs no route for it.
     */
    public @Nullable Rule withinDevice(RoutedLink link, String name) {
        Rule rule = Rule.of(link.name(), link.name(), TopicPattern.ALL, Rule.Kind.DEFAULT, "same device");
        return link.isLocal() || rules.denies(rule, name) ? null : rule;
    }

    /** A plan that names one domain puts every device in it. With several, default routing joins only equal ones. */
    private RuleTable.Verdict within(int domain, RuleTable.Verdict verdict, Function<Rule, String> farLink) {
        if (!severalDomains) {
            return verdict;
        }
        List<RuleTable.Match> kept = verdict.matches().stream()
                .filter(match -> {
                    RoutedLink far = links.get(farLink.apply(match.rule()));
                    return match.rule().kind() != Rule.Kind.DEFAULT || (far != null && far.domainFor(domain) == domain);
                })
                .toList();
        return new RuleTable.Verdict(kept, verdict.denied());
    }

    /** The domain that a rule's samples for a device's topic come from, or -1 for any. */
    public int sourceDomain(Rule rule, RoutedLink to, int domain) {
        RoutedLink from = links.get(rule.from());
        if (from != null && from.network != null) {
            return from.domainFor(domain);
        }
        return rule.kind() == Rule.Kind.DEFAULT && !to.isLocal() ? domain : -1;
    }

    /** Whether a rule joins the link to a network that may go beyond this host. */
    public boolean reachesOtherHosts(RoutedLink link) {
        return rules.carrying.stream()
                .filter(rule -> rule.from().equals(link.name()) || rule.to().equals(link.name()))
                .map(rule -> links.get(rule.from().equals(link.name()) ? rule.to() : rule.from()))
                .anyMatch(other -> other != null && other.network != null && !other.network.staysOnHost());
    }
}
