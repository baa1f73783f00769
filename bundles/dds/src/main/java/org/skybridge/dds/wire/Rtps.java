package org.skybridge.dds.wire;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** Numbers that RTPS fixes, and its primitive types in a little-endian buffer. */
public final class Rtps {
    public static final long MILLISECOND_NS = 1_000_000;
    public static final long SECOND_NS = 1_000_000_000;
    static final long INFINITE = Long.MAX_VALUE;

    public static final int MAGIC = 0x52545053;
    public static final int HEADER_BYTES = 20;
    /** Version 2.3 and the vendor id that stands for an unregistered one. */
    static final int VERSION_AND_VENDOR = 0x02030000;

    public static final int VENDOR_UNREGISTERED = 0;
    public static final int VENDOR_FAST_DDS = 0x010f;
    public static final int VENDOR_CYCLONE = 0x0110;

    public static final int PAD = 0x01;
    public static final int ACKNACK = 0x06;
    public static final int HEARTBEAT = 0x07;
    public static final int GAP = 0x08;
    public static final int INFO_TS = 0x09;
    public static final int INFO_SRC = 0x0c;
    public static final int INFO_DST = 0x0e;
    public static final int NACK_FRAG = 0x12;
    public static final int DATA = 0x15;
    public static final int DATA_FRAG = 0x16;

    public static final int FLAG_LITTLE = 0x01;
    public static final int FLAG_FINAL = 0x02;
    public static final int FLAG_NO_TIME = 0x02;
    public static final int FLAG_INLINE_QOS = 0x02;
    public static final int FLAG_DATA = 0x04;
    public static final int FLAG_KEY = 0x08;
    public static final int FLAG_FRAGMENT_KEY = 0x04;

    public static final int ANY_READER = 0;
    public static final int PARTICIPANT = 0x000001c1;
    public static final int SPDP_WRITER = 0x000100c2;
    public static final int SPDP_READER = 0x000100c7;
    public static final int PUBLICATIONS_WRITER = 0x000003c2;
    public static final int PUBLICATIONS_READER = 0x000003c7;
    public static final int SUBSCRIPTIONS_WRITER = 0x000004c2;
    public static final int SUBSCRIPTIONS_READER = 0x000004c7;
    public static final int LIVELINESS_WRITER = 0x000200c2;
    public static final int LIVELINESS_READER = 0x000200c7;
    public static final int KEYLESS_WRITER = 0x03;
    public static final int KEYLESS_READER = 0x04;

    static final int CDR_BE = 0;
    public static final int CDR_LE = 1;
    static final int PARAMETERS_BE = 2;
    static final int PARAMETERS_LE = 3;
    public static final int ENCAPSULATION_BYTES = 4;

    /** Far above any real sequence number, and far enough below overflow to add to. */
    public static final long MAX_SEQUENCE = 1L << 62;

    private Rtps() {}

    public static int multicastPort(int domain) {
        return 7400 + 250 * domain;
    }

    /** The discovery port of a participant index. Its user port is the next one. */
    public static int unicastPort(int domain, int index) {
        return multicastPort(domain) + 10 + 2 * index;
    }

    public static boolean isBuiltin(int entity) {
        return (entity & 0xc0) != 0;
    }

    public static InetAddress ipv4(int address) {
        try {
            return InetAddress.getByAddress(
                    ByteBuffer.allocate(4).putInt(address).array());
        } catch (UnknownHostException e) {
            throw new IllegalStateException("four bytes are an address", e);
        }
    }

    public static int align(int bytes) {
        return (bytes + 3) & ~3;
    }

    public static int u16(ByteBuffer in, int at, boolean little) {
        short value = in.getShort(at);
        return (little ? value : Short.reverseBytes(value)) & 0xffff;
    }

    public static int i32(ByteBuffer in, int at, boolean little) {
        int value = in.getInt(at);
        return little ? value : Integer.reverseBytes(value);
    }

    /** Four bytes that no byte order applies to, such as an entity id. */
    public static int octets(ByteBuffer in, int at) {
        return i32(in, at, false);
    }

    public static long longOctets(ByteBuffer in, int at) {
        return Long.reverseBytes(in.getLong(at));
    }

    public static long sequence(ByteBuffer in, int at, boolean little) {
        return ((long) i32(in, at, little) << 32) | Integer.toUnsignedLong(i32(in, at + 4, little));
    }

    static long durationNs(ByteBuffer in, int at, boolean little) {
        return i32(in, at, little) == Integer.MAX_VALUE ? INFINITE : timeNs(in, at, little);
    }

    public static long timeNs(ByteBuffer in, int at, boolean little) {
        long fraction = Integer.toUnsignedLong(i32(in, at + 4, little));
        return Integer.toUnsignedLong(i32(in, at, little)) * SECOND_NS + ((fraction * SECOND_NS + (1L << 31)) >>> 32);
    }

    static void putOctets(ByteBuffer out, int value) {
        out.putInt(Integer.reverseBytes(value));
    }

    static void putSequence(ByteBuffer out, long sequence) {
        out.putInt((int) (sequence >> 32)).putInt((int) sequence);
    }

    static void putTime(ByteBuffer out, long nanos) {
        out.putInt((int) (nanos / SECOND_NS)).putInt((int) (((nanos % SECOND_NS) << 32) / SECOND_NS));
    }
}
