package org.skybridge.frame;

/** A CRC that shifts right, of up to 32 bits. It takes four bytes a step, whose table look-ups overlap in time. */
final class Crc {
    /** CRC-16/ARC. */
    static final Crc XRCE = new Crc(0xA001);

    /** CRC-32's polynomial, but not reflected as a right shift would need: {@code java.util.zip.CRC32} differs. */
    static final Crc ZENOH = new Crc(0x04C11DB7);

    /** Entry {@code 256 * n + b} is the remainder of byte {@code b} followed by {@code n} zero bytes. */
    private final int[] table = new int[4 * 256];

    private Crc(int polynomial) {
        for (int entry = 0; entry < table.length; entry++) {
            int remainder = entry < 256 ? entry : table[entry - 256];
            for (int bit = 0; bit < 8; bit++) {
                remainder = (remainder >>> 1) ^ ((remainder & 1) == 0 ? 0 : polynomial);
            }
            table[entry] = remainder;
        }
    }

    int update(int start, byte[] bytes, int from, int to) {
        int[] remainders = table;
        int crc = start;
        int at = from;
        for (; at < to - 3; at += 4) {
            crc = remainders[768 + ((crc ^ bytes[at]) & 0xFF)]
                    ^ remainders[512 + (((crc >>> 8) ^ bytes[at + 1]) & 0xFF)]
                    ^ remainders[256 + (((crc >>> 16) ^ bytes[at + 2]) & 0xFF)]
                    ^ remainders[((crc >>> 24) ^ bytes[at + 3]) & 0xFF];
        }
        for (; at < to; at++) {
            crc = (crc >>> 8) ^ remainders[(crc ^ bytes[at]) & 0xFF];
        }
        return crc;
    }
}
