package org.skybridge.record.capture;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;

/**
 * What a recording takes.
 *
 * @param commands for the black box, which takes these and every call of a device whatever the patterns say
 */
public record Selection(
        List<TopicPattern> patterns, @Nullable Commands commands) {
    private static final Set<String> EVERYTHING = Set.of("**", "/**");

    /** It leaves out what routes deliver to {@code local}, which is a copy of another node's samples. */
    boolean includes(TopicId id) {
        return !id.equals(TopicId.toLocal(id.name()))
                && (matches(id.name()) || (commands != null && commands.includes(id.name())));
    }

    boolean includesCall(String service) {
        return commands != null || matches(service);
    }

    /** The patterns that ask for something in particular. */
    List<TopicPattern> named() {
        return patterns.stream()
                .filter(pattern -> !EVERYTHING.contains(pattern.toString()))
                .toList();
    }

    private boolean matches(String name) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(name));
    }
}
