package org.skybridge.frame;

/**
 * Consistent Overhead Byte Stuffing. Each block is a code and {@code code - 1} bytes that are not zero. A zero follows
 * it, unless the code is FF or the block is the last.
 */
final class Cobs {
    static final int BROKEN = -1;

    private static final int FULL_BLOCK = 0xFF;

    private Cobs() {}

    /** The most that this many bytes become, without the delimiter. */
    static int maxEncoded(int plainBytes) {
        return plainBytes + plainBytes / (FULL_BLOCK - 1) + 1;
    }

    /** Returns the encoded length. */
    static int encode(byte[] plain, int length, byte[] encoded) {
        int codeAt = 0;
        int at = 1;
        for (int i = 0; i < length; i++) {
            byte value = plain[i];
            if (value != 0) {
                encoded[at++] = value;
            }
            if (value == 0 || at - codeAt == FULL_BLOCK) {
                encoded[codeAt] = (byte) (at - codeAt);
                codeAt = at++;
            }
        }
        encoded[codeAt] = (byte) (at - codeAt);
        return at;
    }

    /**
     * Decodes bytes among which is no zero. Each code becomes the zero that it stands for, so nothing moves until a
     * full block has been passed.
     *
     * @return where the result ends, or {@link #BROKEN}; it starts at {@code from + 1}
     */
    static int decodeInPlace(byte[] bytes, int from, int to) {
        int at = from;
        int dropped = 0;
        int unmoved = from;
        while (at < to) {
            int code = bytes[at] & 0xFF;
            bytes[at] = 0;
            at += code;
            if (code == FULL_BLOCK && at < to) {
                System.arraycopy(bytes, unmoved, bytes, unmoved - dropped, at - unmoved);
                dropped++;
                unmoved = at + 1;
            }
        }
        if (at != to) {
            return BROKEN;
        }
        if (dropped > 0) {
            System.arraycopy(bytes, unmoved, bytes, unmoved - dropped, to - unmoved);
        }
        return to - dropped;
    }
}
