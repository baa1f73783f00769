package org.skybridge.internal.yaml;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.skybridge.internal.text.Words;

/** The keys and values of a YAML map, with its merges done. */
public final class YamlMap {
    public record Field(String name, YamlValue key, YamlValue value) {}

    private final YamlValue map;
    private final Map<String, Field> fields;
    private boolean misspelt;

    YamlMap(YamlValue map, Map<String, Field> fields) {
        this.map = map;
        this.fields = fields;
    }

    public YamlValue map() {
        return map;
    }

    public Collection<Field> all() {
        return fields.values();
    }

    public boolean has(String key) {
        return fields.containsKey(key);
    }

    /** Takes the other map's keys, in place of any of the same name. */
    public void override(YamlMap other) {
        fields.putAll(other.fields);
    }

    /** Drops the keys that start with a prefix. */
    public void ignore(String prefix) {
        fields.keySet().removeIf(key -> key.startsWith(prefix));
    }

    /** Reports each other key. */
    public void allow(Collection<String> valid) {
        for (Field field : fields.values()) {
            if (!valid.contains(field.name())) {
                misspelt = true;
                field.key().report(Words.unknown("key", field.name(), valid));
            }
        }
    }

    public Optional<YamlValue> get(String key) {
        return Optional.ofNullable(fields.get(key)).map(Field::value);
    }

    public <T> Optional<T> get(String key, Function<String, T> reader) {
        return get(key).flatMap(value -> value.as(reader));
    }

    /** Reports a missing key, unless an unknown one, most likely its misspelling, has been reported. */
    public Optional<YamlValue> require(String key) {
        if (!has(key) && !misspelt) {
            map.report("'" + key + "' is missing");
        }
        return get(key);
    }

    public <T> Optional<T> require(String key, Function<String, T> reader) {
        return require(key).flatMap(value -> value.as(reader));
    }

    /** Reports at the key's value, if the key is there. */
    public void report(String key, String message) {
        get(key).ifPresent(value -> value.report(message));
    }
}
