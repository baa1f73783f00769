package org.skybridge.types.cdr;

import java.util.ArrayDeque;
import org.skybridge.api.RefusedException;

/** Where a codec is within a value, such as {@code poses[2].position.x}, for its refusals. */
final class FieldPath {
    private final ArrayDeque<Object> steps = new ArrayDeque<>();

    /** A field's name or an element's index. */
    void enter(Object step) {
        steps.addLast(step);
    }

    void leave() {
        steps.removeLast();
    }

    RefusedException locate(Struct type, RefusedException fault) {
        StringBuilder path = new StringBuilder();
        for (Object step : steps) {
            path.append(step instanceof Integer ? "[" + step + "]" : (path.isEmpty() ? "" : ".") + step);
        }
        return new RefusedException(
                type.name() + (path.isEmpty() ? "" : ", field " + path) + ": " + fault.getMessage(), fault);
    }
}
