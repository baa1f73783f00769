package org.skybridge.xrce;

import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;

/** Feeds an inlet from the WRITE_DATA or DATA of one remote endpoint. */
final class SampleSource {
    private final Inlet inlet;
    private final long origin;
    private final Sample sample = new Sample();
    private long sequence;

    SampleSource(Inlet inlet, LinkContext link, int key, int object) {
        this.inlet = inlet;
        long endpoint = (Integer.toUnsignedLong(key) << 16) | object;
        origin = (endpoint * 0x9E3779B97F4A7C15L + link.name().hashCode() + (link.nowNs() << 16)) | 1;
    }

    /** The sample is the rest of the payload. */
    void publish(CdrReader payload, long receivedNs) {
        inlet.publish(sample.wrap(payload.buffer(), payload.position(), payload.remaining())
                .stamp(payload.encoding(), origin, ++sequence, receivedNs));
    }

    Inlet inlet() {
        return inlet;
    }
}
