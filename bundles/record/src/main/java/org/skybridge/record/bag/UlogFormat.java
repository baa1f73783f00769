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

/** The layout of one topic in a PX4 log, from a line such as {@code imu:uint64_t timestamp;float[3] gyro;}. It has no padding but what it names. */
public final class UlogFormat {
    private static final Pattern FIELD = Pattern.compile("(\\w+)(?:\\[(\\d{1,5})])? (\\w+)");
    private static final Map<String, Integer> SIZES = Map.ofEntries(
            Map.entry("int8_t", 1),
            Map.entry("uint8_t", 1),
            Map.entry("bool", 1),
            Map.entry("char", 1),
            Map.entry("int16_t", 2),
            Map.entry("uint16_t", 2),
            Map.entry("int32_t", 4),
            Map.entry("uint32_t", 4),
            Map.entry("float", 4),
            Map.entry("int64_t", 8),
            Map.entry("uint64_t", 8),
            Map.entry("double", 8));
    private static final int MAX_BYTES = 0xFFFF;
    private static final int MAX_DEPTH = 16;

    /** {@code count} is 0 for a single value. */
    private record Field(String name, String type, @Nullable UlogFormat nested, int count, int offset, int size) {}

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
                UlogFormat nested =
                        SIZES.containsKey(field.group(1)) ? null : parse(field.group(1), lines, done, depth + 1);
                format.add(
                        field.group(3),
                        field.group(1),
                        nested,
                        field.group(2) == null ? 0 : Integer.parseInt(field.group(2)));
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

    private void add(String name, String type, @Nullable UlogFormat nested, int count) {
        int itemSize = nested != null ? nested.size : SIZES.getOrDefault(type, 0);
        long end = size + (long) itemSize * Math.max(1, count);
        if (end > MAX_BYTES) {
            throw new RefusedException("a format has more than " + MAX_BYTES + " bytes");
        }
        if (nested != null) {
            lines.addAll(nested.lines);
        }
        if (!name.startsWith("_padding")) {
            fields.add(new Field(name, type, nested, count, size, itemSize));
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
                .filter(field -> field.name.equals("timestamp") && field.type.equals("uint64_t"))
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
            } else if (field.type.equals("char")) {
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
        if (field.nested != null) {
            return field.nested.decode(bytes, at);
        }
        return switch (field.type) {
            case "bool" -> bytes.get(at) != 0;
            case "float" -> bytes.getFloat(at);
            case "double" -> bytes.getDouble(at);
            case "int8_t" -> (long) bytes.get(at);
            case "uint8_t", "char" -> Byte.toUnsignedLong(bytes.get(at));
            case "int16_t" -> (long) bytes.getShort(at);
            case "uint16_t" -> Short.toUnsignedLong(bytes.getShort(at));
            case "int32_t" -> (long) bytes.getInt(at);
            case "uint32_t" -> Integer.toUnsignedLong(bytes.getInt(at));
            default -> {
                long bits = bytes.getLong(at);
                yield bits < 0 && field.type.equals("uint64_t")
                        ? new java.math.BigInteger(Long.toUnsignedString(bits))
                        : (Object) bits;
            }
        };
    }
}
