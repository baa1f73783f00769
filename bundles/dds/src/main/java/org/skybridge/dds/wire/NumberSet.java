package org.skybridge.dds.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Up to 256 sequence or fragment numbers from a base on. Reused. */
public final class NumberSet {
    public static final int MAX_BITS = 256;

    private final int[] words = new int[MAX_BITS / 32];
    private long base;
    private int bits;

    public NumberSet reset(long newBase) {
        base = newBase;
        bits = 0;
        Arrays.fill(words, 0);
        return this;
    }

    public long base() {
        return base;
    }

    /** One past the highest number that it may hold. */
    public long end() {
        return base + bits;
    }

    public boolean isEmpty() {
        return bits == 0;
    }

    /** Numbers are added in rising order, and lie less than {@link #MAX_BITS} above the base. */
    public void add(long number) {
        int bit = (int) (number - base);
        words[bit >> 5] |= 0x80000000 >>> (bit & 31);
        bits = bit + 1;
    }

    public boolean has(long number) {
        int bit = (int) (number - base);
        return (words[bit >> 5] & (0x80000000 >>> (bit & 31))) != 0;
    }

    /** Reads the bit count and the bitmap, and returns where they end, or -1 if they are malformed. */
    public int read(long newBase, ByteBuffer in, int at, int end, boolean little) {
        int count = end - at < 4 ? -1 : Rtps.i32(in, at, little);
        int after = at + 4 + 4 * ((count + 31) / 32);
        if (count < 0 || count > MAX_BITS || after > end || newBase < 0 || newBase > Rtps.MAX_SEQUENCE) {
            return -1;
        }
        reset(newBase);
        bits = count;
        for (int i = 0; 32 * i < count; i++) {
            words[i] = Rtps.i32(in, at + 4 + 4 * i, little);
        }
        return after;
    }

    /** The size of what {@link #put} writes. */
    int bytes() {
        return 4 + 4 * ((bits + 31) / 32);
    }

    void put(ByteBuffer out) {
        out.putInt(bits);
        for (int i = 0; 32 * i < bits; i++) {
            out.putInt(words[i]);
        }
    }
}
