package org.skybridge.shell.format;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** The fields that {@code sky:echo --field} picks, such as {@code pose.position.x} and {@code q[0]}. */
public final class FieldPaths {
    private static final Pattern PATH = Pattern.compile("\\w+(\\.\\w+|\\[\\d{1,9}])*");
    private static final int MAX_LENGTH = 255;

    private final List<String> paths;

    /** Refused if one is not a path. */
    public FieldPaths(List<String> paths) {
        for (String path : paths) {
            if (path.length() > MAX_LENGTH || !PATH.matcher(path).matches()) {
                throw new RefusedException(
                        "--field takes names such as pose.position.x or q[0], not '" + Words.printable(path) + "'");
            }
        }
        this.paths = paths;
    }

    public boolean isEmpty() {
        return paths.isEmpty();
    }

    /** The fields by their paths. One past the end of a list is null. Refused if the value has no such field. */
    public Map<String, @Nullable Object> pick(Map<String, Object> value) {
        Map<String, @Nullable Object> picked = new LinkedHashMap<>();
        paths.forEach(path -> picked.put(path, at(value, path)));
        return picked;
    }

    private static @Nullable Object at(Map<String, Object> whole, String path) {
        Object value = whole;
        for (String step : path.replace("]", "").split("[.\\[]", -1)) {
            if (value instanceof Map<?, ?> fields) {
                if (!fields.containsKey(step)) {
                    throw new RefusedException(Words.unknown(
                            "field",
                            step,
                            fields.keySet().stream().map(String::valueOf).toList()));
                }
                value = fields.get(step);
            } else if (value instanceof List<?> items && step.matches("\\d{1,9}")) {
                int index = Integer.parseInt(step);
                value = index < items.size() ? items.get(index) : null;
            } else if (value != null) {
                throw new RefusedException("in " + path + ", '" + step + "' follows "
                        + (value instanceof List ? "a list, which takes [N]" : "a single value"));
            }
        }
        return value;
    }
}
