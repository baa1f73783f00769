package org.skybridge.translate.program;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.translate.rule.Rule;

/** Collects the steps that write one message, field by field in the target's order. */
public final class StepList {
    public final Scan scan;
    private final List<Step> steps = new ArrayList<>();

    /** The scan is that of the source. */
    public StepList(Scan scan) {
        this.scan = scan;
    }

    Step[] steps() {
        return steps.toArray(Step[]::new);
    }

    /** A number or an array of numbers that stays as it is. */
    public void copy(int slot) {
        if (steps.isEmpty() || !(steps.get(steps.size() - 1) instanceof Step.Copy block && block.extend(scan, slot))) {
            steps.add(new Step.Copy(scan, slot));
        }
    }

    /**
     * Any other field that comes from the source.
     *
     * @param elements null for numbers that stay as they are
     * @param filler writes one element that the source lacks; without it, such a sample is refused
     * @param cuts whether elements may be lost; otherwise a sample that has too many is refused
     */
    public void items(int slot, Field target, @Nullable Elements elements, @Nullable StepList filler, boolean cuts) {
        Elements each = elements == null ? Elements.unchanged(target.base().bytes) : elements;
        steps.add(new Step.Items(scan, slot, target, each, filler == null ? null : filler.steps(), cuts));
    }

    public void choose(int flagSlot, StepList ifSet, StepList otherwise) {
        steps.add(new Step.Choice(scan, flagSlot, ifSet.steps(), otherwise.steps()));
    }

    /** For a number or a flag. Refused if a value does not fit the field. */
    public void guard(int slot, int firstElement, Rule.Guard guard, String reason) {

        steps.add(new Step.Guard(scan, slot, firstElement, guard, reason));
    }

    /** What a type with no fields has in their place. */
    public void placeholder() {
        steps.add(new Step.Put(1, 0));
    }

    /** A whole field with one value in each element, or with null its definition's default. Refused if it does not fit. */
    public void constant(Layout owner, Field field, @Nullable String value) {
        boolean counted = field.shape() == Field.Shape.BOUNDED || field.shape() == Field.Shape.SEQUENCE;
        if (counted && value != null) {
            throw new RefusedException("the only default of a sequence is '" + Rule.Default.EMPTY + "'");
        }
        List<?> listed = value == null && field.initial() instanceof List<?> initial ? initial : List.of();
        if (counted) {
            steps.add(new Step.Put(Integer.BYTES, listed.size()));
        }
        listed.forEach(item -> element(owner, field, item.toString()));
        if (field.shape() == Field.Shape.SINGLE) {
            element(
                    owner,
                    field,
                    value == null && field.initial() != null ? field.initial().toString() : value);
        } else if (!counted && listed.isEmpty()) {
            StepList each = new StepList(scan);
            each.element(owner, field, value);
            steps.add(new Step.Repeat(field.capacity(), each.steps()));
        }
    }

    /** One element of a field; with null, an empty one. Refused if the value does not fit. */
    public void element(Layout owner, Field field, @Nullable String value) {
        BaseType base = field.base();
        if (base == BaseType.NESTED) {
            if (value != null) {
                throw new RefusedException("the only default of a message is '" + Rule.Default.EMPTY + "'");
            }
            Layout type = owner.typeOf(field);
            type.fields().forEach(member -> constant(type, member, null));
            if (type.fields().isEmpty()) {
                placeholder();
            }
        } else if (base.isText()) {
            text(field, value == null ? "" : value);
        } else {
            steps.add(new Step.Put(base.bytes, value == null ? 0 : base.bits(value)));
        }
    }

    private void text(Field field, String text) {
        field.checkText(text);
        byte[] bytes = (text + "\0").getBytes(StandardCharsets.UTF_8);
        int[] units = field.base() == BaseType.WSTRING
                ? text.chars().toArray()
                : IntStream.range(0, bytes.length).map(i -> bytes[i]).toArray();
        steps.add(new Step.Put(Integer.BYTES, units.length));
        IntStream.of(units).forEach(unit -> steps.add(new Step.Put(Scan.unitBytes(field.base()), unit)));
    }
}
