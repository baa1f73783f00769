package org.skybridge.bridge;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.text.Words;

/** Says in one line how two plans differ. */
final class PlanDifference {
    static final String NONE = "nothing changed";

    private PlanDifference() {}

    static String between(Plan before, Plan after) {
        Map<String, LinkSpec> gone = new LinkedHashMap<>();
        before.links().forEach(link -> gone.put(link.name(), link));
        List<String> parts = new ArrayList<>();
        for (LinkSpec link : after.links()) {
            LinkSpec was = gone.remove(link.name());
            if (!link.equals(was)) {
                parts.add("link " + link.name() + (was == null ? " added" : " changed"));
            }
        }
        gone.keySet().forEach(name -> parts.add("link " + name + " removed"));
        List<Rule> oldRules = withoutPlaces(before);
        List<Rule> newRules = withoutPlaces(after);
        long added = missingFrom(oldRules, newRules);
        long removed = missingFrom(newRules, oldRules);
        if (added > 0) {
            parts.add(Words.count(added, "rule") + " added");
        }
        if (removed > 0) {
            parts.add(Words.count(removed, "rule") + " removed");
        }
        if (added + removed == 0 && !oldRules.equals(newRules)) {
            parts.add("rules reordered");
        }
        if (!before.commands().equals(after.commands())) {
            parts.add("commands changed");
        }
        return parts.isEmpty() ? NONE : String.join(", ", parts);
    }

    private static long missingFrom(List<Rule> known, List<Rule> rules) {
        Set<Rule> set = new HashSet<>(known);
        return rules.stream().filter(rule -> !set.contains(rule)).count();
    }

    private static List<Rule> withoutPlaces(Plan plan) {
        return plan.rules().stream()
                .map(r -> new Rule(r.from(), r.to(), r.topic(), r.as(), r.type(), r.kind(), r.limits(), ""))
                .toList();
    }
}
