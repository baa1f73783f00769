package org.skybridge.translate.program;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.translate.rule.Rule;

/** Turns numbers of one type into another: by a map of values, or else by moving bits, scaling and checking the range. */
final class NumberMap extends Elements {
    private final BaseType from;
    private final BaseType to;
    private final Rule.Scale scale;
    private final boolean scales;
    private final long[] keys;

    /** One for each key, and a last one if the rule says what all others become. */
    private final long[] results;

    private final boolean[] refused;
    private final int[] bitsFrom;
    private final int[] bitsTo;
    private final long movedBits;
    private final String misfit;

    NumberMap(BaseType from, Field target, Rule.Copy rule) {
        this.from = from;
        to = target.base();
        scale = rule.scale();
        scales = !scale.equals(Rule.Scale.ONE);
        misfit = "its value has no counterpart in " + target.typeText() + " " + target.name();

        Map<String, String> listed = new LinkedHashMap<>(rule.values());
        String otherwise = listed.remove(Rule.Copy.ELSE);
        keys = Numbers.parse(from, listed.keySet());
        List<String> texts = Stream.concat(listed.values().stream(), Stream.ofNullable(otherwise))
                .toList();
        results = new long[texts.size()];
        refused = new boolean[texts.size()];
        for (int i = 0; i < results.length; i++) {
            refused[i] = texts.get(i).equals(Rule.Copy.REFUSE);
            results[i] = refused[i] ? 0 : to.bits(texts.get(i));
        }

        bitsFrom = rule.bits().keySet().stream().mapToInt(bit -> bit).toArray();
        bitsTo = rule.bits().values().stream().mapToInt(bit -> bit).toArray();
        movedBits = IntStream.of(bitsFrom).mapToLong(bit -> 1L << bit).sum();
        if (!hasBits(from, bitsFrom) || !hasBits(to, bitsTo)) {
            throw new RefusedException("'bits' names a bit that " + from.keyword() + " or " + to.keyword() + " lacks");
        }
    }

    private static boolean hasBits(BaseType base, int[] bits) {
        return IntStream.of(bits).allMatch(bit -> base.isInteger() && bit < Byte.SIZE * base.bytes);
    }

    @Override
    boolean run(Workspace work, int at, int count) {
        for (int i = 0; i < count; i++) {
            if (!convert(work, work.read(from, at + i * from.bytes))) {
                return false;
            }
        }
        return true;
    }

    private boolean convert(Workspace work, long given) {
        int index = Numbers.indexOf(from, keys, given);
        if (index >= 0 || results.length > keys.length) {
            index = index < 0 ? keys.length : index;
            return refused[index] ? work.refuse(misfit) : work.write(to.bytes, results[index]);
        }
        long value = given & ~movedBits;
        for (int i = 0; i < bitsFrom.length; i++) {
            value |= bitsTo[i] == Rule.Copy.CLEAR ? 0 : (given >>> bitsFrom[i] & 1) << bitsTo[i];
        }
        if (scales || from.isReal() || to.isReal()) {
            return writeReal(work, Numbers.real(from, value) * scale.times() / scale.by());
        }
        return Numbers.holds(to, from, value) ? work.write(to.bytes, value) : work.refuse(misfit);
    }

    private boolean writeReal(Workspace work, double real) {
        if (to == BaseType.FLOAT64) {
            return work.write(to.bytes, Double.doubleToRawLongBits(real));
        }
        if (to == BaseType.FLOAT32) {
            boolean overflows = Float.isInfinite((float) real) && !Double.isInfinite(real);
            return overflows ? work.refuse(misfit) : work.write(to.bytes, Float.floatToRawIntBits((float) real));
        }
        // NaN fails the comparison.
        boolean fits = Math.abs(real) < 0x1p63 && Numbers.holds(to, BaseType.INT64, Math.round(real));
        return fits ? work.write(to.bytes, Math.round(real)) : work.refuse(misfit);
    }
}
