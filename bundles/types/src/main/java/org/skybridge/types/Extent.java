package org.skybridge.types;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * The fewest bytes that something takes in CDR. Padding depends on where it starts, so there is one figure for each
 * start modulo 8.
 */
final class Extent {
    static final Extent NOTHING = new Extent(true, start -> 0);

    /** Figures stop growing here, far above any sample. */
    private static final long SATURATED = 1L << 40;

    private final long[] bytesFrom = new long[8];
    private final boolean fixed;

    private Extent(boolean fixed, IntToLongFunction bytes) {
        this.fixed = fixed;
        Arrays.setAll(bytesFrom, start -> Math.min(bytes.applyAsLong(start), SATURATED));
    }

    static Extent primitive(int bytes) {
        return new Extent(true, start -> (-start & (bytes - 1)) + bytes);
    }

    /** A string or a sequence, which takes its count at least. */
    static Extent counted() {
        return new Extent(false, start -> (-start & 3) + 4);
    }

    Extent then(Extent next) {
        return new Extent(
                fixed && next.fixed, start -> bytesFrom[start] + next.bytesFrom[(int) (start + bytesFrom[start]) & 7]);
    }

    Extent times(int count) {
        if (count == 1) {
            return this;
        }
        Extent pairs = then(this).times(count / 2);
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
