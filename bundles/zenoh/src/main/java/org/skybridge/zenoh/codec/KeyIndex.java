package org.skybridge.zenoh.codec;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds items by key expression. Results are copies, so the index may change while they are used. */
public final class KeyIndex<T> {
    private final Map<KeyExpr, List<T>> literal = new LinkedHashMap<>();
    private final Map<KeyExpr, List<T>> wild = new LinkedHashMap<>();

    public void add(KeyExpr key, T item) {
        mapOf(key).computeIfAbsent(key, unused -> new ArrayList<>(1)).add(item);
    }

    public void remove(KeyExpr key, T item) {
        List<T> items = mapOf(key).get(key);
        if (items != null && items.remove(item) && items.isEmpty()) {
            mapOf(key).remove(key);
        }
    }

    public List<T> at(KeyExpr key) {
        return new ArrayList<>(mapOf(key).getOrDefault(key, List.of()));
    }

    public List<T> intersecting(KeyExpr key) {
        List<T> found = key.isWild() ? scan(literal, key, new ArrayList<>()) : at(key);
        return scan(wild, key, found);
    }

    private List<T> scan(Map<KeyExpr, List<T>> mapOf, KeyExpr key, List<T> found) {
        mapOf.forEach((itemKey, items) -> {
            if (itemKey.intersects(key)) {
                found.addAll(items);
            }
        });
        return found;
    }

    private Map<KeyExpr, List<T>> mapOf(KeyExpr key) {
        return key.isWild() ? wild : literal;
    }
}
