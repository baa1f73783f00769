package org.skybridge.internal.core;

import java.util.List;
import java.util.Map;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;

/**
 * A checked gateway file.
 *
 * @param rules any that denies a topic wins; of the others, the first that joins a source to a sink does
 * @param domain for devices and links that name none
 */
public record Plan(List<LinkSpec> links, List<Rule> rules, int domain, Commands commands) {
    public static final Plan EMPTY = new Plan(List.of(), List.of(), 0);

    public Plan {
        links = List.copyOf(links);
        rules = List.copyOf(rules);
    }

    public Plan(List<LinkSpec> links, List<Rule> rules, int domain) {
        this(links, rules, domain, Commands.DEFAULT);
    }

    /** The domain that {@code ROS_DOMAIN_ID} names, or 0. A leading zero is refused, as ROS 2 may read it as octal. */
    public static int domainIn(Map<String, String> environment) {
        String text = environment.getOrDefault("ROS_DOMAIN_ID", "").strip();
        if (text.isEmpty()) {
            return 0;
        }
        if (!text.matches("0*[0-7]|[1-9][0-9]{0,2}") || Integer.parseInt(text) > Topic.MAX_DOMAIN) {
            throw new RefusedException("ROS_DOMAIN_ID is a number from 0 to " + Topic.MAX_DOMAIN
                    + " with no leading zero, not '" + Words.printable(text) + "'");
        }
        return Integer.parseInt(text);
    }
}
