package org.skybridge.router.rules;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Values by key, in the order in which they came. A key goes with its last value. */
public final class MultiMap<K, V> {
    private final Map<K, Set<V>> byKey = new LinkedHashMap<>();

    public void add(K key, V value) {
        byKey.computeIfAbsent(key, unused -> new LinkedHashSet<>(2)).add(value);
    }

    public void remove(K key, V value) {
        Set<V> values = byKey.get(key);
        if (values != null && values.remove(value) && values.isEmpty()) {
            byKey.remove(key);
        }
    }

    public Set<K> keys() {
        return byKey.keySet();
    }

    public Set<V> get(K key) {
        return byKey.getOrDefault(key, Set.of());
    }
}
