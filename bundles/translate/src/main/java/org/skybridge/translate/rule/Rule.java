package org.skybridge.translate.rule;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rule for one type. A rule names no release: it holds for any two layouts that have the fields it speaks of, and
 * that meet its conditions. Values are still text, since their types are known only with the layouts.
 *
 * @param place its file and line
 * @param field empty if it is about the whole type
 * @param from the {@link Marks} that the source must have; {@code to} has the target's
 */
public record Rule(
        String place, String type, String field, Action action, List<String> from, List<String> to, Use use) {

    /** The samples that a rule is for. */
    public enum Use {
        ALL,
        COMMANDS,
        REPORTS
    }

    /** What a rule does. */
    public sealed interface Action {}

    /**
     * Gives the field the value of a source field.
     *
     * @param values results by value; {@link #ELSE} stands for all others, and a result may be {@link #REFUSE}
     * @param bits each bit's new place, or {@link #CLEAR}
     * @param onlyIf a flag of the source, without which the field is NaN; or empty
     */
    public record Copy(
            String source, Scale scale, Map<String, String> values, Map<Integer, Integer> bits, String onlyIf)
            implements Action {
        public static final String ELSE = "else";
        public static final String REFUSE = "refuse";
        public static final int CLEAR = -1;

        public static Copy of(String source, Scale scale) {
            return new Copy(source, scale, Map.of(), Map.of(), "");
        }

        public boolean changesValues() {
            return !scale.equals(Scale.ONE) || !values.isEmpty() || !bits.isEmpty();
        }
    }

    /** A fraction, since dividing by 1e7 is exact where multiplying by 1e-7 is not. */
    public record Scale(double times, double by) {
        public static final Scale ONE = new Scale(1, 1);

        static Scale of(BigDecimal factor) {
            BigDecimal plain = factor.stripTrailingZeros();
            return plain.scale() > 0
                    ? new Scale(plain.unscaledValue().doubleValue(), Math.pow(10, plain.scale()))
                    : new Scale(plain.doubleValue(), 1);
        }

        Scale inverse() {
            return new Scale(by, times);
        }
    }

    /** The value of a field that the source lacks, and of the elements by which an array has grown. */
    public record Default(String value) implements Action {
        /** Zero, false or nothing, unless the definition gives a default. It suits a field of any type. */
        public static final String EMPTY = "empty";
    }

    /** Lets a command lose the field, or the end of its array. The guard holds only where the field is lost. */
    public record Drop(@Nullable Guard guard) implements Action {}

    /** Refuses a sample if the field, in each of its elements, has one of these values; or {@code unless} it has. */
    public record Guard(List<String> values, boolean unless) implements Action {}

    /** Says why no rule fills a field that the source lacks. */
    public record Refuse(String reason) implements Action {}

    /** Says that a change of the constants which match these names is harmless, or is dealt with by other rules. */
    public record Constants(List<String> patterns) implements Action {
        public boolean covers(String constant) {
            return patterns.stream().anyMatch(pattern -> constant.matches(pattern.replace("*", ".*")));
        }
    }

    /** On one topic, named by its last segment, the rule's type has taken the place of another. */
    public record Replaces(String topic, String type) implements Action {}

    public boolean hasConditions() {
        return !from.isEmpty() || !to.isEmpty();
    }
}
