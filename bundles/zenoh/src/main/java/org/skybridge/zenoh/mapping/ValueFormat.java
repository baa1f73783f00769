package org.skybridge.zenoh.mapping;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.Slab;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.session.ZenohDrops;
import org.skybridge.zenoh.session.ZenohOptions;

/** How a topic's samples lie in the value of a Put. */
public enum ValueFormat {
    /** CDR behind its four-byte header, as rmw_zenoh has it. */
    ROS,
    /** The same without rmw_zenoh's attachment, as zenoh-bridge-ros2dds has it. */
    WITH_HEADER,
    /** A plain key of type {@code std_msgs/msg/String}: the text itself. */
    TEXT,
    /** A plain key of any other type: little-endian CDR with no header, which is what zenoh-pico's numbers are. */
    BARE,
    /** A plain key with no type. */
    OPAQUE;

    public static final int HEADER_BYTES = 4;
    private static final int LENGTH_BYTES = 4;

    public static ValueFormat of(Topic topic, ZenohOptions options) {
        if (TopicKeys.isRos(topic)) {
            return ROS;
        } else if (topic.type().isEmpty()) {
            return OPAQUE;
        }
        return options.cdrHeader() ? WITH_HEADER : topic.type().equals("std_msgs/msg/String") ? TEXT : BARE;
    }

    /**
     * The format of one Put on a key of this format. It has a header if its encoding says so, or if it starts with
     * a little-endian one and can be nothing else: no text starts so, and a type of a fixed size leaves no room for it.
     *
     * @param fixedBytes the size of the type's samples, or 0
     */
    public ValueFormat of(Payload put, int fixedBytes) {
        boolean mustBe = this == TEXT || (fixedBytes > 0 && put.valueLength >= fixedBytes + HEADER_BYTES);
        return (this == TEXT || this == BARE)
                        && (put.encoding == Payload.CDR_ENCODING
                                || (mustBe && startsWithHeader(put) && put.bytes[put.valueAt + 1] == 1))
                ? WITH_HEADER
                : this;
    }

    private static boolean startsWithHeader(Payload put) {
        return put.valueLength >= HEADER_BYTES && put.bytes[put.valueAt] == 0 && (put.bytes[put.valueAt + 1] & ~1) == 0;
    }

    private boolean hasHeader() {
        return this == ROS || this == WITH_HEADER;
    }

    /** Points the sample at the value, or at a copy in the slab. Null, and counted, if it cannot be carried. */
    public Sample.@Nullable Encoding read(Payload put, Sample sample, Slab scratch, ZenohDrops drops) {
        ByteBuffer bytes = put.buffer;
        int at = put.valueAt;
        int length = put.valueLength;
        Sample.Encoding encoding = this == OPAQUE ? Sample.Encoding.OPAQUE : Sample.Encoding.CDR_LE;
        if (hasHeader()) {
            if (!startsWithHeader(put)) {
                drops.notCdr.increment();
                return null;
            }
            sample.wrap(bytes, at + HEADER_BYTES, length - HEADER_BYTES);
            encoding = bytes.get(at + 1) == 1 ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE;
        } else if (this == TEXT) {
            int letters = length > 0 && bytes.get(at + length - 1) == 0 ? length - 1 : length;
            if (!scratch.reserve(LENGTH_BYTES + letters + 1, 0)) {
                drops.noMemory.increment();
                return null;
            }
            scratch.buffer()
                    .putInt(0, letters + 1)
                    .put(LENGTH_BYTES, bytes, at, letters)
                    .put(LENGTH_BYTES + letters, (byte) 0);
            sample.wrap(scratch.buffer(), 0, LENGTH_BYTES + letters + 1);
        } else {
            sample.wrap(bytes, at, length);
        }
        if (sample.length() > Sample.MAX_BYTES) {
            drops.oversize.increment();
            return null;
        }
        return encoding;
    }

    /** Points {@code value} at the part of the sample that is sent. False if the sample is not of this form. */
    public boolean select(Sample sample, Sample value) {
        Sample.Encoding encoding = sample.encoding();
        value.wrap(sample.buffer(), sample.offset(), sample.length())
                .stamp(encoding, sample.origin(), sample.sequence(), sample.receivedNs());
        if (this == TEXT && encoding != Sample.Encoding.OPAQUE) {
            if (sample.length() < LENGTH_BYTES) {
                return false;
            }
            int size = sample.buffer().getInt(sample.offset());
            if ((sample.buffer().order() == ByteOrder.BIG_ENDIAN) != (encoding == Sample.Encoding.CDR_BE)) {
                size = Integer.reverseBytes(size);
            }
            value.wrap(sample.buffer(), sample.offset() + LENGTH_BYTES, Math.max(0, size - 1));
            return size >= 0 && size <= sample.length() - LENGTH_BYTES;
        }
        return !(hasHeader() && encoding == Sample.Encoding.OPAQUE)
                && !(this == BARE && encoding == Sample.Encoding.CDR_BE);
    }

    public static void writeHeader(WireWriter head, Sample value) {
        head.u8(0).u8(value.encoding() == Sample.Encoding.CDR_LE ? 1 : 0).u16(0);
    }

    /** Writes the value's length, and what goes before the selected bytes. */
    public void writePrefix(WireWriter head, Sample value) {
        if (hasHeader()) {
            head.varint((long) HEADER_BYTES + value.length());
            writeHeader(head, value);
        } else {
            head.varint(value.length());
        }
    }
}
