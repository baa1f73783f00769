package org.skybridge.mavlink.dropin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/** One section of mavlink-router's files, with what later files have overridden. Keys are read in any case. */
final class ConfSection {
    /** A value, and where it was written. */
    private record Setting(String key, String text, String place) {}

    /** Such as {@code udpendpoint}, in lower case. */
    final String kind;

    final String name;
    final String place;
    private final Map<String, Setting> settings = new LinkedHashMap<>();
    private final Set<String> asked = new TreeSet<>();

    ConfSection(String kind, String name, String place) {
        this.kind = kind.toLowerCase(Locale.ROOT);
        this.name = name;
        this.place = place;
    }

    /** A null value leaves the key as it is, and an empty one unsets it. */
    ConfSection put(String key, @Nullable String text, String at) {
        if (text != null) {
            settings.put(key.toLowerCase(Locale.ROOT), new Setting(key, text, at));
        }
        return this;
    }

    /** What the reader refuses is refused with the key and its place. */
    <T> Optional<T> get(String key, Function<String, T> reader) {
        asked.add(key);
        return Optional.ofNullable(settings.get(key.toLowerCase(Locale.ROOT)))
                .filter(setting -> !setting.text().isEmpty())
                .map(setting -> {
                    try {
                        return reader.apply(setting.text());
                    } catch (RefusedException e) {
                        throw new RefusedException(setting.place() + ": " + e.getMessage(), e);
                    }
                });
    }

    <T> T require(String key, Function<String, T> reader) {
        return get(key, reader).orElseThrow(() -> new RefusedException(place + ": " + key + " is missing"));
    }

    Optional<Long> number(String key, long least, long most) {
        return get(key, text -> Quantities.wholeNumber(key, text, least, most));
    }

    /** A list with commas, or blanks. Empty if the key is not set. */
    List<Long> numbers(String key, long least, long most) {
        return get(
                        key,
                        text -> Stream.of(text.split("[,\\s]+"))
                                .filter(item -> !item.isEmpty())
                                .map(item -> Quantities.wholeNumber("each of " + key, item, least, most))
                                .toList())
                .orElse(List.of());
    }

    boolean flag(String key) {
        return get(key, text -> {
                    if (!text.matches("(?i)true|false|yes|no|on|off|\\d+")) {
                        throw new RefusedException(key + " is true or false, not '" + text + "'");
                    }
                    return !text.matches("(?i)false|no|off|0+");
                })
                .orElse(false);
    }

    /** What one of some words stands for. */
    <T> Optional<T> choice(String key, Map<String, T> meanings) {
        return get(key, text -> {
            T meaning = meanings.get(text.toLowerCase(Locale.ROOT));
            if (meaning == null) {
                throw new RefusedException(Words.unknown(key, text, meanings.keySet()));
            }
            return meaning;
        });
    }

    /** Names each key that nobody has asked for. */
    void warnOfUnknownKeys(Consumer<String> warnings) {
        for (Setting setting : settings.values()) {
            if (asked.stream().noneMatch(setting.key()::equalsIgnoreCase)) {
                warnings.accept(setting.place() + ": ignored: " + Words.unknown("key", setting.key(), asked));
            }
        }
    }
}
