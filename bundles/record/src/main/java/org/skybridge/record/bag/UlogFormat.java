package org.skybridge.record.bag;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;

/** The layout of one topic in a PX4 log, from a line such as {@code imu:uint64_t timestamp;float[3] gyro;}. It has no padding but what it names. */
public final class UlogFormat {
    private static final Pattern FIELD = Pattern.compile("(\\w+)(?:\\[(\\d{1,5})])? (\\w+)");

    private static final int MAX_BYTES = 0xFFFF;
    private static final int MAX_DEPTH = 16;

    /** {@code count} is 0 for a single value. */
    private record Field(
            String name, BaseType base, @Nullable UlogFormat nested, int count, int offset, int size) {}

    private final List<Field> fields = new ArrayList<>();

    /** Its own line, then those of the formats within it. */
    private final Set<String> lines = new LinkedHashSet<>();

    private int size;

    /** The logger leaves out the padding at the end. */
    private int leastSize;

    private UlogFormat() {}

    /** From the schema of a {@link Channel}. */
    public static UlogFormat of(Channel channel) {
        Map<String, String> lines = new HashMap<>();
        channel.schema().lines().forEach(line -> lines.put(nameOf(line), line));
        return parse(channel.type(), lines, new HashMap<>(), 0);
    }

    static String nameOf(String line) {
        return line.substring(0, Math.max(0, line.indexOf(':')));
    }

    /** Refused if the lines do not define it. {@code done} keeps what has been parsed. */
    static UlogFormat parse(String name, Map<String, String> lines, Map<String, UlogFormat> done, int depth) {
        if (done.containsKey(name)) {
            return done.get(name);
        }
        String line = lines.get(name);
        if (line == null || depth > MAX_DEPTH) {
            throw new RefusedException(
                    "the format " + name + (line == null ? " is not defined" : " is nested too deeply"));
        }
        UlogFormat format = new UlogFormat();
        format.lines.add(line);
        for (String text : line.substring(name.length() + 1).split(";", -1)) {
            Matcher field = FIELD.matcher(text);
            if (field.matches()) {
                BaseType base = baseOf(field.group(1));
                UlogFormat nested = base == BaseType.NESTED ? parse(field.group(1), lines, done, depth + 1) : null;
                format.add(field.group(3), base, nested, field.group(2) == null ? 0 : Integer.parseInt(field.group(2)));
            } else if (!text.isEmpty()) {
                throw new RefusedException("the format " + name + " has the field '" + text + "'");
            }
        }
        if (format.size == 0) {
            throw new RefusedException("the format " + name + " is empty");
        }
        done.put(name, format);
        return format;
    }

    /** The log spells types as C does. */
    private static BaseType baseOf(String type) {
        return switch (type) {
            case "float" -> BaseType.FLOAT32;
            case "double" -> BaseType.FLOAT64;
            default ->
                type.matches("u?int\\d+_t|bool|char")
                        ? BaseType.BY_KEYWORD.getOrDefault(type.replace("_t", ""), BaseType.NESTED)
                        : BaseType.NESTED;
        };
    }

    private void add(String name, BaseType base, @Nullable UlogFormat nested, int count) {
        int itemSize = nested != null ? nested.size : base.bytes;
        long end = size + (long) itemSize * Math.max(1, count);
        if (end > MAX_BYTES) {
            throw new RefusedException("a format has more than " + MAX_BYTES + " bytes");
        }
        if (nested != null) {
            lines.addAll(nested.lines);
        }
        if (!name.startsWith("_padding")) {
            fields.add(new Field(name, base, nested, count, size, itemSize));
            leastSize = (int) end - (nested != null ? nested.size - nested.leastSize : 0);
        }
        size = (int) end;
    }

    String schema() {
        return String.join("\n", lines);
    }

    boolean fits(int bytes) {
        return bytes >= leastSize && bytes <= size;
    }

    /** Where its time in microseconds is. Refused if it has none. */
    int timestampAt() {
        return fields.stream()
                .filter(field -> field.name.equals("timestamp") && field.base == BaseType.UINT64)
                .findFirst()
                .orElseThrow(() -> new RefusedException("a format has no timestamp"))
                .offset;
    }

    /** The values are as a {@code MessageType} gives them, except that an array of characters is text. */
    public Map<String, Object> decode(ByteBuffer bytes) {
        return decode(bytes, 0);
    }

    /** The value that has only zeros. */
    public Map<String, Object> zeros() {
        return decode(ByteBuffer.allocate(size));
    }

    private Map<String, Object> decode(ByteBuffer bytes, int start) {
        Map<String, Object> value = new LinkedHashMap<>();
        for (Field field : fields) {
            int at = start + field.offset;
            if (field.count == 0) {
                value.put(field.name, item(field, bytes, at));
            } else if (field.base == BaseType.CHAR) {
                int length = 0;
                while (length < field.count && bytes.get(at + length) != 0) {
                    length++;
                }
                value.put(
                        field.name,
                        StandardCharsets.UTF_8.decode(bytes.slice(at, length)).toString());
            } else {
                Object[] items = new Object[field.count];
                Arrays.setAll(items, i -> item(field, bytes, at + i * field.size));
                value.put(field.name, Arrays.asList(items));
            }
        }
        return value;
    }

    private static Object item(Field field, ByteBuffer bytes, int at) {
        return field.nested != null ? field.nested.decode(bytes, at) : field.base.read(bytes, at);
    }
}
