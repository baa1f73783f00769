package org.skybridge.zenoh.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.skybridge.api.Handle;

/** Handles that close together, the last added first. It is then empty, and may be used again. */
public final class Handles implements Handle {
    public static final Handle NONE = () -> {};

    private final List<Handle> open = new ArrayList<>(0);

    public static Handles of(Handle... handles) {
        Handles all = new Handles();
        Collections.addAll(all.open, handles);
        return all;
    }

    public <H extends Handle> H add(H handle) {
        open.add(handle);
        return handle;
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            open.remove(open.size() - 1).close();
        }
    }
}
