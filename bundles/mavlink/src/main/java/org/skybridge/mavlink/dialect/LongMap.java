package org.skybridge.mavlink.dialect;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hash table with {@code long} keys, whose look-ups allocate nothing. Entries go only all at once. */
public final class LongMap<V> {
    private long[] keys = new long[8];
    private @Nullable Object[] values = new Object[8];
    private int size;

    @SuppressWarnings("unchecked")
    public @Nullable V get(long key) {
        return (V) values[indexOf(key)];
    }

    public void put(long key, V value) {
        if (2 * size >= keys.length) {
            grow();
        }
        int index = indexOf(key);
        size += values[index] == null ? 1 : 0;
        keys[index] = key;
        values[index] = value;
    }

    public int size() {
        return size;
    }

    @SuppressWarnings("unchecked")
    public void forEach(Consumer<V> action) {
        for (Object value : values) {
            if (value != null) {
                action.accept((V) value);
            }
        }
    }

    public void clear() {
        Arrays.fill(values, null);
        size = 0;
    }

    private int indexOf(long key) {
        int mask = keys.length - 1;
        int index = (int) ((key * 0x9E3779B97F4A7C15L) >>> 40) & mask;
        while (values[index] != null && keys[index] != key) {
            index = (index + 1) & mask;
        }
        return index;
    }

    private void grow() {
        long[] oldKeys = keys;
        @Nullable Object[] oldValues = values;
        keys = new long[2 * oldKeys.length];
        values = new Object[keys.length];
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldValues[i] != null) {
                int index = indexOf(oldKeys[i]);
                keys[index] = oldKeys[i];
                values[index] = oldValues[i];
            }
        }
    }
}
