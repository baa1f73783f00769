package org.skybridge.testkit;

import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.join;
import static org.skybridge.testkit.Bytes.le;
import static org.skybridge.testkit.Bytes.littleEndian;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.skybridge.api.topic.Sample;

/** Builds and takes apart XRCE messages, with none of the product's codec. */
public final class XrceWire {
    public static final int CREATE_CLIENT = 0;
    public static final int CREATE = 1;
    public static final int GET_INFO = 2;
    public static final int DELETE = 3;
    public static final int STATUS_AGENT = 4;
    public static final int STATUS = 5;
    public static final int INFO = 6;
    public static final int WRITE_DATA = 7;
    public static final int READ_DATA = 8;
    public static final int DATA = 9;
    public static final int ACKNACK = 10;
    public static final int HEARTBEAT = 11;
    public static final int FRAGMENT = 13;
    public static final int TIMESTAMP = 14;
    public static final int TIMESTAMP_REPLY = 15;

    public static final int BEST_EFFORT = 0x01;
    public static final int RELIABLE = 0x80;

    public static final int TOPIC = 2;
    public static final int WRITER = 5;
    public static final int READER = 6;
    public static final int REQUESTER = 7;
    public static final int REPLIER = 8;

    /** A submessage, with its message's stream and number. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Part(int stream, int sequence, int id, int flags, byte[] payload) {
        public int u16(int at) {
            return littleEndian(payload).getChar(at);
        }

        public int object() {
            return ByteBuffer.wrap(payload).getChar(2);
        }

        /** Whether it carries a topic's sample, in either direction. */
        public boolean isSample() {
            return (id == WRITE_DATA && (object() & 15) == WRITER) || (id == DATA && (object() & 15) == READER);
        }

        public String hex() {
            return HexFormat.of().formatHex(payload);
        }

        public byte[] content() {
            return Arrays.copyOfRange(payload, 4, payload.length);
        }
    }

    private XrceWire() {}

    public static byte[] hello(int key) {
        return hex("80000000 00011000 58524345 0100010f %08x 8100fc01", key);
    }

    public static byte[] request(int object) {
        return hex("000a%04x", object);
    }

    public static byte[] string(String text) {
        byte[] bytes = (text + "\0").getBytes(StandardCharsets.UTF_8);
        return join(le(bytes.length, 4), bytes);
    }

    public static byte[] submessage(int id, int flags, byte[]... pieces) {
        byte[] payload = join(pieces);
        return join(le(id, 1), le(flags, 1), le(payload.length > 0xFFFF ? 0 : payload.length, 2), payload);
    }

    public static byte[] message(int stream, int sequence, byte[] submessage) {
        return join(le(0x81, 1), le(stream, 1), le(sequence, 2), submessage);
    }

    /** A message of one little-endian submessage. */
    public static byte[] message(int stream, int sequence, int id, byte[]... pieces) {
        return message(stream, sequence, submessage(id, 1, pieces));
    }

    public static List<Part> parts(byte[] message) {
        ByteBuffer in = littleEndian(message);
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
    public static List<Part> meaning(Collection<byte[]> messages) {
        List<Part> meaning = new ArrayList<>();
        Map<Integer, List<Part>> early = new HashMap<>();
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        int next = 0;
        for (byte[] message : messages) {
            List<Part> parts = parts(message);
            if (parts.get(0).stream() < 0x80) {
                meaning.addAll(parts);
                if (parts.get(0).id() == CREATE_CLIENT || parts.get(0).id() == STATUS_AGENT) {
                    next = 0;
                    early.clear();
                }
                continue;
            }
            early.put(parts.get(0).sequence(), parts);
            for (; early.containsKey(next); next++) {
                for (Part part : early.remove(next)) {
                    if (part.id() != FRAGMENT) {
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

    public static Sample sample(byte[] bytes) {
        return new Sample().copy(ByteBuffer.wrap(bytes), 0, bytes.length);
    }
}
