package org.skybridge.router.rules;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;

/** Values by key, in the order in which they came. A value stays until it is removed as often as it was added. */
public final class MultiMap<K, V> {
    private final Map<K, Map<V, Integer>> byKey = new LinkedHashMap<>();

    public void add(K key, V value) {
        byKey.computeIfAbsent(key, unused -> new LinkedHashMap<>(2)).merge(value, 1, Integer::sum);
    }

    public void remove(K key, V value) {
        byKey.computeIfPresent(key, (unused, counts) -> {
            counts.computeIfPresent(value, (same, count) -> count == 1 ? null : count - 1);
            return counts.isEmpty() ? null : counts;
        });
    }

    /** Adds a value until the handle is closed. {@code onChange} runs after both. */
    public Handle hold(K key, V value, Runnable onChange) {
        add(key, value);
        onChange.run();
        return Handle.once(() -> {
            remove(key, value);
            onChange.run();
        });
    }

    /** Those that have a value. */
    public Set<K> keys() {
        return byKey.keySet();
    }

    public Set<V> get(K key) {
        return byKey.getOrDefault(key, Map.of()).keySet();
    }
}
