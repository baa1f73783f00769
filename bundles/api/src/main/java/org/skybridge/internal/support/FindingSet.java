package org.skybridge.internal.support;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Health;

/**
 * The findings that one owner, such as a session or an endpoint, has raised. The owner needs no flag for each, and
 * closing the set clears them all. On the loop.
 */
public final class FindingSet implements Handle {
    private record Key(String code, String subject) {}

    private final Health health;
    private final int capacity;

    /** Oldest first. The value says whether the finding was raised since the last {@link #clearUnrenewed}. */
    private final Map<Key, Boolean> renewed = new LinkedHashMap<>();

    public FindingSet(Health health) {
        this(health, Integer.MAX_VALUE);
    }

    /** A set whose oldest finding is cleared when a new one would pass the capacity. */
    public FindingSet(Health health, int capacity) {
        this.health = health;
        this.capacity = capacity;
    }

    /** Raises a finding, or renews the one with this code and subject. See {@link Health#raise}. */
    public void raise(String code, String subject, String problem, String advice) {
        health.raise(code, subject, problem, advice);
        renewed.put(new Key(code, subject), true);
        if (renewed.size() > capacity) {
            clear(renewed.keySet().iterator().next());
        }
    }

    /** Allocates nothing, so it may be asked for each sample. */
    public int size() {
        return renewed.size();
    }

    /** Clears the finding if this set raised it. */
    public void clear(String code, String subject) {
        clear(new Key(code, subject));
    }

    /** Clears each finding that has not been raised since the previous call, because its cause is no longer seen. */
    public void clearUnrenewed() {
        for (Key key : List.copyOf(renewed.keySet())) {
            if (Boolean.FALSE.equals(renewed.put(key, false))) {
                clear(key);
            }
        }
    }

    private void clear(Key key) {
        if (renewed.remove(key) != null) {
            health.clear(key.code(), key.subject());
        }
    }

    /** Clears every finding. The set may be used again. */
    @Override
    public void close() {
        List.copyOf(renewed.keySet()).forEach(this::clear);
    }
}
