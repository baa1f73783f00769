package org.skybridge.bridge.compile;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;

/** What crosses when the file has no {@code routes}. */
public final class DefaultRoutes {
    private DefaultRoutes() {}

    static List<Rule> between(LinkTable links, long maxAgeNs) {
        List<String> names = links.specs().stream().map(LinkSpec::name).toList();
        Set<TopicRoute.Hop> hops = new LinkedHashSet<>();
        for (String link : names) {
            if (links.has(link, ProtocolInfo.Trait.SERVES_DEVICES)) {
                names.stream().filter(other -> takesPart(links, other)).forEach(other -> join(link, other, hops));
            }
        }
        names.stream().filter(link -> takesPart(links, link)).forEach(link -> join(TopicId.LOCAL, link, hops));
        List<String> framed = names.stream()
                .filter(link -> links.has(link, ProtocolInfo.Trait.FORWARDS_FRAMES))
                .toList();
        framed.forEach(link -> framed.forEach(other -> hops.add(new TopicRoute.Hop(link, other))));
        Rule.Limits limits = new Rule.Limits(0, maxAgeNs, 0, null, null);
        return hops.stream()
                .map(hop -> new Rule(
                        hop.from(),
                        hop.to(),
                        TopicPattern.ALL,
                        TopicPattern.ALL,
                        "",
                        Rule.Kind.DEFAULT,
                        limits,
                        "default"))
                .toList();
    }

    public static boolean areIn(Plan plan) {
        return plan.rules().stream().anyMatch(rule -> rule.kind() == Rule.Kind.DEFAULT);
    }

    private static boolean takesPart(LinkTable links, String link) {
        return links.has(link, ProtocolInfo.Trait.SERVES_DEVICES) || links.has(link, ProtocolInfo.Trait.REACHES_ROS);
    }

    private static void join(String one, String other, Set<TopicRoute.Hop> hops) {
        hops.add(new TopicRoute.Hop(one, other));
        hops.add(new TopicRoute.Hop(other, one));
    }
}
