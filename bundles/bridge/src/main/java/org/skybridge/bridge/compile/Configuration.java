package org.skybridge.bridge.compile;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.yaml.Section;

/**
 * A gateway file that has no errors.
 *
 * @param defaultRules empty if the file has {@code routes}
 * @param sections by key, what puts the settings of other bundles into effect
 */
public record Configuration(
        List<LinkSpec> links,
        List<RouteEntry> routes,
        List<Rule> defaultRules,
        Folders typeFolders,
        int domain,
        Commands commands,
        Map<String, Runnable> sections) {
    /** The file's own {@code types}, and those of its links. */
    public record Folders(List<Path> ofNodes, Map<String, List<Path>> byLink) {
        public boolean isEmpty() {
            return ofNodes.isEmpty() && byLink.isEmpty();
        }
    }

    /** The sections that depend on the definitions. */
    public List<Section.Typed> typedSections() {
        return sections.values().stream()
                .filter(Section.Typed.class::isInstance)
                .map(Section.Typed.class::cast)
                .toList();
    }

    /** Call it once {@link #typeFolders} are loaded. Refused if a section does not fit the definitions. */
    public Plan plan(RouteEntry.Definitions definitions) {
        typedSections().forEach(Section.Typed::check);
        List<Rule> rules = new ArrayList<>(defaultRules);
        routes.forEach(route -> rules.addAll(route.rules(definitions)));
        return new Plan(links, rules, domain, commands);
    }
}
