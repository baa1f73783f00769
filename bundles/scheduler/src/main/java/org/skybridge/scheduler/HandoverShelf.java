package org.skybridge.scheduler;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.skybridge.internal.core.Handover;

/** Holds state between a bundle and its replacement. */
@Component(immediate = true)
public final class HandoverShelf implements Handover {
    private final Map<String, Object> states = new ConcurrentHashMap<>();

    @Override
    public void leave(String key, Object state) {
        states.put(key, state);
    }

    @Override
    public @Nullable Object collect(String key) {
        return states.remove(key);
    }
}
