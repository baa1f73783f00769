package org.skybridge.dds.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Fast DDS's related sample identity, by which a reply names its request and a request its reply reader. */
public record SampleIdentity(Guid guid, long sequence) {
    /** The number in a request's. */
    public static final long UNKNOWN_SEQUENCE = 0xffffffffL << 32;

    /** Under two ids, and a sentinel. */
    static final int INLINE_BYTES = 2 * 28 + 4;

    private static final int STANDARD_ID = 0x0083;
    private static final int FAST_DDS_ID = 0x800f;

    public static boolean isParameter(int id) {
        return id == STANDARD_ID || id == FAST_DDS_ID;
    }

    public static @Nullable SampleIdentity read(ParameterReader list) {
        Guid guid = list.guid();
        long sequence = (long) list.i32() << 32 | Integer.toUnsignedLong(list.i32());
        return guid == null ? null : new SampleIdentity(guid, sequence);
    }

    /** Fast DDS 2.6 knows only its own id, and later releases take that one only from their own vendor. */
    void putInline(ByteBuffer out) {
        put(out, STANDARD_ID);
        put(out, FAST_DDS_ID);
        out.putInt(ParameterReader.SENTINEL);
    }

    private void put(ByteBuffer out, int id) {
        out.putShort((short) id).putShort((short) 24);
        guid.put(out);
        Rtps.putSequence(out, sequence);
    }
}
