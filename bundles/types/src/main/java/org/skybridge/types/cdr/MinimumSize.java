package org.skybridge.types.cdr;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * The fewest bytes that something takes in CDR. Padding depends on where it starts, so there is one figure for each
 * start modulo 8.
 */
final class MinimumSize {
    static final MinimumSize NOTHING = new MinimumSize(true, start -> 0);

    /** Figures stop growing here, far above any sample. */
    private static final long SATURATED = 1L << 40;

    private final long[] bytesFrom = new long[8];
    private final boolean fixed;

    private MinimumSize(boolean fixed, IntToLongFunction bytes) {
        this.fixed = fixed;
        Arrays.setAll(bytesFrom, start -> Math.min(bytes.applyAsLong(start), SATURATED));
    }

    static MinimumSize primitive(int bytes) {
        return new MinimumSize(true, start -> (-start & (bytes - 1)) + bytes);
    }

    /** A string or a sequence, which takes its count at least. */
    static MinimumSize counted() {
        return new MinimumSize(false, start -> (-start & 3) + 4);
    }

    MinimumSize then(MinimumSize next) {
        return new MinimumSize(
                fixed && next.fixed, start -> bytesFrom[start] + next.bytesFrom[(int) (start + bytesFrom[start]) & 7]);
    }

    MinimumSize times(int count) {
        if (count == 1) {
            return this;
        }
        MinimumSize pairs = then(this).times(count / 2);
        return count % 2 == 0 ? pairs : pairs.then(this);
    }

    boolean fixed() {
        return fixed;
    }

    /** As a whole sample. */
    long bytes() {
        return bytesFrom[0];
    }
}
