package org.skybridge.translate;

import static org.junit.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.skybridge.api.topic.Sample;
import org.skybridge.translate.compile.Translation;

/** Samples from values, and back. */
final class Samples {
    private Samples() {}

    static Sample of(byte[] body) {
        return new Sample()
                .wrap(ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN), 0, body.length)
                .stamp(Sample.Encoding.CDR_LE, 1, 1, 0);
    }

    /** Null if the sample is refused. */
    static Map<String, Object> convert(Translation translation, Map<String, ?> value) {
        assertEquals(List.of(), translation.problems());
        Sample converted = translation.converter().convert(of(translation.from().encode(value)));
        return converted == null ? null : translation.to().decode(converted);
    }
}
