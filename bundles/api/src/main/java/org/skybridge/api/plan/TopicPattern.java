package org.skybridge.api.plan;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Topic;

/**
 * A topic name with wildcards: {@code *} is any text within one segment, and a segment {@code **} is any number of
 * segments, none included. {@code /**} matches all ROS names, and {@code **} all names. A final {@code {_vN}} matches
 * PX4's version suffix or nothing.
 */
public final class TopicPattern {
    public static final String VERSION = "{_vN}";

    private static final int MAX_WILDCARDS = 4;
    private static final Pattern WILDCARD = Pattern.compile("/\\*\\*|^\\*\\*/?|\\*|\\{_vN}$");

    private static final Pattern VERSION_SUFFIX = Pattern.compile("_v[0-9]+$");

    public static final TopicPattern ALL = parse("**");

    private final String text;
    private final List<String> literals;
    private final List<String> wildcards;
    private final @Nullable Pattern regex;

    private TopicPattern(String text, List<String> literals, List<String> wildcards) {
        this.text = text;
        this.literals = literals;
        this.wildcards = wildcards;
        StringBuilder source = new StringBuilder(Pattern.quote(literals.get(0)));
        for (int i = 0; i < wildcards.size(); i++) {
            source.append(
                    switch (wildcards.get(i)) {
                        case "*" -> "([^/]*)";
                        case "/**" -> "((?:/.*)?)";
                        case "**/" -> "((?:.*/)?)";
                        case "**" -> "(.*)";
                        default -> "((?:_v[0-9]+)?)";
                    });
            source.append(Pattern.quote(literals.get(i + 1)));
        }
        this.regex = wildcards.isEmpty() ? null : Pattern.compile(source.toString(), Pattern.DOTALL);
    }

    /** Refused, with the reason, if the text is not a pattern. */
    public static TopicPattern parse(String text) {
        if (text.isEmpty() || text.length() > Topic.MAX_NAME) {
            throw new RefusedException("a topic has 1 to " + Topic.MAX_NAME + " characters");
        }
        if (text.contains("//") || text.endsWith("/")) {
            throw new RefusedException("'" + text + "' has an empty segment");
        }
        for (String segment : text.split("/", -1)) {
            if (segment.contains("**") && !segment.equals("**")) {
                throw new RefusedException("'**' must be a whole segment in '" + text + "'; '*' matches within one");
            }
        }
        if (text.contains("**/**")) {
            throw new RefusedException("'" + text + "' has '**' twice in a row; one matches any number of segments");
        }
        if (text.contains(VERSION) && text.indexOf(VERSION) != text.length() - VERSION.length()) {
            throw new RefusedException("'" + VERSION + "' must come last in '" + text + "'");
        }
        List<String> wildcards =
                WILDCARD.matcher(text).results().map(m -> m.group()).toList();
        if (wildcards.size() > MAX_WILDCARDS) {
            throw new RefusedException("'" + text + "' has more than " + MAX_WILDCARDS + " wildcards");
        }
        return new TopicPattern(
                text, wildcards.isEmpty() ? List.of(text) : List.of(WILDCARD.split(text, -1)), wildcards);
    }

    public boolean isLiteral() {
        return regex == null;
    }

    public boolean matches(String name) {
        return regex == null
                ? text.equals(name)
                : hasLiterals(name) && regex.matcher(name).matches();
    }

    /** Most names fail here, before the expression has backtracked through them. */
    private boolean hasLiterals(String name) {
        int at = 0;
        for (String literal : literals) {
            at = name.indexOf(literal, at);
            if (at < 0) {
                return false;
            }
            at += literal.length();
        }
        return name.endsWith(literals.get(literals.size() - 1));
    }

    /** False only if no name matches both. */
    public boolean mayOverlap(TopicPattern other) {
        if (isLiteral() || other.isLiteral()) {
            return isLiteral() ? other.matches(text) : matches(other.text);
        }
        String tail = literals.get(literals.size() - 1);
        String otherTail = other.literals.get(other.literals.size() - 1);
        return (head().startsWith(other.head()) || other.head().startsWith(head()))
                && (tail.endsWith(otherTail) || otherTail.endsWith(tail));
    }

    /** The text that every name which matches starts with. */
    public String head() {
        return text.startsWith("/**") ? "/" : literals.get(0);
    }

    /** This pattern with a final {@code {_vN}}, unless it says which version it means or matches all of them. */
    public TopicPattern withAnyVersion() {
        if (text.endsWith("*")
                || text.endsWith(VERSION)
                || !withoutVersion(text).equals(text)) {
            return this;
        }
        return new TopicPattern(
                text + VERSION,
                Stream.concat(literals.stream(), Stream.of("")).toList(),
                Stream.concat(wildcards.stream(), Stream.of(VERSION)).toList());
    }

    public static String withoutVersion(String name) {
        return VERSION_SUFFIX.matcher(name).replaceFirst("");
    }

    /** Whether names can be renamed from each pattern to the other. */
    public boolean hasWildcardsOf(TopicPattern other) {
        return wildcards.equals(other.wildcards);
    }

    /** The name that a pattern with the same wildcards gives for this one's match, or null if there is no match. */
    public @Nullable String rename(String name, TopicPattern to) {
        if (regex == null) {
            return text.equals(name) ? to.text : null;
        }
        if (!hasLiterals(name)) {
            return null;
        }
        Matcher match = regex.matcher(name);
        if (!match.matches()) {
            return null;
        }
        StringBuilder renamed = new StringBuilder(to.literals.get(0));
        for (int i = 1; i < to.literals.size(); i++) {
            renamed.append(match.group(i)).append(to.literals.get(i));
        }
        return renamed.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicPattern pattern && text.equals(pattern.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
