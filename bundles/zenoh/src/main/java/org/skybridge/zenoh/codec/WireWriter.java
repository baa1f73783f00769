package org.skybridge.zenoh.codec;

import java.util.Arrays;

/** Appends to an array that its owner has made large enough. */
public final class WireWriter {
    private final byte[] bytes;
    private int length;

    public WireWriter(byte[] bytes) {
        this.bytes = bytes;
    }

    public WireWriter reset() {
        length = 0;
        return this;
    }

    public int length() {
        return length;
    }

    public WireWriter u8(int value) {
        bytes[length++] = (byte) value;
        return this;
    }

    public WireWriter u16(int value) {
        return u8(value).u8(value >> 8);
    }

    public WireWriter u64(long value) {
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            u8((int) (value >> shift));
        }
        return this;
    }

    public WireWriter varint(long value) {
        long rest = value;
        for (int i = 0; i < 8 && rest >>> 7 != 0; i++) {
            u8((int) rest | 0x80);
            rest >>>= 7;
        }
        return u8((int) rest);
    }

    public WireWriter raw(byte[] source) {
        return raw(source, 0, source.length);
    }

    public WireWriter raw(byte[] source, int offset, int count) {
        System.arraycopy(source, offset, bytes, length, count);
        length += count;
        return this;
    }

    public WireWriter sized(byte[] source) {
        return varint(source.length).raw(source);
    }

    public WireWriter message(Message message) {
        message.copyTo(bytes, length);
        length += message.length();
        return this;
    }

    /** A key in full, for a header that has {@link Zenoh#SUFFIX}. */
    public WireWriter key(KeyExpr key) {
        return u8(0).sized(key.bytes());
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, length);
    }
}
