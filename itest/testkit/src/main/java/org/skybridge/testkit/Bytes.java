package org.skybridge.testkit;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/** Spells out the bytes of a message. */
public final class Bytes {
    private Bytes() {}

    public static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    public static byte[] hex(String format, Object... values) {
        return HexFormat.of().parseHex(format.formatted(values).replace(" ", ""));
    }

    /** The low bytes of a number, little endian. */
    public static byte[] le(long value, int bytes) {
        return Arrays.copyOf(littleEndian(new byte[8]).putLong(value).array(), bytes);
    }

    public static byte[] join(byte[]... pieces) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(pieces).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
