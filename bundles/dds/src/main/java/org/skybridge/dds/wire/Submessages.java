package org.skybridge.dds.wire;

import java.nio.ByteBuffer;
import java.util.Objects;

/** Writes the parts of a message, little-endian, at a buffer's position. */
public final class Submessages {
    public static final int INFO_DST_BYTES = 16;
    public static final int INFO_TS_BYTES = 12;
    public static final int HEARTBEAT_BYTES = 32;
    public static final int GAP_BYTES = 32;
    public static final int DATA_FRAG_HEAD_BYTES = 36;
    public static final int MAX_REQUEST_BYTES = 64;

    private static final int DATA_HEAD_BYTES = 24;
    private static final int GOODBYE_QOS_BYTES = 28;
    private static final int SENTINEL_BYTES = 4;
    private static final int DISPOSED_AND_UNREGISTERED = 3;

    private Submessages() {}

    public static void header(ByteBuffer out, Guid sender) {
        header(out, sender, Rtps.VENDOR_UNREGISTERED);
    }

    public static void header(ByteBuffer out, Guid sender, int vendor) {
        Rtps.putOctets(out, Rtps.MAGIC);
        Rtps.putOctets(out, Rtps.VERSION_AND_VENDOR | vendor);
        sender.putPrefix(out);
    }

    public static void destination(ByteBuffer out, Guid participant) {
        head(out, Rtps.INFO_DST, 0, INFO_DST_BYTES);
        participant.putPrefix(out);
    }

    /** The size of what {@link #data} writes. */
    public static int dataBytes(CacheChange change) {
        return INFO_TS_BYTES
                + DATA_HEAD_BYTES
                + (change.ended ? GOODBYE_QOS_BYTES + (change.related == null ? SENTINEL_BYTES : 0) : 0)
                + change.identityBytes()
                + change.payloadBytes();
    }

    public static void data(ByteBuffer out, int reader, int writer, CacheChange change) {
        timestamp(out, change.sourceWallNs);
        int flags = change.ended ? Rtps.FLAG_INLINE_QOS | Rtps.FLAG_KEY : Rtps.FLAG_DATA;
        head(out, Rtps.DATA, flags | identityFlag(change), dataBytes(change) - INFO_TS_BYTES);
        out.putShort((short) 0).putShort((short) 16);
        address(out, reader, writer, change.sequence);
        if (change.ended) {
            // Fast DDS needs the key hash, and Cyclone DDS takes either that or the key in the payload.
            out.putShort((short) ParameterReader.KEY_HASH).putShort((short) 16);
            Objects.requireNonNull(change.key).put(out);
            out.putShort((short) ParameterReader.STATUS).putShort((short) 4);
            Rtps.putOctets(out, DISPOSED_AND_UNREGISTERED);
            if (change.related == null) {
                out.putInt(ParameterReader.SENTINEL);
            }
        }
        putIdentity(out, change);
        change.putPayload(out, 0, change.payloadBytes());
    }

    /** Fragments are counted from 0 here, and from 1 on the wire. */
    public static void fragment(
            ByteBuffer out, int reader, int writer, CacheChange change, int fragment, int fragmentBytes) {
        int from = fragment * fragmentBytes;
        int to = Math.min(from + fragmentBytes, change.payloadBytes());
        timestamp(out, change.sourceWallNs);
        head(out, Rtps.DATA_FRAG, identityFlag(change), DATA_FRAG_HEAD_BYTES + change.identityBytes() + to - from);
        out.putShort((short) 0).putShort((short) 28);
        address(out, reader, writer, change.sequence);
        out.putInt(fragment + 1).putShort((short) 1).putShort((short) fragmentBytes);
        out.putInt(change.payloadBytes());
        putIdentity(out, change);
        change.putPayload(out, from, to);
    }

    private static int identityFlag(CacheChange change) {
        return change.related == null ? 0 : Rtps.FLAG_INLINE_QOS;
    }

    private static void putIdentity(ByteBuffer out, CacheChange change) {
        if (change.related != null) {
            change.related.putInline(out);
        }
    }

    public static void heartbeat(
            ByteBuffer out, int reader, int writer, long first, long last, int count, boolean asks) {
        head(out, Rtps.HEARTBEAT, asks ? 0 : Rtps.FLAG_FINAL, HEARTBEAT_BYTES);
        address(out, reader, writer, first);
        Rtps.putSequence(out, last);
        out.putInt(count);
    }

    /** Says that the numbers from {@code from} to just below {@code to} will never come. */
    public static void gap(ByteBuffer out, int reader, int writer, long from, long to) {
        head(out, Rtps.GAP, 0, GAP_BYTES);
        address(out, reader, writer, from);
        Rtps.putSequence(out, to);
        out.putInt(0);
    }

    public static void ackNack(ByteBuffer out, int reader, int writer, NumberSet missing, int count, boolean asks) {
        head(out, Rtps.ACKNACK, asks ? 0 : Rtps.FLAG_FINAL, 24 + missing.bytes());
        address(out, reader, writer, missing.base());
        missing.put(out);
        out.putInt(count);
    }

    public static void nackFrag(ByteBuffer out, int reader, int writer, long sequence, NumberSet missing, int count) {
        head(out, Rtps.NACK_FRAG, 0, 28 + missing.bytes());
        address(out, reader, writer, sequence);
        out.putInt((int) missing.base());
        missing.put(out);
        out.putInt(count);
    }

    public static void timestamp(ByteBuffer out, long wallNs) {
        head(out, Rtps.INFO_TS, 0, INFO_TS_BYTES);
        Rtps.putTime(out, wallNs);
    }

    private static void head(ByteBuffer out, int id, int flags, int wholeBytes) {
        out.put((byte) id).put((byte) (flags | Rtps.FLAG_LITTLE)).putShort((short) (wholeBytes - 4));
    }

    private static void address(ByteBuffer out, int reader, int writer, long sequence) {
        Rtps.putOctets(out, reader);
        Rtps.putOctets(out, writer);
        Rtps.putSequence(out, sequence);
    }
}
