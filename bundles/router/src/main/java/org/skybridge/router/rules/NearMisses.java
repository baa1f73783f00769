package org.skybridge.router.rules;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.NearNames;

/**
 * Raises a finding for a rule that matches nothing while a name that it was probably meant for is there. It looks once
 * declarations have settled, at one rule in each background step.
 */
public final class NearMisses implements Handle {
    /** A topic or service that a link has to give, or wants. */
    public record Name(RoutedLink link, String name, boolean outgoing) {}

    private static final String CODE = "rule_matches_nothing";
    private static final long SETTLE_NS = 1_000_000_000;

    private final Loop loop;
    private final RoutingTable table;
    private final Supplier<List<Name>> known;
    private final Task start;
    private final Task step;
    private final Queue<Rule> unchecked = new ArrayDeque<>();
    private final Map<RoutedLink, FindingSet> findings = new HashMap<>();
    private List<Name> names = List.of();
    private boolean changed;

    public NearMisses(Loop loop, RoutingTable table, Supplier<List<Name>> known) {
        this.loop = loop;
        this.table = table;
        this.known = known;
        start = loop.task("check rules", this::begin);
        step = loop.task("check a rule", this::checkOne);
    }

    /** The rules or the names have changed. */
    public void onChange() {
        changed = true;
        start.by(loop.nowNs() + SETTLE_NS);
    }

    private void begin() {
        if (unchecked.isEmpty()) {
            changed = false;
            table.rules().all().stream()
                    .filter(rule -> rule.kind() != Rule.Kind.DEFAULT)
                    .forEach(unchecked::add);
            names = unchecked.isEmpty() ? List.of() : known.get();
            step.inBackground();
        }
    }

    private void checkOne() {
        Rule rule = unchecked.poll();
        if (rule != null) {
            check(rule);
            step.inBackground();
            return;
        }
        names = List.of();
        findings.values().forEach(FindingSet::clearUnrenewed);
        findings.values().removeIf(set -> set.size() == 0);
        if (changed) {
            onChange();
        }
    }

    private void check(Rule rule) {
        List<Name> onItsLinks = names.stream()
                .filter(name -> name.link().name().equals(name.outgoing() ? rule.from() : rule.to()))
                .toList();
        if (onItsLinks.stream().noneMatch(name -> patternFor(rule, name).matches(name.name()))) {
            NearNames from = new NearNames(rule.topic());
            NearNames to = new NearNames(rule.as());
            onItsLinks.stream()
                    .filter(name -> (name.outgoing() ? from : to).includes(name.name()) && wouldChange(rule, name))
                    .findFirst()
                    .ifPresent(name -> raise(rule, name));
        }
    }

    private static TopicPattern patternFor(Rule rule, Name name) {
        return name.outgoing() ? rule.topic() : rule.as();
    }

    /** A name that other rules already treat as this one would is no sign of a mistake. */
    private boolean wouldChange(Rule rule, Name name) {
        RuleTable.Verdict verdict = name.outgoing()
                ? table.rules().outOf(rule.from(), name.name())
                : table.rules().into(rule.to(), name.name());
        boolean crosses = verdict.matches().stream()
                .anyMatch(match -> match.rule().from().equals(rule.from())
                        && match.rule().to().equals(rule.to()));
        return rule.kind() == Rule.Kind.DENY ? crosses : !crosses && !verdict.denied();
    }

    private void raise(Rule rule, Name name) {
        boolean denies = rule.kind() == Rule.Kind.DENY;
        findings.computeIfAbsent(name.link(), link -> new FindingSet(link.health))
                .raise(
                        CODE,
                        rule.place() + " " + name.name(),
                        "the " + (denies ? "denial " : "route for ") + patternFor(rule, name) + " at " + rule.place()
                                + " matches nothing, while " + name.name() + (denies ? " crosses" : " does not cross")
                                + " from " + rule.from() + " to " + rule.to(),
                        "If the rule is meant for that name, write it as sky:topics shows it.");
    }

    @Override
    public void close() {
        start.close();
        step.close();
        findings.values().forEach(FindingSet::close);
    }
}
