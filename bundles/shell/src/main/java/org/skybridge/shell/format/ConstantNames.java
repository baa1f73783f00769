package org.skybridge.shell.format;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;

/**
 * A definition's constants, by name in what a user types and beside the number in what is printed. ROS 2 does not say
 * which field a constant is for. It is taken as certain only where the constant has the field's type and starts with the
 * field's name, or with the prefix that PX4's {@code @enum} note on that field gives.
 */
public final class ConstantNames {
    private static final Pattern NAME = Pattern.compile("(?!(NAN|INF|INFINITY|TRUE|FALSE)$)[A-Z][A-Z0-9_]*");
    private static final Pattern ENUM_NOTE = Pattern.compile("@enum((?:[ \\t]+\\w+)+)");

    /** The constants of such a field are bits, or the places of bits. */
    private static final Pattern BITS = Pattern.compile("(?i)flags|mask|bitfield|bit field|\\bbits?\\b");

    private static final int SHORTEST_ABBREVIATION = 3;

    /** A number, and the constant that it stands for. */
    record Named(Object number, String name) {}

    /** For each type that has been met: by field, then by value. */
    private final Map<Layout, Map<String, Map<String, String>>> names = new WeakHashMap<>();

    /** A copy of a decoded value, in which each number that has a name is a {@link Named}. */
    public Map<String, Object> label(MessageType type, Map<String, Object> value) {
        return type instanceof Layout layout
                ? map(
                        layout,
                        value,
                        (owner, field, item) -> {
                            String name = names.computeIfAbsent(owner, ConstantNames::namesOf)
                                    .getOrDefault(field.name(), Map.of())
                                    .get(item.toString());
                            return name == null ? item : new Named(item, name);
                        },
                        false)
                : value;
    }

    /** A copy of a typed value, with each constant of the field's own message, or of the whole one, replaced by its number. */
    static Map<String, Object> resolve(MessageType type, Map<String, ?> value) {
        return type instanceof Layout whole
                ? map(
                        whole,
                        value,
                        (owner, field, item) -> {
                            Map<String, String> known = new HashMap<>();
                            if (!field.base().isText()
                                    && item instanceof String text
                                    && NAME.matcher(text).matches()
                                    && field.base() != BaseType.CHAR) {
                                Stream.of(whole, owner)
                                        .flatMap(layout -> layout.constants().stream())
                                        .forEach(constant -> known.put(constant.name(), constant.value()));
                                if (!known.isEmpty() && !known.containsKey(text)) {
                                    throw new RefusedException(
                                            field.name() + ": " + Words.unknown("constant", text, known.keySet()));
                                }
                            }
                            return Objects.<Object>requireNonNullElse(known.get(item.toString()), item);
                        },
                        true)
                : new LinkedHashMap<>(value);
    }

    private interface Change {
        Object apply(Layout owner, Field field, Object item);
    }

    /** Changes each single value, and with {@code inLists} each item of a list too. What fits no field stays, for the encoder to refuse. */
    private static Map<String, Object> map(Layout layout, Map<?, ?> value, Change change, boolean inLists) {
        Map<String, Object> copy = new LinkedHashMap<>();
        value.forEach((name, content) -> copy.put(String.valueOf(name), content));
        for (Field field : layout.fields()) {
            boolean nested = field.base() == BaseType.NESTED;
            UnaryOperator<Object> one = item -> nested
                    ? item instanceof Map<?, ?> inner ? map(layout.typeOf(field), inner, change, inLists) : item
                    : item == null ? item : change.apply(layout, field, item);
            copy.computeIfPresent(
                    field.name(),
                    (name, content) -> content instanceof List<?> items
                            ? nested || inLists ? items.stream().map(one).toList() : items
                            : one.apply(content));
        }
        return copy;
    }

    private static Map<String, Map<String, String>> namesOf(Layout layout) {
        Map<String, Map<String, String>> byField = new HashMap<>();
        List<String> lines = layout.definition()
                .lines()
                .takeWhile(line -> !line.startsWith("====="))
                .toList();
        for (Field field : layout.fields()) {
            Pattern declaration = Pattern.compile("\\s*\\S+\\s+" + Pattern.quote(field.name()) + "([\\s#].*)?");
            String line = lines.stream()
                    .filter(text -> declaration.matcher(text).matches())
                    .findFirst()
                    .orElse(field.name());
            if (!field.base().isInteger()
                    || field.shape() != Field.Shape.SINGLE
                    || BITS.matcher(line).find()) {
                continue;
            }
            Matcher note = ENUM_NOTE.matcher(line);
            List<String> prefixes = note.find() ? List.of(note.group(1).strip().split("\\s+")) : List.of();
            Map<String, String> byValue = new HashMap<>();
            for (Constant constant : layout.constants()) {
                if (constant.base() == field.base()
                        && (prefixes.stream().anyMatch(prefix -> constant.name().startsWith(prefix + "_"))
                                || (isNamedFor(constant, field)
                                        && layout.fields().stream()
                                                .noneMatch(other -> other.name().length()
                                                                > field.name().length()
                                                        && isNamedFor(constant, other))))) {
                    // Two names for one number leave it open which is meant.
                    byValue.merge(constant.value(), constant.name(), (first, second) -> "");
                }
            }
            byValue.values().removeIf(String::isEmpty);
            byField.put(field.name(), byValue);
        }
        return byField;
    }

    /** Each word of the field but the last may be cut short, as in {@code nav_state} and {@code NAVIGATION_STATE_MANUAL}. */
    private static boolean isNamedFor(Constant constant, Field field) {
        String[] words = field.name().toUpperCase(Locale.ROOT).split("_", -1);
        String[] full = constant.name().split("_", -1);
        return full.length > words.length
                && IntStream.range(0, words.length)
                        .allMatch(i -> full[i].equals(words[i])
                                || (i + 1 < words.length
                                        && words[i].length() >= SHORTEST_ABBREVIATION
                                        && full[i].startsWith(words[i])));
    }
}
