package org.skybridge.itest;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Builds and takes apart XRCE messages that carry no key, with none of the product's codec. */
final class Xrce {
    static final int CREATE_CLIENT = 0;
    static final int CREATE = 1;
    static final int GET_INFO = 2;
    static final int STATUS_AGENT = 4;
    static final int STATUS = 5;
    static final int INFO = 6;
    static final int WRITE_DATA = 7;
    static final int READ_DATA = 8;
    static final int DATA = 9;
    static final int ACKNACK = 10;
    static final int HEARTBEAT = 11;
    static final int TIMESTAMP = 14;
    static final int TIMESTAMP_REPLY = 15;

    static final int BEST_EFFORT = 0x01;
    static final int RELIABLE = 0x80;

    static final int TOPIC = 2;
    static final int WRITER = 5;
    static final int READER = 6;
    static final int REQUESTER = 7;
    static final int REPLIER = 8;

    /** A submessage, with its message's stream and number. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Part(int stream, int sequence, int id, byte[] payload) {
        int u16(int at) {
            return littleEndian(payload).getChar(at);
        }

        int object() {
            return ByteBuffer.wrap(payload).getChar(2);
        }

        /** Whether it carries a topic's sample, in either direction. */
        boolean isSample() {
            return (id == WRITE_DATA && (object() & 15) == WRITER) || (id == DATA && (object() & 15) == READER);
        }

        byte[] content() {
            return Arrays.copyOfRange(payload, 4, payload.length);
        }
    }

    private Xrce() {}

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static byte[] hex(String format, Object... values) {
        return HexFormat.of().parseHex(format.formatted(values).replace(" ", ""));
    }

    static byte[] le(long value, int bytes) {
        return Arrays.copyOf(littleEndian(new byte[8]).putLong(value).array(), bytes);
    }

    static byte[] string(String text) {
        return join(le(text.length() + 1L, 4), (text + "\0").getBytes(StandardCharsets.US_ASCII));
    }

    static byte[] join(byte[]... pieces) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(pieces).forEach(out::writeBytes);
        return out.toByteArray();
    }

    static byte[] message(int stream, int sequence, int id, byte[]... pieces) {
        byte[] payload = join(pieces);
        return join(le(0x81, 1), le(stream, 1), le(sequence, 2), le(id, 1), le(1, 1), le(payload.length, 2), payload);
    }

    static byte[] hello(int key) {
        return hex("80000000 00011000 58524345 0100010f %08x 8100fc01", key);
    }

    static List<Part> parts(byte[] message) {
        ByteBuffer in = littleEndian(message);
        List<Part> parts = new ArrayList<>();
        for (int at = 4; at + 4 <= message.length; ) {
            int end = at + 4 + in.getChar(at + 2);
            parts.add(
                    new Part(message[1] & 0xFF, in.getChar(2), message[at], Arrays.copyOfRange(message, at + 4, end)));
            at = (end + 3) & ~3;
        }
        return parts;
    }
}
