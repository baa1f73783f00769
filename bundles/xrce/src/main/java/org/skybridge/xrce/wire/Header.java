package org.skybridge.xrce.wire;

import java.nio.ByteBuffer;

/**
 * The start of a message, read in place.
 *
 * <pre>
 * session u8 | stream u8 | sequence u16 LE | key[4], only for sessions below 0x80
 * </pre>
 */
public final class Header {
    public int session;
    public int stream;
    public int sequence;
    public int key;
    /** Where in the frame the first submessage starts. */
    public int body;

    public static int size(int session) {
        return session < Xrce.NO_SESSION ? 8 : 4;
    }

    public static void write(ByteBuffer out, int session, int stream, int key) {
        out.put(0, (byte) session).put(1, (byte) stream).putShort(2, (short) 0);
        if (session < Xrce.NO_SESSION) {
            out.putInt(4, Integer.reverseBytes(key));
        }
    }

    public static void number(ByteBuffer out, int sequence) {
        out.putShort(2, (short) sequence);
    }

    /** False if the frame is too short to hold a submessage. */
    public boolean read(ByteBuffer frame) {
        if (!frame.hasRemaining()) {
            return false;
        }
        int start = frame.position();
        session = frame.get(start) & 0xFF;
        body = start + size(session);
        if (body + Xrce.SUBHEADER_BYTES > frame.limit()) {
            return false;
        }
        stream = frame.get(start + 1) & 0xFF;
        sequence = frame.getShort(start + 2) & 0xFFFF;
        key = session < Xrce.NO_SESSION ? Integer.reverseBytes(frame.getInt(start + 4)) : 0;
        return true;
    }

    public boolean outsideSession() {
        return session == Xrce.NO_SESSION || session == Xrce.NO_SESSION_KEYED;
    }

    public boolean belongsTo(SessionParameters parameters) {
        return session == parameters.session() && (session >= Xrce.NO_SESSION || key == parameters.key());
    }
}
