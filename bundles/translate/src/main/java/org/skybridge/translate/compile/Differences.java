package org.skybridge.translate.compile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;

/** Says in words what differs between two layouts. */
public final class Differences {
    /** They describe the type itself, and no value in a sample. */
    private static final Set<String> ABOUT_THE_TYPE = Set.of("MESSAGE_VERSION", "ORB_QUEUE_LENGTH");

    private static final int MOST_LISTED = 12;

    /**
     * A value that may no longer mean the same: a constant has another value, or its value has another name.
     *
     * @param before the constant of the first layout
     */
    record ChangedConstant(Constant before, Constant after) {
        String text() {
            return before.name().equals(after.name())
                    ? before.name() + " is " + after.value() + ", not " + before.value()
                    : before.value() + " is " + after.name() + ", not " + before.name();
        }
    }

    private Differences() {}

    /** One line for each difference, as seen from the first layout. A nested type's are listed once. */
    public static List<String> between(Layout first, Layout second) {
        List<String> lines = new ArrayList<>();
        if (first.version() != second.version()) {
            lines.add("version " + first.version() + " becomes " + second.version());
        }
        add("", first, second, lines, new HashSet<>());
        return lines;
    }

    public static String brief(List<String> items, String separator) {
        String shown = String.join(separator, items.subList(0, Math.min(items.size(), MOST_LISTED)));
        return items.size() > MOST_LISTED ? shown + separator + "and " + (items.size() - MOST_LISTED) + " more" : shown;
    }

    private static void add(String path, Layout first, Layout second, List<String> lines, Set<List<Layout>> seen) {
        if (!seen.add(List.of(first, second))) {
            return;
        }
        Map<String, Field> before = fieldsOf(first);
        Map<String, Field> after = fieldsOf(second);
        list(lines, "without ", path, before.keySet().stream().filter(name -> !after.containsKey(name)));
        list(lines, "with ", path, after.keySet().stream().filter(name -> !before.containsKey(name)));
        List<String> common =
                before.keySet().stream().filter(after::containsKey).toList();
        if (!common.equals(after.keySet().stream().filter(before::containsKey).toList())) {
            lines.add((path.isEmpty() ? "the" : path.replaceFirst("\\.$", "'s")) + " fields are in another order");
        }
        for (Field old : before.values()) {
            Field now = after.get(old.name());
            if (now == null) {
                continue;
            }
            if (!old.typeText().equals(now.typeText())) {
                lines.add(path + old.name() + " is " + now.typeText() + ", not " + old.typeText());
            }
            if (unitsDiffer(old, now)) {
                lines.add(path + old.name() + " is in " + now.unit() + ", not " + old.unit());
            }
            if (old.base() == BaseType.NESTED && now.base() == BaseType.NESTED) {
                add(path + old.name() + ".", first.typeOf(old), second.typeOf(now), lines, seen);
            }
        }
        List<String> constants =
                constants(first, second).stream().map(ChangedConstant::text).toList();
        if (!constants.isEmpty()) {
            lines.add("constants: " + brief(constants, "; "));
        }
    }

    private static void list(List<String> lines, String what, String path, Stream<String> names) {
        String text = names.map(name -> path + name).collect(Collectors.joining(", "));
        if (!text.isEmpty()) {
            lines.add(what + text);
        }
    }

    static Map<String, Field> fieldsOf(Layout layout) {
        Map<String, Field> fields = new LinkedHashMap<>();
        layout.fields().forEach(field -> fields.put(field.name(), field));
        return fields;
    }

    static boolean unitsDiffer(Field one, Field other) {
        return !one.unit().isEmpty() && !other.unit().isEmpty() && !one.unit().equals(other.unit());
    }

    /** Nothing ties a constant to its field, so a new name for an old value counts wherever the two have one type. */
    static List<ChangedConstant> constants(Layout first, Layout second) {
        Map<String, Constant> added = new LinkedHashMap<>();
        second.constants().forEach(constant -> added.put(constant.name(), constant));
        added.keySet().removeAll(ABOUT_THE_TYPE);
        List<ChangedConstant> changes = new ArrayList<>();
        List<Constant> gone = new ArrayList<>();
        for (Constant before : first.constants()) {
            Constant after = added.remove(before.name());
            if (after != null && !after.value().equals(before.value())) {
                changes.add(new ChangedConstant(before, after));
            } else if (after == null && !ABOUT_THE_TYPE.contains(before.name())) {
                gone.add(before);
            }
        }
        Map<String, List<Constant>> byValue =
                added.values().stream().collect(Collectors.groupingBy(Differences::valueOf));
        gone.forEach(before -> byValue.getOrDefault(valueOf(before), List.of()).stream()
                .max(Comparator.comparingInt((Constant after) -> sharedWords(before, after))
                        .thenComparingInt(after -> Arrays.mismatch(
                                before.name().toCharArray(), after.name().toCharArray())))
                .ifPresent(after -> changes.add(new ChangedConstant(before, after))));
        return changes;
    }

    private static String valueOf(Constant constant) {
        return constant.base() + " " + constant.value();
    }

    private static int sharedWords(Constant one, Constant other) {
        Set<String> words = new HashSet<>(List.of(one.name().split("_", -1)));
        words.retainAll(List.of(other.name().split("_", -1)));
        return words.size();
    }
}
