package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;

/** The transforms that are installed. */
final class Transforms {
    private final List<Transform> installed = new ArrayList<>();

    /** The transform that last answered for each topic of each device. */
    private final Map<String, Transform> answered = new HashMap<>();

    /** The topics whose transform has gone, while none has come since. */
    final Set<String> awaiting = new HashSet<>();

    void add(Transform transform) {
        installed.add(transform);
        awaiting.clear();
    }

    void remove(Transform transform) {
        installed.remove(transform);
        Set<String> its = answered.keySet().stream()
                .filter(key -> transform.equals(answered.get(key)))
                .collect(Collectors.toSet());
        answered.keySet().removeAll(its);
        awaiting.addAll(its);
    }

    static String keyOf(Transform.Crossing crossing) {
        return crossing.link() + "/" + crossing.device() + " " + crossing.direction() + " "
                + crossing.topic().name();
    }

    void forget(String key) {
        answered.remove(key);
    }

    /** Null if no transform answers for the topic. */
    @Nullable
    List<Transform.Form> forms(Transform.Crossing crossing) {
        for (Transform transform : installed) {
            List<Transform.Form> forms = transform.forms(crossing);
            if (forms != null) {
                answered.put(keyOf(crossing), transform);
                return forms;
            }
        }
        return null;
    }
}
