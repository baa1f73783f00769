package org.skybridge.record.replay;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.Message;
import org.skybridge.record.bag.UlogFormat;

/**
 * Makes messages of {@code px4_msgs} from the samples of one topic in a PX4 log. The log sorts fields by their size, and may
 * be of another release, so they are matched by name.
 */
final class Px4Conversion {
    private static final String PACKAGE = "px4_msgs/msg/";

    final MessageType type;
    private final UlogFormat format;
    private final Map<String, Object> defaults;

    private Px4Conversion(Channel channel, MessageType type) {
        this.type = type;
        format = UlogFormat.of(channel);
        defaults = type.decode(sampleOf(type.encode(Map.of())));
    }

    /** Refused if no definition is known. Several uORB topics may share one, which then lists them in a comment. */
    static Px4Conversion of(Channel channel, Types types) {
        String name = channel.type();
        MessageType type = types.find(PACKAGE
                + Pattern.compile("(?:^|_)(.)")
                        .matcher(name)
                        .replaceAll(
                                start -> Matcher.quoteReplacement(start.group(1).toUpperCase(Locale.ROOT))));
        if (type == null) {
            Pattern listed = Pattern.compile("(?m)^#\\s*TOPICS\\b.*\\s" + Pattern.quote(name) + "(\\s|$)");
            type = types.all().stream()
                    .filter(other -> other.name().startsWith(PACKAGE)
                            && listed.matcher(other.definition().split("\n=====", 2)[0])
                                    .find())
                    .findFirst()
                    .orElseThrow(
                            () -> new RefusedException("px4_msgs does not define it; give that package with --types"));
        }
        return new Px4Conversion(channel, type);
    }

    String topicOf(Channel channel) {
        return channel.topic() + (type.version() == 0 ? "" : "_v" + type.version());
    }

    /** The definition's fields that the log lacks, or has in another form. They are NaN, or else keep their defaults. */
    Set<String> absentFields() {
        Set<String> absent = new LinkedHashSet<>();
        fit(defaults, format.zeros(), "", absent::add);
        return absent;
    }

    /** Refused if a value does not fit its field. */
    Sample convert(Message message) {
        return sampleOf(type.encode(fit(defaults, format.decode(message.payload()), "", field -> {})));
    }

    private static Map<String, Object> fit(Map<?, ?> wanted, Map<?, ?> logged, String prefix, Consumer<String> absent) {
        Map<String, Object> value = new HashMap<>();
        wanted.forEach(
                (name, initial) -> value.put(name.toString(), fit(initial, logged.get(name), prefix + name, absent)));
        return value;
    }

    private static Object fit(Object wanted, @Nullable Object logged, String path, Consumer<String> absent) {
        if (wanted instanceof Map<?, ?> fields) {
            return fit(fields, logged instanceof Map<?, ?> given ? given : Map.of(), path + ".", absent);
        }
        if (wanted instanceof List<?> items) {
            List<?> given = logged instanceof List<?> list ? list : List.of();
            if (logged instanceof String text) {
                byte[] bytes = Arrays.copyOf(text.getBytes(StandardCharsets.UTF_8), items.size());
                given = IntStream.range(0, bytes.length)
                        .mapToObj(i -> Byte.toUnsignedLong(bytes[i]))
                        .toList();
            }
            List<Object> fitted = new ArrayList<>();
            for (int i = 0; i < items.size(); i++) {
                fitted.add(fit(items.get(i), i < given.size() ? given.get(i) : null, path, absent));
            }
            return fitted;
        }
        if (logged != null && kindOf(logged).equals(kindOf(wanted))) {
            return logged;
        }
        absent.accept(path);
        return kindOf(wanted).equals(Double.class) ? Double.NaN : wanted;
    }

    private static Class<?> kindOf(Object value) {
        return value instanceof Float
                ? Double.class
                : value instanceof java.math.BigInteger ? Long.class : value.getClass();
    }

    private static Sample sampleOf(byte[] body) {
        return new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
    }
}
