package org.skybridge.translate.program;

import java.util.Collection;
import org.skybridge.internal.types.BaseType;

/** Values as {@link Workspace#read} gives them. */
final class Numbers {
    private Numbers() {}

    /** From the bits of a value in a sample. */
    static long widen(BaseType base, long bits) {
        return switch (base) {
            case BOOL -> bits == 0 ? 0 : 1;
            case FLOAT32 -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits));
            case UINT8, CHAR, BYTE, UINT16, UINT32 -> bits & ((1L << (Byte.SIZE * base.bytes)) - 1);
            default -> bits;
        };
    }

    /** Refused unless the type can hold each. */
    static long[] parse(BaseType base, Collection<String> texts) {
        return texts.stream()
                .mapToLong(text -> key(base, widen(base, base.bits(text))))
                .toArray();
    }

    /** Where a value is among those that {@link #parse} gave; or -1. */
    static int indexOf(BaseType base, long[] keys, long value) {
        long key = key(base, value);
        for (int i = 0; i < keys.length; i++) {
            if (keys[i] == key) {
                return i;
            }
        }
        return -1;
    }

    /** Both zeros are one key, and so are all NaNs. */
    private static long key(BaseType base, long value) {
        return base.isReal() ? Double.doubleToLongBits(Double.longBitsToDouble(value) + 0.0) : value;
    }

    static double real(BaseType base, long value) {
        if (base.isReal()) {
            return Double.longBitsToDouble(value);
        }
        return base == BaseType.UINT64 && value < 0 ? value + 0x1p64 : value;
    }

    /** Whether a type for whole numbers, or a flag, can hold a value of another. */
    static boolean holds(BaseType target, BaseType source, long value) {
        if (value < 0 && !source.isSigned()) {
            return target == BaseType.UINT64;
        }
        int bits = target == BaseType.BOOL ? 1 : Byte.SIZE * target.bytes;
        return target.isSigned()
                ? value >> (bits - 1) == value >> (Long.SIZE - 1)
                : value >= 0 && (bits == Long.SIZE || value >>> bits == 0);
    }
}
