package org.skybridge.translate.compile;

import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;

/** PX4's own hash of a layout: 32-bit FNV-1a over a line for each field, with a nested type's lines after its own. */
public final class Px4Hash {
    private static final int OFFSET = 0x811c9dc5;
    private static final int PRIME = 0x01000193;

    private Px4Hash() {}

    public static int of(Layout layout) {
        return add(OFFSET, layout);
    }

    private static int add(int start, Layout layout) {
        int hash = start;
        for (Field field : layout.fields()) {
            hash = (field.typeText() + " " + field.name() + "\n").chars().reduce(hash, (sum, c) -> (sum ^ c) * PRIME);
            if (field.base() == BaseType.NESTED) {
                hash = add(hash, layout.typeOf(field));
            }
        }
        return hash;
    }
}
