package org.skybridge.dds.wire;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks a parameter list. A value that is too short reads as zero or empty, and marks the list as malformed. */
public final class ParameterReader {
    static final int SENTINEL = 0x0001;
    static final int LEASE = 0x0002;
    static final int TOPIC = 0x0005;
    static final int TYPE = 0x0007;
    static final int DOMAIN = 0x000f;
    static final int VERSION = 0x0015;
    static final int VENDOR = 0x0016;
    public static final int RELIABILITY = 0x001a;
    public static final int LIVELINESS = 0x001b;
    public static final int DURABILITY = 0x001d;
    public static final int OWNERSHIP = 0x001f;
    static final int PRESENTATION = 0x0021;
    public static final int DEADLINE = 0x0023;
    public static final int DESTINATION_ORDER = 0x0025;
    static final int LATENCY_BUDGET = 0x0027;
    public static final int PARTITION = 0x0029;
    public static final int USER_DATA = 0x002c;
    public static final int ENDPOINT_UNICAST = 0x002f;
    static final int DEFAULT_UNICAST = 0x0031;
    static final int DISCOVERY_UNICAST = 0x0032;
    static final int HISTORY = 0x0040;
    static final int PARTICIPANT_GUID = 0x0050;
    static final int BUILTIN_ENDPOINTS = 0x0058;
    static final int PROPERTIES = 0x0059;
    static final int ENDPOINT_GUID = 0x005a;
    static final int NAME = 0x0062;
    public static final int KEY_HASH = 0x0070;
    public static final int STATUS = 0x0071;
    public static final int REPRESENTATION = 0x0073;
    public static final int DOMAIN_TAG = 0x4014;

    static final int UDP_V4 = 1;
    private static final int MAX_LOCATORS = 16;

    private ByteBuffer in = ByteBuffer.allocate(0);
    private boolean little;
    private int id;
    private int at;
    private int valueEnd;
    private int end;
    private boolean malformed;

    /** The list in a discovery change's body. */
    static ParameterReader of(CacheChange change) {
        boolean little = change.scheme == Rtps.PARAMETERS_LE;
        int length = little || change.scheme == Rtps.PARAMETERS_BE ? change.length : 0;
        return new ParameterReader().open(change.buffer, change.offset, change.offset + length, little);
    }

    /** The GUID that a goodbye is about, from its key hash or its payload. */
    public static @Nullable Guid keyOf(CacheChange change) {
        Guid key = change.key;
        for (ParameterReader list = of(change); key == null && list.next(); ) {
            if (list.id() == PARTICIPANT_GUID || list.id() == ENDPOINT_GUID) {
                key = list.guid();
            }
        }
        return key;
    }

    public ParameterReader open(ByteBuffer buffer, int from, int to, boolean littleEndian) {
        in = buffer;
        little = littleEndian;
        valueEnd = from;
        end = to;
        malformed = false;
        return this;
    }

    /** Moves to the next parameter; false at the end. */
    public boolean next() {
        if (malformed || end - valueEnd < 4) {
            malformed = true;
            return false;
        }
        id = Rtps.u16(in, valueEnd, little);
        at = valueEnd + 4;
        valueEnd = id == SENTINEL ? at : at + Rtps.u16(in, valueEnd + 2, little);
        malformed = valueEnd > end;
        return id != SENTINEL && !malformed;
    }

    public int id() {
        return id;
    }

    /** Whether the parameter, if unknown, makes the whole list unusable. */
    boolean mustBeUnderstood() {
        return (id & 0xc000) == 0x4000;
    }

    public boolean malformed() {
        return malformed;
    }

    /** Where the list ended. */
    public int position() {
        return valueEnd;
    }

    int u16() {
        return take(2) ? Rtps.u16(in, at - 2, little) : 0;
    }

    int i32() {
        return take(4) ? Rtps.i32(in, at - 4, little) : 0;
    }

    public int octets() {
        return take(4) ? Rtps.octets(in, at - 4) : 0;
    }

    long durationNs() {
        return take(8) ? Rtps.durationNs(in, at - 8, little) : 0;
    }

    public @Nullable Guid guid() {
        return take(16) ? Guid.read(in, at - 16) : null;
    }

    /** A string or a sequence of bytes, up to its first NUL. */
    String text() {
        int length = i32();
        if (!take(length)) {
            return "";
        }
        byte[] bytes = new byte[length];
        in.get(at - length, bytes);
        at = Math.min(valueEnd, at + (-length & 3));
        String text = new String(bytes, StandardCharsets.UTF_8);
        return text.indexOf(0) < 0 ? text : text.substring(0, text.indexOf(0));
    }

    /** A counted sequence whose items are each so many strings. */
    List<String> texts(int perItem) {
        List<String> texts = new ArrayList<>();
        for (long left = perItem * Integer.toUnsignedLong(i32()); left > 0 && !malformed; left--) {
            texts.add(text());
        }
        return texts;
    }

    /** Adds the locator if it is one for UDP over IPv4; shared memory and the rest are of no use here. */
    void addLocator(List<InetSocketAddress> locators) {
        int kind = i32();
        int port = i32();
        if (take(16) && kind == UDP_V4 && port > 0 && port <= 0xffff && locators.size() < MAX_LOCATORS) {
            locators.add(new InetSocketAddress(Rtps.ipv4(Rtps.octets(in, at - 4)), port));
        }
    }

    private boolean take(int bytes) {
        malformed |= bytes < 0 || bytes > valueEnd - at;
        if (!malformed) {
            at += bytes;
        }
        return !malformed;
    }
}
