package org.skybridge.zenoh.support;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Values by number. Past its capacity it forgets the one that was used longest ago. Finding one allocates nothing. */
public final class RecentValues<V> {
    /** A key that can be reused for look-ups, which a boxed number cannot. */
    private static final class Key {
        long number;

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && key.number == number;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(number);
        }
    }

    private final int capacity;
    private final Supplier<V> maker;

    private final Map<Key, V> values = new LinkedHashMap<>(2, 1, true);
    private final Key wanted = new Key();

    public RecentValues(int capacity, Supplier<V> maker) {
        this.capacity = capacity;
        this.maker = maker;
    }

    public @Nullable V find(long number) {
        wanted.number = number;
        return values.get(wanted);
    }

    /** Makes the value if there is none. */
    public V get(long number) {
        V value = find(number);
        if (value == null) {
            if (values.size() >= capacity) {
                values.remove(values.keySet().iterator().next());
            }
            value = maker.get();
            Key key = new Key();
            key.number = number;
            values.put(key, value);
        }
        return value;
    }
}
