package org.skybridge.xrce.wire;

import java.nio.ByteBuffer;

/**
 * One submessage, read in place. Each starts at a multiple of 4 from the start of its message.
 *
 * <pre>
 * id u8 | flags u8 | length u16 LE | payload
 * </pre>
 */
public final class Submessage {
    public final CdrReader payload = new CdrReader();
    public int id;
    public int flags;
    /** Where the next one would start. */
    public int next;

    public static void writeHeader(ByteBuffer out, int at, int id, int flags, int length) {
        out.put(at, (byte) id).put(at + 1, (byte) (flags | Xrce.LITTLE_ENDIAN)).putShort(at + 2, (short) length);
    }

    public static int lengthAt(ByteBuffer buffer, int at) {
        return buffer.getShort(at + 2) & 0xFFFF;
    }

    /** False if it runs past the end. The caller has checked that its own header lies before the end. */
    public boolean read(ByteBuffer buffer, int at, int end) {
        int payloadEnd = at + Xrce.SUBHEADER_BYTES + lengthAt(buffer, at);
        readToEnd(buffer, at, Math.min(payloadEnd, end));
        return payloadEnd <= end;
    }

    /** Ignores the length field, where senders are known to get it wrong. */
    public void readToEnd(ByteBuffer buffer, int at, int end) {
        id = buffer.get(at) & 0xFF;
        flags = buffer.get(at + 1) & 0xFF;
        next = at + Xrce.padded(end - at);
        payload.wrap(buffer, at + Xrce.SUBHEADER_BYTES, end, (flags & Xrce.LITTLE_ENDIAN) != 0);
    }
}
