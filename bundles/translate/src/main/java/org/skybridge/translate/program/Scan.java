package org.skybridge.translate.program;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;

/**
 * Finds the fields of one type in a sample. Each has a slot, and so has each field of a single nested message. For a
 * type of fixed size a program scans once, and not for each sample.
 */
public final class Scan {
    private static final int MAX_SLOTS = 65_536;

    /** What ROS 2 sends for a type with no fields. */
    private static final Field PLACEHOLDER = new Field("", BaseType.UINT8, "", 0, Field.Shape.SINGLE, 0, null, "", 0);

    /** Where each slot's first element lies, and how many it has. */
    final int[] at;

    final int[] counts;

    private final Field[] fields;

    /** For each list of messages, the scan of one element. */
    private final @Nullable Scan[] elements;

    private final Map<String, Integer> slots = new HashMap<>();

    /** Refused if the type has too many fields. */
    public Scan(Layout type) {
        this(type, new int[] {MAX_SLOTS});
    }

    private Scan(Layout type, int[] slotsLeft) {
        List<Field> leaves = new ArrayList<>();
        Map<Integer, Scan> lists = new HashMap<>();
        add("", type, leaves, lists, slotsLeft);
        fields = leaves.toArray(Field[]::new);
        elements = new Scan[fields.length];
        lists.forEach((slot, scan) -> elements[slot] = scan);
        at = new int[fields.length];
        counts = new int[fields.length];
    }

    private void add(String prefix, Layout type, List<Field> leaves, Map<Integer, Scan> lists, int[] slotsLeft) {
        for (Field field : type.fields().isEmpty() ? List.of(PLACEHOLDER) : type.fields()) {
            if (--slotsLeft[0] < 0) {
                throw new RefusedException("it has more than " + MAX_SLOTS + " fields, nested ones included");
            }
            if (field.base() == BaseType.NESTED && field.shape() == Field.Shape.SINGLE) {
                add(prefix + field.name() + ".", type.typeOf(field), leaves, lists, slotsLeft);
                continue;
            }
            if (field.base() == BaseType.NESTED) {
                lists.put(leaves.size(), new Scan(type.typeOf(field), slotsLeft));
            }
            slots.put(prefix + field.name(), leaves.size());
            leaves.add(field);
        }
    }

    /** By a path such as {@code pose.position.x}. */
    public int slot(String path) {
        return Objects.requireNonNull(slots.get(path));
    }

    public Scan element(int slot) {
        return Objects.requireNonNull(elements[slot]);
    }

    Field field(int slot) {
        return fields[slot];
    }

    /** Reads one message from where the workspace stands. */
    boolean run(Workspace work) {
        for (int slot = 0; slot < fields.length; slot++) {
            Field field = fields[slot];
            int count = switch (field.shape()) {
                case SINGLE -> 1;
                case ARRAY -> field.capacity();
                case BOUNDED, SEQUENCE -> work.count();
            };
            if (count < 0) {
                return false;
            }
            counts[slot] = count;
            at[slot] = field.base().bytes > 0 ? work.skip(field.base().bytes, count) : skipEach(work, slot, count);
            if (at[slot] < 0) {
                return false;
            }
        }
        return true;
    }

    private int skipEach(Workspace work, int slot, int count) {
        int first = work.position;
        Scan element = elements[slot];
        for (int i = 0; i < count; i++) {
            if (element == null ? skipText(work, fields[slot].base()) < 0 : !element.run(work)) {
                return -1;
            }
        }
        return first;
    }

    /** Returns its count of units, or -1. */
    static int skipText(Workspace work, BaseType base) {
        int count = work.count();
        return count < 0 || work.skip(unitBytes(base), count) < 0 ? -1 : count;
    }

    static int unitBytes(BaseType text) {
        return text == BaseType.WSTRING ? Integer.BYTES : 1;
    }
}
