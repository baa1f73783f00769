package org.skybridge.bridge;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.bridge.compile.Px4Topic;
import org.skybridge.bridge.compile.Scalars;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.text.Table;
import org.skybridge.internal.text.Words;

/** What {@code skybridge check} prints. */
final class PlanTables {
    private PlanTables() {}

    static String of(Plan plan) {
        String links = table(
                List.of("LINK", "PROTOCOL", "AT", "DOMAIN", "NAMESPACE", "OPTIONS"),
                plan.links().stream().map(PlanTables::row).toList());
        String rules = table(
                List.of("KIND", "FROM", "TO", "TOPIC", "AS", "TYPE", "RATE", "MAX_AGE", "DEPTH", "QOS", "PLACE"),
                plan.rules().stream().map(PlanTables::row).toList());
        String commands = plan.commands().added().isEmpty()
                ? ""
                : "Commands, beside PX4's and ArduPilot's: " + plan.commands().added() + "\n";
        return links + "\n" + (plan.rules().isEmpty() ? "Nothing crosses.\n" : rules) + "\n" + commands
                + Words.count(plan.links().size(), "link") + ", "
                + Words.count(plan.rules().size(), "rule") + ", default domain " + plan.domain() + "\n";
    }

    static String of(List<Px4Topic> topics) {
        long published = topics.stream().filter(Px4Topic::published).count();
        List<List<String>> rows = topics.stream()
                .map(t -> List.of(t.published() ? "out" : "in", t.name(), t.type(), Scalars.rateText(t.intervalNs())))
                .toList();
        return table(List.of("DIRECTION", "TOPIC", "TYPE", "RATE"), rows) + "\n"
                + Words.count(published, "publication") + ", "
                + Words.count(topics.size() - published, "subscription") + "\n";
    }

    private static List<String> row(LinkSpec link) {
        return List.of(
                link.name(),
                link.protocol(),
                link.at().stream().map(LinkUri::toString).collect(Collectors.joining(", ")),
                Objects.toString(link.domain(), ""),
                link.namespace(),
                new TreeMap<>(link.options())
                        .entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")));
    }

    private static List<String> row(Rule rule) {
        Rule.Limits limits = rule.limits();
        String qos = word(limits.reliable(), "reliable", "best_effort") + " "
                + word(limits.durable(), "transient_local", "volatile");
        return List.of(
                rule.kind().name().toLowerCase(Locale.ROOT),
                rule.from(),
                rule.to(),
                rule.topic().toString(),
                rule.as().equals(rule.topic()) ? "" : rule.as().toString(),
                rule.type(),
                Scalars.rateText(limits.intervalNs()),
                rule.kind() == Rule.Kind.DENY ? "" : Scalars.ageText(limits.maxAgeNs()),
                limits.depth() == 0 ? "" : String.valueOf(limits.depth()),
                qos.strip(),
                rule.place());
    }

    private static String word(@Nullable Boolean choice, String yes, String no) {
        if (choice == null) {
            return "";
        }
        return choice ? yes : no;
    }

    private static String table(List<String> head, List<List<String>> rows) {
        Table table = new Table(head.toArray(String[]::new));
        rows.forEach(row -> table.add(row.toArray()));
        return table.toString();
    }
}
