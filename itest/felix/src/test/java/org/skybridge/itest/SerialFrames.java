package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import org.skybridge.testkit.Bytes;

/** Reads and writes XRCE's serial framing. A test's lines have no noise, so a damaged frame is a failure. */
public final class SerialFrames {
    private static final int FLAG = 0x7E;
    private static final int ESCAPE = 0x7D;
    private static final int AGENT = 0;
    private static final int DEVICE = 1;

    private final InputStream in;

    public SerialFrames(InputStream in) {
        this.in = new BufferedInputStream(in);
    }

    public static byte[] toAgent(byte[] message) {
        return frame(DEVICE, AGENT, message);
    }

    static byte[] toDevice(byte[] message) {
        return frame(AGENT, DEVICE, message);
    }

    /** Hands over each message until the stream ends. */
    public void forEach(Consumer<byte[]> handler) throws IOException {
        for (int flag = in.read(); flag >= 0; flag = in.read()) {
            assertEquals("the start of a frame", FLAG, flag);
            byte[] message = unescaped(Bytes.littleEndian(unescaped(4)).getChar(2));
            assertArrayEquals("a frame's CRC", crc(message), unescaped(2));
            handler.accept(message);
        }
    }

    private byte[] unescaped(int count) throws IOException {
        byte[] bytes = new byte[count];
        for (int i = 0; i < count; i++) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("the stream ended inside a frame");
            }
            bytes[i] = (byte) (next == ESCAPE ? in.read() ^ 0x20 : next);
        }
        return bytes;
    }

    private static byte[] frame(int from, int to, byte[] message) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(FLAG);
        for (byte next :
                Bytes.join(Bytes.le(from, 1), Bytes.le(to, 1), Bytes.le(message.length, 2), message, crc(message))) {
            boolean special = next == FLAG || next == ESCAPE;
            if (special) {
                out.write(ESCAPE);
            }
            out.write(special ? next ^ 0x20 : next);
        }
        return out.toByteArray();
    }

    private static byte[] crc(byte[] message) {
        int crc = 0;
        for (byte next : message) {
            crc ^= next & 0xFF;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >> 1) ^ ((crc & 1) * 0xA001);
            }
        }
        return Bytes.le(crc, 2);
    }
}
