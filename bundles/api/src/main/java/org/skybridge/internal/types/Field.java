package org.skybridge.internal.types;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/**
 * One line of a definition.
 *
 * @param nested the full name of its type if that is not built in, else empty
 * @param textBound the N of {@code string<=N}, or 0
 * @param capacity the N of {@code [N]} or {@code [<=N]}, or 0
 * @param initial its default: text, or a list of texts
 * @param unit what its comment has in square brackets, as ROS 2 reads it; or empty
 */
public record Field(
        String name,
        BaseType base,
        String nested,
        int textBound,
        Shape shape,
        int capacity,
        @Nullable Object initial,
        String unit,
        int line) {
    public enum Shape {
        SINGLE(0),
        ARRAY(48),
        BOUNDED(96),
        SEQUENCE(144);

        /** What it adds to the base's number in a type description. */
        public final int typeIdOffset;

        Shape(int typeIdOffset) {
            this.typeIdOffset = typeIdOffset;
        }
    }

    /** Its type as a definition writes it, with no package: {@code float32[4]}, {@code string<=8} or {@code Pose[]}. */
    public String typeText() {
        String element = base == BaseType.NESTED ? nested.substring(nested.lastIndexOf('/') + 1) : base.keyword();
        return element
                + (textBound > 0 ? "<=" + textBound : "")
                + switch (shape) {
                    case SINGLE -> "";
                    case ARRAY -> "[" + capacity + "]";
                    case BOUNDED -> "[<=" + capacity + "]";
                    case SEQUENCE -> "[]";
                };
    }

    public void checkCount(long count) {
        if (shape == Shape.ARRAY && count != capacity) {
            throw new RefusedException("it takes " + capacity + " elements, not " + count);
        }
        if (shape == Shape.BOUNDED && count > capacity) {
            throw new RefusedException("it takes at most " + capacity + " elements, not " + count);
        }
    }

    public void checkText(String text) {
        if (textBound > 0) {
            checkTextLength(base == BaseType.STRING ? text.getBytes(StandardCharsets.UTF_8).length : text.length());
        }
    }

    public void checkTextLength(int length) {
        if (textBound > 0 && length > textBound) {
            throw new RefusedException("its text may be " + textBound + " long, not " + length);
        }
    }
}
