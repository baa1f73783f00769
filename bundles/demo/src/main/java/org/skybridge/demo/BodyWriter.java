package org.skybridge.demo;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.skybridge.api.topic.Sample;

/** Writes one little-endian CDR body after another, in the same buffer. */
final class BodyWriter {
    private final ByteBuffer body = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);
    private final Sample sample = new Sample();

    BodyWriter begin() {
        body.clear();
        return this;
    }

    /** Begins with a {@code std_msgs/Header}. */
    BodyWriter begin(long stampNs, String frame) {
        return begin().int32((int) (stampNs / 1_000_000_000))
                .int32((int) (stampNs % 1_000_000_000))
                .ascii(frame);
    }

    BodyWriter int8(int value) {
        body.put((byte) value);
        return this;
    }

    BodyWriter int32(int value) {
        align(Integer.BYTES).putInt(value);
        return this;
    }

    BodyWriter float32(double value) {
        align(Float.BYTES).putFloat((float) value);
        return this;
    }

    BodyWriter float64(double value) {
        align(Double.BYTES).putDouble(value);
        return this;
    }

    BodyWriter vector(double x, double y, double z) {
        return float64(x).float64(y).float64(z);
    }

    BodyWriter ascii(String text) {
        int32(text.length() + 1);
        for (int i = 0; i < text.length(); i++) {
            int8(text.charAt(i));
        }
        return int8(0);
    }

    /** Valid until the next {@link #begin}. */
    Sample end() {
        return sample.wrap(body, 0, body.position());
    }

    /** The buffer of a sample that the caller owns, set to the sample's byte order. */
    static ByteBuffer bytesOf(Sample sample) {
        return sample.buffer()
                .order(sample.encoding() == Sample.Encoding.CDR_BE ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer align(int size) {
        while (body.position() % size != 0) {
            int8(0);
        }
        return body;
    }
}
