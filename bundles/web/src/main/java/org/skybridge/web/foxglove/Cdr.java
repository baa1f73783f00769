package org.skybridge.web.foxglove;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;

/** Foxglove's payloads start with CDR's four-byte header, and the gateway's samples do not. */
final class Cdr {
    static final String ENCODING = "cdr";
    static final int HEADER_BYTES = 4;

    private Cdr() {}

    /** How the protocol describes a type. */
    static Map<String, Object> describe(MessageType type) {
        return Map.of(
                "encoding",
                ENCODING,
                "schemaName",
                type.name(),
                "schemaEncoding",
                "ros2msg",
                "schema",
                type.definition());
    }

    static void put(Sample sample, ByteBuffer out) {
        out.put((byte) 0)
                .put((byte) (sample.encoding() == Sample.Encoding.CDR_LE ? 1 : 0))
                .putShort((short) 0);
        out.put(out.position(), sample.buffer(), sample.offset(), sample.length());
        out.position(out.position() + sample.length());
    }

    /** The rest of a viewer's message, which stays borrowed. Refused unless it is of the type, where that is known. */
    static Sample take(ByteBuffer message, @Nullable MessageType type, long sentNs) {
        int start = message.position();
        if (message.remaining() < HEADER_BYTES || message.get(start) != 0 || (message.get(start + 1) & ~1) != 0) {
            throw new RefusedException("its payload does not start with the header of plain CDR");
        }
        Sample sample = new Sample()
                .wrap(message, start + HEADER_BYTES, message.remaining() - HEADER_BYTES)
                .stamp(message.get(start + 1) == 1 ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE, 0, 0, sentNs);
        if (type != null) {
            type.decode(sample);
            if (type.fixedSize() > 0) {
                sample.wrap(message, sample.offset(), type.fixedSize());
            }
        }
        return sample;
    }

    static void require(String encoding) {
        if (!encoding.equals(ENCODING)) {
            throw new RefusedException("its encoding is '" + encoding + "', and the gateway takes only 'cdr'");
        }
    }
}
