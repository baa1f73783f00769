package org.skybridge.shell.format;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.text.Words;

/**
 * A sample as {@code sky:echo} prints it: either its {@code value}, or its {@code hex} and {@code why} it is not decoded.
 *
 * @param missed how many samples before this one came too fast to print
 */
public record EchoedSample(
        String topic,
        String source,
        String type,
        long sequence,
        long missed,
        int bytes,
        @Nullable Map<String, Object> value,
        @Nullable String hex,
        @Nullable String why) {
    private static final int SHOWN_ITEMS = 128;

    public static EchoedSample of(
            TopicId id, String type, @Nullable MessageType definition, Sample sample, long missed) {
        Map<String, Object> value = null;
        String why = null;
        if (definition == null) {
            why = type.isEmpty()
                    ? "its type is unknown"
                    : type.startsWith("mavlink/")
                            ? "the whole frame; for its fields, add its dialect's XML to 'types:'"
                            : "no definition; add its package to 'types:' or AMENT_PREFIX_PATH";
        } else {
            try {
                value = definition.decode(sample);
            } catch (RefusedException e) {
                why = e.getMessage();
            }
        }
        String hex = value == null ? HexFormat.of().formatHex(sample.toBytes()) : null;
        return new EchoedSample(
                id.name(), id.source(), type, sample.sequence(), missed, sample.length(), value, hex, why);
    }

    public EchoedSample because(String reason) {
        return new EchoedSample(topic, source, type, sequence, missed, bytes, value, hex, reason);
    }

    /** With the names of constants beside their numbers. Not for JSON. */
    public EchoedSample labelled(@Nullable MessageType definition, ConstantNames constants) {
        return value == null || definition == null ? this : with(constants.label(definition, value));
    }

    /** With only these fields, if any are named. Refused if it lacks them. */
    public EchoedSample only(FieldPaths paths) {
        if (paths.isEmpty()) {
            return this;
        }
        if (value == null) {
            throw new RefusedException(Words.printable("--field needs the values of " + topic + ": " + why));
        }
        return with(paths.pick(value));
    }

    private EchoedSample with(Map<String, Object> other) {
        return new EchoedSample(topic, source, type, sequence, missed, bytes, other, hex, why);
    }

    /** The values on one line. One field stands without its name, so that a script can read it. */
    public String line() {
        Map<String, Object> fields = Objects.requireNonNull(value);
        List<String> names = new ArrayList<>();
        String text = flow(fields.size() == 1 ? fields.values().iterator().next() : fields, names);
        if (missed > 0) {
            names.add("after " + missed + " that came too fast to print");
        }
        return text + (names.isEmpty() ? "" : " # " + String.join(", ", names)) + "\n";
    }

    private static String flow(@Nullable Object value, List<String> names) {
        if (value instanceof Map<?, ?> fields) {
            return fields.entrySet().stream()
                    .map(field -> field.getKey() + ": " + flow(field.getValue(), names))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(item -> flow(item, names)).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof ConstantNames.Named named) {
            names.add(named.name());
            return scalar(named.number());
        }
        return value == null ? "null" : scalar(value);
    }

    /** In the manner of {@code ros2 topic echo}, with long arrays cut short. */
    public String text() {
        return Words.printable("# " + source + ", " + (type.isEmpty() ? "" : type + ", ") + bytes + " bytes"
                        + (missed == 0 ? "" : ", after " + missed + " that came too fast to print")
                        + (why == null ? "" : " (" + why + ")"))
                + "\n" + body() + "---\n";
    }

    /** The values or the bytes alone. */
    public String body() {
        StringBuilder text = new StringBuilder();
        if (value != null) {
            appendFields(text, "", "", value);
        } else if (hex != null) {
            int shown = Math.min(hex.length(), 4 * SHOWN_ITEMS);
            text.append(hex, 0, shown).append(shown < hex.length() ? "...\n" : "\n");
        }
        return text.toString();
    }

    private static void appendFields(StringBuilder text, String firstIndent, String indent, Map<?, ?> fields) {
        String lead = firstIndent;
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            text.append(lead).append(field.getKey()).append(':');
            lead = indent;
            Object value = field.getValue();
            if (value instanceof Map<?, ?> inner && !inner.isEmpty()) {
                appendFields(text.append('\n'), indent + "  ", indent + "  ", inner);
            } else if (value instanceof List<?> items) {
                appendItems(text, indent, items);
            } else {
                text.append(' ').append(scalar(value)).append('\n');
            }
        }
    }

    private static void appendItems(StringBuilder text, String indent, List<?> items) {
        List<?> shown = items.subList(0, Math.min(items.size(), SHOWN_ITEMS));
        String rest = shown.size() == items.size() ? "" : " # the first " + shown.size() + " of " + items.size();
        if (!shown.isEmpty() && shown.get(0) instanceof Map<?, ?>) {
            text.append(rest).append('\n');
            shown.forEach(item -> appendFields(text, indent + "- ", indent + "  ", (Map<?, ?>) item));
        } else {
            text.append(shown.stream().map(EchoedSample::scalar).collect(Collectors.joining(", ", " [", "]")));
            text.append(rest).append('\n');
        }
    }

    /** Spelt so that {@code sky:pub} reads it back. */
    private static String scalar(Object value) {
        if (value instanceof ConstantNames.Named named) {
            return named.number() + " # " + named.name();
        }
        if (value instanceof String string) {
            return '"' + Words.printable(string.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
        }
        return value.toString().replace("NaN", ".nan").replace("Infinity", ".inf");
    }
}
