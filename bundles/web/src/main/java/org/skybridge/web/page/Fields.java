package org.skybridge.web.page;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.text.Words;

/** A decoded sample's fields, by paths such as {@code pose.position.x} and {@code q[0]}. */
final class Fields {
    static final int MAX_ROWS = 1000;
    static final int MAX_ITEMS = 64;
    private static final int LONGEST_TEXT = 1000;
    /** JavaScript rounds whole numbers above this. */
    private static final double LARGEST_EXACT = 0x1p53;

    private Fields() {}

    /** The steps of a path: a field's name, or an element's index. */
    static List<Object> parse(String path) {
        List<Object> steps = new ArrayList<>();
        for (String step : path.replace("]", "").split("[.\\[]", -1)) {
            steps.add(step.matches("\\d{1,8}") ? (Object) Integer.valueOf(step) : step);
        }
        return steps;
    }

    /** The number at a path, with 0 and 1 for booleans. Null if the sample has none there. */
    static @Nullable Number number(Map<String, Object> sample, List<Object> path) {
        Object value = sample;
        for (Object step : path) {
            if (value instanceof List<?> items && step instanceof Integer index) {
                value = index < items.size() ? items.get(index) : null;
            } else {
                value = value instanceof Map<?, ?> fields ? fields.get(step) : null;
            }
        }
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof Number number ? number : null;
    }

    /** A row for each value: its path, the value, and whether it can be plotted. A row says where some are left out. */
    static List<List<Object>> rows(Map<String, Object> sample) {
        List<List<Object>> rows = new ArrayList<>();
        add("", sample, rows);
        return rows;
    }

    private static void add(String path, Object value, List<List<Object>> rows) {
        if (rows.size() >= MAX_ROWS) {
            if (rows.size() == MAX_ROWS) {
                rows.add(List.of("…", "further fields are not shown", false));
            }
        } else if (value instanceof Map<?, ?> fields) {
            fields.forEach((name, inner) -> add(path + (path.isEmpty() ? "" : ".") + name, inner, rows));
        } else if (value instanceof List<?> items) {
            for (int i = 0; i < Math.min(items.size(), MAX_ITEMS); i++) {
                add(path + "[" + i + "]", items.get(i), rows);
            }
            if (items.isEmpty()) {
                add(path, "no items", rows);
            } else if (items.size() > MAX_ITEMS) {
                add(path + "[…]", Words.count(items.size(), "item") + " in all", rows);
            }
        } else if (value instanceof String text) {
            String shown = text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "…" : text;
            rows.add(List.of(path, Words.printable(shown), false));
        } else {
            boolean rounded = value instanceof Number number && Math.abs(number.doubleValue()) >= LARGEST_EXACT;
            rows.add(List.of(path, rounded ? value.toString() : value, true));
        }
    }
}
