package org.skybridge.router.rules;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;

/** A plan's rules, indexed so that finding a topic's rules does not take longer with more literal ones. */
public final class RuleTable {
    /** A rule that carries a topic, and the topic's name at the rule's other end. */
    public record Match(Rule rule, String name) {}

    /** The rules that carry a topic, in the plan's order, and whether one that would have was overruled. */
    public record Verdict(List<Match> matches, boolean denied) {}

    private record Literal(String link, String name) {}

    /** The rules, as numbers, by one of their two ends. */
    private static final class End {
        final MultiMap<Literal, Integer> literal = new MultiMap<>();
        final MultiMap<String, Integer> wild = new MultiMap<>();

        void add(String link, TopicPattern pattern, int number) {
            if (pattern.isLiteral()) {
                literal.add(new Literal(link, pattern.toString()), number);
            } else {
                wild.add(link, number);
            }
        }

        Set<Integer> candidates(String link, String name) {
            Set<Integer> numbers = new TreeSet<>(wild.get(link));
            numbers.addAll(literal.get(new Literal(link, name)));
            return numbers;
        }
    }

    /** All but the denials. */
    final List<Rule> carrying;

    private final List<Rule> rules;
    private final End from = new End();
    private final End to = new End();
    private final End denying = new End();

    RuleTable(List<Rule> rules) {
        this.rules = rules;
        carrying = rules.stream().filter(rule -> rule.kind() != Rule.Kind.DENY).toList();
        for (int number = 0; number < rules.size(); number++) {
            Rule rule = rules.get(number);
            if (rule.kind() == Rule.Kind.DENY) {
                denying.add(rule.from(), rule.topic(), number);
            }
            from.add(rule.from(), rule.topic(), number);
            to.add(rule.to(), rule.as(), number);
        }
    }

    public List<Rule> all() {
        return rules;
    }

    /** Where a link's topic goes, and under which names. */
    public Verdict outOf(String link, String name) {
        return match(from.candidates(link, name), name, true);
    }

    /** Where a link's topic comes from, and what it is called there. */
    public Verdict into(String link, String name) {
        return match(to.candidates(link, name), name, false);
    }

    private Verdict match(Set<Integer> candidates, String name, boolean forwards) {
        List<Match> matches = new ArrayList<>();
        boolean denied = false;
        for (int number : candidates) {
            Rule rule = rules.get(number);
            String other =
                    forwards ? rule.topic().rename(name, rule.as()) : rule.as().rename(name, rule.topic());
            if (other == null || other.isEmpty() || other.length() > Topic.MAX_NAME) {
                continue;
            }
            if (denies(rule, forwards ? name : other)) {
                denied = true;
            } else {
                matches.add(new Match(rule, other));
            }
        }
        return new Verdict(matches, denied);
    }

    /** Whether a denial keeps a name on a rule's {@code from} link from crossing to its {@code to} link. */
    public boolean denies(Rule rule, String sourceName) {
        for (int number : denying.candidates(rule.from(), sourceName)) {
            Rule deny = rules.get(number);
            if (deny.to().equals(rule.to()) && deny.topic().matches(sourceName)) {
                return true;
            }
        }
        return false;
    }

    /** The names on a link that some rule carries, either way. */
    public List<TopicPattern> namesOn(String link) {
        Set<TopicPattern> names = new LinkedHashSet<>();
        for (Rule rule : carrying) {
            if (rule.from().equals(link)) {
                names.add(rule.topic());
            }
            if (rule.to().equals(link)) {
                names.add(rule.as());
            }
        }
        return List.copyOf(names);
    }

    /** The rules from a link that name one topic and its type. */
    public List<Rule> typedFrom(String link) {
        return carrying.stream()
                .filter(rule -> rule.from().equals(link)
                        && rule.topic().isLiteral()
                        && !rule.type().isEmpty())
                .toList();
    }
}
