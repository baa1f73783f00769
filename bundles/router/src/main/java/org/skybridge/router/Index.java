package org.skybridge.router;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Values by key, in the order in which they came. A key goes with its last value. */
final class Index<K, V> {
    private final Map<K, Set<V>> byKey = new HashMap<>();

    void add(K key, V value) {
        byKey.computeIfAbsent(key, unused -> new LinkedHashSet<>(2)).add(value);
    }

    void remove(K key, V value) {
        Set<V> values = byKey.get(key);
        if (values != null && values.remove(value) && values.isEmpty()) {
            byKey.remove(key);
        }
    }

    Set<V> get(K key) {
        return byKey.getOrDefault(key, Set.of());
    }
}
