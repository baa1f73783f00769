package org.skybridge.testkit;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.core.Handover;

/** Keeps what is left, for a test to collect or to look at. */
public final class FakeHandover implements Handover {
    public final Map<String, Object> left = new ConcurrentHashMap<>();

    @Override
    public void leave(String key, Object state) {
        left.put(key, state);
    }

    @Override
    public @Nullable Object collect(String key) {
        return left.remove(key);
    }
}
