package org.skybridge.dds;

import java.net.UnknownHostException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** Numbers that RTPS fixes, and its primitive types in a little-endian buffer. */
final class Rtps {
    static final long MILLISECOND_NS = 1_000_000;
    static final long SECOND_NS = 1_000_000_000;
    static final long INFINITE = Long.MAX_VALUE;

    static final int MAGIC = 0x52545053;
    static final int HEADER_BYTES = 20;
    /** Version 2.3 and the vendor id that stands for an unregistered one. */
    static final int VERSION_AND_VENDOR = 0x02030000;

    static final int VENDOR_UNREGISTERED = 0;
    static final int VENDOR_FAST_DDS = 0x010f;
    static final int VENDOR_CYCLONE = 0x0110;

    static final int PAD = 0x01;
    static final int ACKNACK = 0x06;
    static final int HEARTBEAT = 0x07;
    static final int GAP = 0x08;
    static final int INFO_TS = 0x09;
    static final int INFO_SRC = 0x0c;
    static final int INFO_DST = 0x0e;
    static final int NACK_FRAG = 0x12;
    static final int DATA = 0x15;
    static final int DATA_FRAG = 0x16;

    static final int FLAG_LITTLE = 0x01;
    static final int FLAG_FINAL = 0x02;
    static final int FLAG_NO_TIME = 0x02;
    static final int FLAG_INLINE_QOS = 0x02;
    static final int FLAG_DATA = 0x04;
    static final int FLAG_KEY = 0x08;
    static final int FLAG_FRAGMENT_KEY = 0x04;

    static final int ANY_READER = 0;
    static final int PARTICIPANT = 0x000001c1;
    static final int SPDP_WRITER = 0x000100c2;
    static final int SPDP_READER = 0x000100c7;
    static final int PUBLICATIONS_WRITER = 0x000003c2;
    static final int PUBLICATIONS_READER = 0x000003c7;
    static final int SUBSCRIPTIONS_WRITER = 0x000004c2;
    static final int SUBSCRIPTIONS_READER = 0x000004c7;
    static final int LIVELINESS_WRITER = 0x000200c2;
    static final int KEYLESS_WRITER = 0x03;
    static final int KEYLESS_READER = 0x04;

    static final int CDR_BE = 0;
    static final int CDR_LE = 1;
    static final int PARAMETERS_BE = 2;
    static final int PARAMETERS_LE = 3;
    static final int ENCAPSULATION_BYTES = 4;

    /** Far above any real sequence number, and far enough below overflow to add to. */
    static final long MAX_SEQUENCE = 1L << 62;

    private Rtps() {}

    static int multicastPort(int domain) {
        return 7400 + 250 * domain;
    }

    /** The discovery port of a participant index. Its user port is the next one. */
    static int unicastPort(int domain, int index) {
        return multicastPort(domain) + 10 + 2 * index;
    }

    static boolean isBuiltin(int entity) {
        return (entity & 0xc0) != 0;
    }

    static InetAddress ipv4(int address) {
        try {
            return InetAddress.getByAddress(ByteBuffer.allocate(4).putInt(address).array());
        } catch (UnknownHostException e) {
            throw new IllegalStateException("four bytes are an address", e);
        }
    }

    static int align(int bytes) {
        return (bytes + 3) & ~3;
    }

    static int u16(ByteBuffer in, int at, boolean little) {
        short value = in.getShort(at);
        return (little ? value : Short.reverseBytes(value)) & 0xffff;
    }

    static int i32(ByteBuffer in, int at, boolean little) {
        int value = in.getInt(at);
        return little ? value : Integer.reverseBytes(value);
    }

    /** Four bytes that no byte order applies to, such as an entity id. */
    static int octets(ByteBuffer in, int at) {
        return i32(in, at, false);
    }

    static long longOctets(ByteBuffer in, int at) {
        return Long.reverseBytes(in.getLong(at));
    }

    static long sequence(ByteBuffer in, int at, boolean little) {
        return ((long) i32(in, at, little) << 32) | Integer.toUnsignedLong(i32(in, at + 4, little));
    }

    static long durationNs(ByteBuffer in, int at, boolean little) {
        return i32(in, at, little) == Integer.MAX_VALUE ? INFINITE : timeNs(in, at, little);
    }

    static long timeNs(ByteBuffer in, int at, boolean little) {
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
