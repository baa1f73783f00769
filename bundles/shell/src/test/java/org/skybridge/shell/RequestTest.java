package org.skybridge.shell;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class RequestTest {
    private static Request read(byte[] bytes) throws IOException {
        return Request.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    private static byte[] request(int length) {
        return ByteBuffer.allocate(21)
                .put((byte) 'W')
                .putShort((short) 0)
                .putInt(80)
                .putInt(24)
                .putInt(1)
                .putInt(length)
                .put((byte) 'l')
                .put((byte) 'b')
                .array();
    }

    @Test
    public void aRequestIsReadAsDescribed() throws IOException {
        assertEquals(new Request(Request.WORDS, "", 80, 24, List.of("lb")), read(request(2)));
    }

    @Test
    public void aCutRequestIsNeverRun() {
        for (int length = 0; length < request(2).length; length++) {
            byte[] cut = Arrays.copyOf(request(2), length);
            assertThrows(EOFException.class, () -> read(cut));
        }
    }

    @Test
    public void otherBytesAreRefused() {
        assertThrows(RefusedException.class, () -> read(request(Request.MAX_BYTES)));
        assertThrows(RefusedException.class, () -> read(request(-1)));
        assertThrows(RefusedException.class, () -> read("lb\n".getBytes(StandardCharsets.UTF_8)));
    }
}
