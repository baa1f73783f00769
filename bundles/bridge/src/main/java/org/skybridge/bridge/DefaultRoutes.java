package org.skybridge.bridge;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.Plan;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;

/** What crosses when the file has no {@code routes}. */
final class DefaultRoutes {
    private DefaultRoutes() {}

    static List<Rule> between(LinkTable links) {
        List<String> names = links.specs().stream().map(LinkSpec::name).toList();
        Set<Rule> rules = new LinkedHashSet<>();
        for (String link : names) {
            if (links.has(link, ProtocolInfo.Trait.SERVES_DEVICES)) {
                names.stream().filter(other -> takesPart(links, other)).forEach(other -> join(link, other, rules));
            }
        }
        names.stream().filter(link -> takesPart(links, link)).forEach(link -> join(TopicId.LOCAL, link, rules));
        return List.copyOf(rules);
    }

    static boolean areIn(Plan plan) {
        return plan.rules().stream().anyMatch(rule -> rule.kind() == Rule.Kind.DEFAULT);
    }

    private static boolean takesPart(LinkTable links, String link) {
        return links.has(link, ProtocolInfo.Trait.SERVES_DEVICES) || links.has(link, ProtocolInfo.Trait.REACHES_ROS);
    }

    private static void join(String one, String other, Set<Rule> rules) {
        rules.add(Rule.of(one, other, TopicPattern.ALL, Rule.Kind.DEFAULT, "default"));
        rules.add(Rule.of(other, one, TopicPattern.ALL, Rule.Kind.DEFAULT, "default"));
    }
}
