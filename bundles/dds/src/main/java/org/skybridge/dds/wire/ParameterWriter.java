package org.skybridge.dds.wire;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.skybridge.api.topic.Topic;

/** Builds a little-endian parameter list. */
public final class ParameterWriter {
    /** Enough for three names of {@link Topic#MAX_NAME} characters in UTF-8, and the policies. */
    private static final int MAX_BYTES = 3072;

    private final ByteBuffer out = ByteBuffer.allocate(MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN);

    /** Each number takes four bytes. */
    public ParameterWriter numbers(int id, int... values) {
        head(id, 4 * values.length);
        Arrays.stream(values).forEach(out::putInt);
        return this;
    }

    ParameterWriter guid(int id, Guid guid) {
        head(id, 16);
        guid.put(out);
        return this;
    }

    ParameterWriter versionAndVendor(int vendor) {
        head(ParameterReader.VERSION, 4);
        Rtps.putOctets(out, Rtps.VERSION_AND_VENDOR & 0xffff0000);
        head(ParameterReader.VENDOR, 4);
        Rtps.putOctets(out, vendor << 16);
        return this;
    }

    /** The numbers, and then a duration, of which 0 stands for an endless one. */
    ParameterWriter duration(int id, long nanos, int... before) {
        head(id, 4 * before.length + 8);
        Arrays.stream(before).forEach(out::putInt);
        if (nanos == 0) {
            out.putInt(Integer.MAX_VALUE).putInt(-1);
        } else {
            Rtps.putTime(out, nanos);
        }
        return this;
    }

    /** Names and their values, in turns and in ASCII. */
    ParameterWriter properties(List<String> texts) {
        head(
                ParameterReader.PROPERTIES,
                4
                        + texts.stream()
                                .mapToInt(text -> 4 + Rtps.align(text.length() + 1))
                                .sum());
        out.putInt(texts.size() / 2);
        texts.forEach(text -> out.putInt(text.length() + 1)
                .put(text.getBytes(StandardCharsets.US_ASCII))
                .position(Rtps.align(out.position() + 1)));
        return this;
    }

    public ParameterWriter string(int id, String text) {
        return bytes(id, text + '\0');
    }

    public ParameterWriter bytes(int id, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        head(id, 4 + Rtps.align(bytes.length));
        out.putInt(bytes.length).put(bytes).position(Rtps.align(out.position()));
        return this;
    }

    public ParameterWriter locator(int id, InetSocketAddress locator) {
        head(id, 24);
        out.putInt(ParameterReader.UDP_V4).putInt(locator.getPort()).put(new byte[12]);
        out.put(locator.getAddress().getAddress());
        return this;
    }

    /** Ends the list, and makes it the body of a change of its own. */
    public CacheChange toChange(long sequence, long wallNs) {
        out.putInt(ParameterReader.SENTINEL);
        ByteBuffer body = ByteBuffer.wrap(Arrays.copyOf(out.array(), out.position()));
        return new CacheChange().reset(sequence, wallNs).body(Rtps.PARAMETERS_LE, body, 0, body.capacity());
    }

    /** The change that says that a participant or an endpoint is gone. */
    public static CacheChange goodbye(Guid guid, long sequence, long wallNs) {
        int id = guid.entity() == Rtps.PARTICIPANT ? ParameterReader.PARTICIPANT_GUID : ParameterReader.ENDPOINT_GUID;
        CacheChange change = new ParameterWriter().guid(id, guid).toChange(sequence, wallNs);
        change.ended = true;
        change.key = guid;
        return change;
    }

    private void head(int id, int bytes) {
        out.putShort((short) id).putShort((short) bytes);
    }
}
