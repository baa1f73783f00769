package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.zenoh.codec.KeyExpr;

/** Things filed under key expressions. Results are copies, so that the index may change while they are used. */
final class KeyIndex<T> {
    private final Map<KeyExpr, List<T>> literal = new LinkedHashMap<>();
    private final Map<KeyExpr, List<T>> wild = new LinkedHashMap<>();

    void add(KeyExpr key, T item) {
        shelf(key).computeIfAbsent(key, unused -> new ArrayList<>(1)).add(item);
    }

    void remove(KeyExpr key, T item) {
        List<T> items = shelf(key).get(key);
        if (items != null && items.remove(item) && items.isEmpty()) {
            shelf(key).remove(key);
        }
    }

    List<T> at(KeyExpr key) {
        return new ArrayList<>(shelf(key).getOrDefault(key, List.of()));
    }

    List<T> intersecting(KeyExpr key) {
        List<T> found = key.isWild() ? scan(literal, key, new ArrayList<>()) : at(key);
        return scan(wild, key, found);
    }

    private List<T> scan(Map<KeyExpr, List<T>> shelf, KeyExpr key, List<T> found) {
        shelf.forEach((filed, items) -> {
            if (filed.intersects(key)) {
                found.addAll(items);
            }
        });
        return found;
    }

    private Map<KeyExpr, List<T>> shelf(KeyExpr key) {
        return key.isWild() ? wild : literal;
    }
}
