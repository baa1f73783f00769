package org.skybridge.mavlink.dialect;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.text.Words;

/**
 * One field of a message.
 *
 * @param count an array's length, or 0
 * @param instance whether it tells several batteries, cameras or the like apart
 */
record Field(String type, int count, String name, boolean extension, boolean instance) {
    private static final Pattern TYPE =
            Pattern.compile("(char|float|double|u?int(?:8|16|32|64)_t)(?:_mavlink_version)?(?:\\[([1-9]\\d{0,2})])?");

    static Field of(String written, String name, boolean extension, boolean instance) {
        Matcher parts = TYPE.matcher(written);
        if (!parts.matches()) {
            throw new RefusedException("field '" + name + "' has the unknown type '" + Words.printable(written) + "'");
        }
        return new Field(
                parts.group(1),
                parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2)),
                name,
                extension,
                instance);
    }

    int elementBytes() {
        return switch (type) {
            case "double", "int64_t", "uint64_t" -> 8;
            case "float", "int32_t", "uint32_t" -> 4;
            case "int16_t", "uint16_t" -> 2;
            default -> 1;
        };
    }

    int bytes() {
        return elementBytes() * Math.max(1, count);
    }

    /** Its value in a frame, given its offset in the payload. */
    Object read(byte[] frame, int offset) {
        if (type.equals("char")) {
            byte[] text = new byte[bytes()];
            int length = 0;
            for (; length < text.length && Frames.field(frame, 0, offset + length) != 0; length++) {
                text[length] = (byte) Frames.field(frame, 0, offset + length);
            }
            return new String(text, 0, length, StandardCharsets.UTF_8);
        }
        return count == 0
                ? element(frame, offset)
                : IntStream.range(0, count)
                        .mapToObj(i -> element(frame, offset + i * elementBytes()))
                        .toList();
    }

    private Object element(byte[] frame, int offset) {
        long bits = Frames.field(frame, 0, offset, elementBytes());
        int unused = Long.SIZE - Byte.SIZE * elementBytes();
        return switch (type) {
            case "float" -> (Object) Float.intBitsToFloat((int) bits);
            case "double" -> (Object) Double.longBitsToDouble(bits);
            case "uint64_t" -> new BigInteger(Long.toUnsignedString(bits));
            default -> (Object) (type.startsWith("u") ? bits : (bits << unused) >> unused);
        };
    }
}
