package org.skybridge.xrce;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.skybridge.api.topic.Sample;

/** Builds and takes apart messages for the tests, with none of the product's codec. */
final class Wire {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Part(int stream, int sequence, int id, int flags, byte[] payload) {
        String hex() {
            return HexFormat.of().formatHex(payload);
        }

        byte[] content() {
            return Arrays.copyOfRange(payload, 4, payload.length);
        }
    }

    private Wire() {}

    static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    static byte[] join(byte[]... pieces) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(pieces).forEach(out::writeBytes);
        return out.toByteArray();
    }

    static byte[] le(long value, int bytes) {
        return Arrays.copyOf(
                ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                bytes);
    }

    static byte[] request(int object) {
        return hex("000a%04x".formatted(object));
    }

    static byte[] string(String text) {
        byte[] bytes = (text + "\0").getBytes(StandardCharsets.UTF_8);
        return join(le(bytes.length, 4), bytes);
    }

    static byte[] submessage(int id, int flags, byte[]... pieces) {
        byte[] payload = join(pieces);
        return join(le(id, 1), le(flags, 1), le(payload.length > 0xFFFF ? 0 : payload.length, 2), payload);
    }

    static byte[] message(int stream, int sequence, byte[] submessage) {
        return join(le(0x81, 1), le(stream, 1), le(sequence, 2), submessage);
    }

    static List<Part> parts(byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        List<Part> parts = new ArrayList<>();
        for (int at = message[0] < 0 ? 4 : 8; at + 4 <= message.length; ) {
            int end = at + 4 + in.getChar(at + 2);
            byte[] payload = Arrays.copyOfRange(message, at + 4, end);
            parts.add(new Part(message[1] & 0xFF, in.getChar(2), message[at], message[at + 1], payload));
            at = (end + 3) & ~3;
        }
        return parts;
    }

    /** What a receiver makes of messages: each reliable one once and in order, with its fragments joined. */
    static List<Part> meaning(Collection<byte[]> messages) {
        List<Part> meaning = new ArrayList<>();
        Map<Integer, List<Part>> early = new HashMap<>();
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        int next = 0;
        for (byte[] message : messages) {
            List<Part> parts = parts(message);
            if (parts.get(0).stream() < 0x80) {
                meaning.addAll(parts);
                if (parts.get(0).id() == Xrce.CREATE_CLIENT || parts.get(0).id() == Xrce.STATUS_AGENT) {
                    next = 0;
                    early.clear();
                }
                continue;
            }
            early.put(parts.get(0).sequence(), parts);
            for (; early.containsKey(next); next++) {
                for (Part part : early.remove(next)) {
                    if (part.id() != Xrce.FRAGMENT) {
                        meaning.add(part);
                        continue;
                    }
                    joined.writeBytes(part.payload());
                    if ((part.flags() & 2) != 0) {
                        meaning.add(
                                parts(message(0x80, next, joined.toByteArray())).get(0));
                        joined.reset();
                    }
                }
            }
        }
        return meaning;
    }

    static Sample sample(byte[] bytes) {
        return new Sample().copy(ByteBuffer.wrap(bytes), 0, bytes.length);
    }
}
