package org.skybridge.translate.device;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;

/**
 * PX4's question about a layout, and its answer. Both are the same since 1.15.
 *
 * <pre>
 * 0: uint64 timestamp   8: uint16 protocol_version   10: char[50] topic_name   and in the answer
 * 60: bool success      64: uint32 message_hash
 * </pre>
 */
public final class FormatMessages {
    public static final String REQUEST = "px4_msgs/msg/MessageFormatRequest";
    public static final String RESPONSE = "px4_msgs/msg/MessageFormatResponse";
    public static final int REQUEST_BYTES = 60;

    private static final int RESPONSE_BYTES = 68;
    private static final int VERSION_AT = 8;
    private static final int NAME_AT = 10;
    private static final int SUCCESS_AT = 60;
    private static final int HASH_AT = 64;
    private static final short PROTOCOL_VERSION = 1;

    /** The firmware repeats the whole name, and looks only at its last segment. */
    public record Answer(String name, boolean success, int hash) {
        public String uorbTopic() {
            return name.substring(name.lastIndexOf('/') + 1);
        }
    }

    private FormatMessages() {}

    static boolean fits(String name) {
        return name.length() < REQUEST_BYTES - NAME_AT && name.matches("[\\w/]+");
    }

    static Sample request(String name, long nowNs) {
        ByteBuffer body = ByteBuffer.allocate(REQUEST_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        body.putShort(VERSION_AT, PROTOCOL_VERSION).put(NAME_AT, name.getBytes(StandardCharsets.US_ASCII));
        return new Sample().wrap(body, 0, REQUEST_BYTES).stamp(Sample.Encoding.CDR_LE, 0, 0, nowNs);
    }

    /** Null unless the sample is an answer that we can read. */
    public static @Nullable Answer answer(Sample sample) {
        if (sample.length() != RESPONSE_BYTES || sample.encoding() != Sample.Encoding.CDR_LE) {
            return null;
        }
        ByteBuffer body = ByteBuffer.wrap(sample.toBytes()).order(ByteOrder.LITTLE_ENDIAN);
        String name = new String(body.array(), NAME_AT, SUCCESS_AT - NAME_AT, StandardCharsets.ISO_8859_1) + '\0';
        return body.getShort(VERSION_AT) == PROTOCOL_VERSION
                ? new Answer(name.substring(0, name.indexOf(0)), body.get(SUCCESS_AT) != 0, body.getInt(HASH_AT))
                : null;
    }

    /** What a firmware that knows the topic would answer. */
    public static Sample response(String name, int hash) {
        ByteBuffer body = ByteBuffer.allocate(RESPONSE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        body.put(request(name, 0).toBytes()).put(SUCCESS_AT, (byte) 1).putInt(HASH_AT, hash);
        return new Sample().wrap(body.clear(), 0, RESPONSE_BYTES).stamp(Sample.Encoding.CDR_LE, 0, 0, 0);
    }

    /** A copy of an answer, with another hash. */
    public static Sample withHash(Sample answer, int hash) {
        Sample copy = new Sample().copy(answer.buffer(), answer.offset(), answer.length());
        copy.buffer().putInt(HASH_AT, hash);
        return copy.stamp(answer.encoding(), answer.origin(), answer.sequence(), answer.receivedNs());
    }

    /** The uORB topic that a type has unless its definition names others: {@code sensor_gps} for {@code SensorGps}. */
    public static String uorbTopicOf(String type) {
        return type.substring(type.lastIndexOf('/') + 1)
                .replaceAll("(?<=.)(?=[A-Z])", "_")
                .toLowerCase(Locale.ROOT);
    }
}
