package org.skybridge.translate.rule;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;

/**
 * What a rule's {@code from} and {@code to} can ask of a layout: a field by {@code name}, {@code float32 name} or
 * {@code name [unit]}, and a constant by {@code NAME} or {@code NAME=3}. With {@code no} before it, the layout must lack it.
 */
public final class Marks {
    private static final String NO = "no ";

    private Marks() {}

    public static Set<String> of(Layout layout) {
        Set<String> marks = new HashSet<>();
        for (Field field : layout.fields()) {
            marks.add(field.name());
            marks.add(field.typeText() + " " + field.name());
            marks.add(field.name() + " [" + field.unit() + "]");
        }
        for (Constant constant : layout.constants()) {
            marks.add(constant.name());
            marks.add(constant.name() + "=" + constant.value());
        }
        return marks;
    }

    static boolean meet(Set<String> marks, List<String> conditions) {
        return conditions.stream().allMatch(condition -> marks.contains(markIn(condition)) != condition.startsWith(NO));
    }

    static String markIn(String condition) {
        return condition.startsWith(NO) ? condition.substring(NO.length()) : condition;
    }

    static String parse(String text) {
        return text.replaceAll("\\s+", " ").replaceAll(" ?= ?", "=").replaceFirst("(?i)^no ", NO);
    }
}
