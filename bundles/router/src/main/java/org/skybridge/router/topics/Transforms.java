package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;

/** The transforms that are installed. */
final class Transforms {
    private final List<Transform> installed = new ArrayList<>();
    private boolean awaited;

    void add(Transform transform) {
        installed.add(transform);
        awaited = false;
    }

    void remove(Transform transform) {
        awaited |= installed.remove(transform);
    }

    /** Whether one has gone, and none has come since. */
    boolean isOneAwaited() {
        return awaited;
    }

    /** Null if no transform answers for the topic. */
    @Nullable
    List<Transform.Form> forms(Transform.Crossing crossing) {
        for (Transform transform : installed) {
            List<Transform.Form> forms = transform.forms(crossing);
            if (forms != null) {
                return forms;
            }
        }
        return null;
    }
}
