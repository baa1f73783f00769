package org.skybridge.zenoh.support;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.skybridge.api.Handle;

/** Opens something for a key's first holder, and closes it when the last has let go. */
public final class SharedHandles<K> {
    private final Function<K, Handle> opener;
    private final Map<K, Handle> open = new LinkedHashMap<>();
    private final Map<K, Integer> holders = new HashMap<>();

    public SharedHandles(Function<K, Handle> opener) {
        this.opener = opener;
    }

    public Handle hold(K key) {
        if (!isHeld(key)) {
            open.put(key, opener.apply(key));
        }
        holders.merge(key, 1, Integer::sum);
        return Handle.once(() -> {
            if (holders.computeIfPresent(key, (unused, count) -> count == 1 ? null : count - 1) == null) {
                Objects.requireNonNull(open.remove(key)).close();
            }
        });
    }

    public boolean isHeld(K key) {
        return open.containsKey(key);
    }

    /** Opens each key anew, and only then closes what it had. */
    public void renew() {
        for (K key : List.copyOf(open.keySet())) {
            Objects.requireNonNull(open.put(key, opener.apply(key))).close();
        }
    }
}
