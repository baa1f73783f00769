package org.skybridge.zenoh.mapping;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.tables.Face;

/**
 * What a Put tells of its writer. rmw_zenoh's attachment is {@code sequence:i64 | sourceNs:i64 | 16 | gid}; its first
 * releases put a name before each field. A gateway's mark is the schema of the encoding, which routers leave alone and
 * rmw_zenoh does not read. For a router that is no gateway, the mark also holds the gateway's stamp.
 */
public final class WriterMetadata {
    private static final int ATTACHMENT_BYTES = 33;
    private static final int NAMED_ATTACHMENT_BYTES = 77;
    private static final int NAMED_SEQUENCE_AT = 16;
    private static final int NAMED_TIME_AT = 41;
    private static final int GID_BYTES = 16;
    private static final byte[] MARK_PREFIX = "sky:".getBytes(StandardCharsets.US_ASCII);
    private static final int MARK_BYTES = MARK_PREFIX.length + 16;
    /** A smaller stamp is not in nanoseconds since 1970. PX4 puts its microseconds since boot there. */
    private static final long LEAST_WALL_NS = TimeUnit.DAYS.toNanos(10);

    private static final int STAMP_DIGITS = 12;
    private static final int WITH_SCHEMA = 1;
    private static final long SECOND_NS = 1_000_000_000;

    private WriterMetadata() {}

    /** Writes the body of rmw_zenoh's attachment extension. */
    public static void writeAttachment(WireWriter head, long sequence, long wallNs, byte[] gid) {
        head.varint(ATTACHMENT_BYTES).u64(sequence).u64(wallNs).sized(gid);
    }

    /**
     * Writes a timestamp. Zenoh's time has the seconds since 1970 in its high half, and their fraction in the low
     * half.
     */
    public static void writeTimestamp(WireWriter head, long wallNs, byte[] clock) {
        head.varint(((wallNs / SECOND_NS) << 32) | (((wallNs % SECOND_NS) << 32) / SECOND_NS))
                .sized(clock);
    }

    /** The length of what {@link #writeMark} writes. */
    public static int markBytes(Face to) {
        return 2 + MARK_BYTES + (to.isGateway ? 0 : STAMP_DIGITS);
    }

    /** Writes the encoding field of a marked writer. */
    public static void writeMark(WireWriter head, Face to, long origin, long writtenNs) {
        head.varint(WITH_SCHEMA).varint(markBytes(to) - 2L).raw(MARK_PREFIX);
        writeHex(head, origin, MARK_BYTES - MARK_PREFIX.length);
        if (!to.isGateway) {
            writeHex(head, Zenoh.stampMs(writtenNs), STAMP_DIGITS);
        }
    }

    private static void writeHex(WireWriter head, long number, int digits) {
        for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
            head.u8(Character.forDigit((int) (number >>> shift) & 0xf, 16));
        }
    }

    public static boolean hasAttachment(Payload put) {
        return put.attachmentLength == ATTACHMENT_BYTES || put.attachmentLength == NAMED_ATTACHMENT_BYTES;
    }

    /** A copy of rmw_zenoh's attachment, in either form; empty if there is none. */
    public static byte[] attachment(Payload query) {
        return hasAttachment(query)
                ? Arrays.copyOfRange(query.bytes, query.attachmentAt, query.attachmentAt + query.attachmentLength)
                : new byte[0];
    }

    /** Makes a request's attachment that of its reply, which repeats the number and the client's GID. */
    public static void restamp(byte[] attachment, long wallNs) {
        ByteBuffer.wrap(attachment)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(attachment.length == ATTACHMENT_BYTES ? Long.BYTES : NAMED_TIME_AT, wallNs);
    }

    public static long sequence(Payload put) {
        return field(put, 0, NAMED_SEQUENCE_AT);
    }

    public static boolean hasWallStamp(Payload put) {
        return hasAttachment(put) && sourceNs(put) > LEAST_WALL_NS;
    }

    /** When rmw_zenoh wrote it, by the writer's wall clock. */
    public static long sourceNs(Payload put) {
        return field(put, Long.BYTES, NAMED_TIME_AT);
    }

    private static long field(Payload put, int at, int namedAt) {
        return put.buffer.getLong(put.attachmentAt + (put.attachmentLength == ATTACHMENT_BYTES ? at : namedAt));
    }

    public static long gidDigest(Payload put) {
        int at = put.attachmentAt + put.attachmentLength - GID_BYTES;
        return put.buffer.getLong(at) * 31 + put.buffer.getLong(at + Long.BYTES);
    }

    /** Returns the origin that a gateway has marked the Put with, or 0 if the Put has no mark. */
    public static long markedOrigin(Payload put) {
        return isMarked(put) ? readHex(put.bytes, put.schemaAt + MARK_PREFIX.length, put.schemaAt + MARK_BYTES) : 0;
    }

    /** Returns the stamp in a gateway's mark, or 0. */
    public static long markedStampMs(Payload put) {
        return isMarked(put) ? readHex(put.bytes, put.schemaAt + MARK_BYTES, put.schemaAt + put.schemaLength) : 0;
    }

    private static boolean isMarked(Payload put) {
        return (put.schemaLength == MARK_BYTES || put.schemaLength == MARK_BYTES + STAMP_DIGITS)
                && Arrays.equals(
                        MARK_PREFIX, 0, MARK_PREFIX.length, put.bytes, put.schemaAt, put.schemaAt + MARK_PREFIX.length);
    }

    private static long readHex(byte[] bytes, int from, int to) {
        long number = 0;
        for (int i = from; i < to; i++) {
            number = number << 4 | (Character.digit(bytes[i], 16) & 0xf);
        }
        return number;
    }
}
