package org.skybridge.bridge;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.skybridge.api.Words;

/** The keys and values of a YAML map, with its merges done. */
final class Fields {
    record Field(String name, Value key, Value value) {}

    private final Value map;
    private final Map<String, Field> fields;
    private boolean misspelt;

    Fields(Value map, Map<String, Field> fields) {
        this.map = map;
        this.fields = fields;
    }

    Value map() {
        return map;
    }

    Collection<Field> all() {
        return fields.values();
    }

    boolean has(String key) {
        return fields.containsKey(key);
    }

    /** Drops the keys that start with a prefix. */
    void ignore(String prefix) {
        fields.keySet().removeIf(key -> key.startsWith(prefix));
    }

    /** Reports each other key. */
    void allow(Collection<String> valid) {
        for (Field field : fields.values()) {
            if (!valid.contains(field.name())) {
                misspelt = true;
                field.key().report(Words.unknown("key", field.name(), valid));
            }
        }
    }

    Optional<Value> get(String key) {
        return Optional.ofNullable(fields.get(key)).map(Field::value);
    }

    <T> Optional<T> get(String key, Function<String, T> reader) {
        return get(key).flatMap(value -> value.as(reader));
    }

    /** Reports a missing key, unless an unknown one, most likely its misspelling, has been reported. */
    Optional<Value> need(String key) {
        if (!has(key) && !misspelt) {
            map.report("'" + key + "' is missing");
        }
        return get(key);
    }

    <T> Optional<T> need(String key, Function<String, T> reader) {
        return need(key).flatMap(value -> value.as(reader));
    }

    /** Reports at the key's value, if the key is there. */
    void report(String key, String message) {
        get(key).ifPresent(value -> value.report(message));
    }
}
