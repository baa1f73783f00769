package org.skybridge.xrce.stream;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.wire.CdrReader;

/** Feeds an inlet from the WRITE_DATA or DATA of one remote endpoint. */
public final class InletWriter implements Handle {
    private final Inlet inlet;
    private final Store.@Nullable History history;
    private final long origin;
    private final Sample sample = new Sample();
    private long sequence;

    /** With a history, it keeps each sample for the next process too. */
    public InletWriter(Inlet inlet, Store.@Nullable History history, LinkContext link, int key, int object) {
        this.history = history;
        this.inlet = inlet;
        long endpoint = (Integer.toUnsignedLong(key) << 16) | object;
        origin = (endpoint * 0x9E3779B97F4A7C15L + link.name().hashCode() + (link.nowNs() << 16)) | 1;
    }

    /** The sample is the rest of the payload. */
    public void publish(CdrReader payload, long receivedNs) {
        sample.wrap(payload.buffer(), payload.position(), payload.remaining())
                .stamp(payload.encoding(), origin, ++sequence, receivedNs);
        if (history != null) {
            history.add(sample);
        }
        inlet.publish(sample);
    }

    /** The writer has been deleted. */
    @Override
    public void close() {
        inlet.close();
        if (history != null) {
            history.close();
        }
    }
}
