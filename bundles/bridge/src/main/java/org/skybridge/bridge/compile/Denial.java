package org.skybridge.bridge.compile;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.yaml.YamlValue;

/**
 * One name or pattern that a route denies. A mistake in it must not let through what it was to block: it covers the
 * other spellings of its name, and is an error where it can block nothing.
 *
 * @param isException whether it narrows its own route's {@code topic}
 */
record Denial(TopicPattern written, YamlValue place, boolean isException) {
    /** What other pattern languages use, and no ROS name has. */
    private static final Pattern FOREIGN_SYNTAX = Pattern.compile("\\.\\*|[?\\[\\]{}()|^$\\\\,+]");

    /** What it blocks: the name in every version and, if that lacks its slash, the ROS name too. */
    Stream<TopicPattern> patterns() {
        return Stream.concat(Stream.of(written), asRosName().stream()).map(TopicPattern::withAnyVersion);
    }

    /** Reports it if it can never match. The list has what the routes between the same links allow. */
    void check(List<TopicPattern> allowed) {
        String text = written.toString();
        Optional<TopicPattern> meant = asRosName().filter(name -> overlaps(name, allowed));
        if (FOREIGN_SYNTAX.matcher(text.replace(TopicPattern.VERSION, "")).find()) {
            place.report("the denial '" + text + "' can never match a ROS name; the only wildcards are *, ** and "
                    + TopicPattern.VERSION + ", and several names go in a list");
        } else if (!overlaps(written, allowed) && (isException || meant.isPresent())) {
            place.report("the denial '" + text + "' can never match what the routes between its links carry"
                    + meant.map(name -> "; did you mean '" + name + "'?").orElse(""));
        }
    }

    private static boolean overlaps(TopicPattern denied, List<TopicPattern> allowed) {
        return allowed.stream().anyMatch(denied.withAnyVersion()::mayOverlap);
    }

    /** The ROS name for one that lacks its slash, or is spelt as in DDS. */
    private Optional<TopicPattern> asRosName() {
        String text = written.toString();
        return text.startsWith("/") || text.startsWith("**") || text.length() == Topic.MAX_NAME
                ? Optional.empty()
                : Optional.of(TopicPattern.parse("/" + text.replaceFirst("^rt/", "")));
    }
}
