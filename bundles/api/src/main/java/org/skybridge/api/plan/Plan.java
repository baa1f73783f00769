package org.skybridge.api.plan;

import java.util.List;

/**
 * A checked gateway file.
 *
 * @param rules any that denies a topic wins; of the others, the first that joins a source to a sink does
 * @param domain for devices and links that name none
 */
public record Plan(List<LinkSpec> links, List<Rule> rules, int domain) {
    public static final Plan EMPTY = new Plan(List.of(), List.of(), 0);

    public Plan {
        links = List.copyOf(links);
        rules = List.copyOf(rules);
    }
}
