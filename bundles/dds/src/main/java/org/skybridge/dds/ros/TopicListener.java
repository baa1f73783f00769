package org.skybridge.dds.ros;

import java.nio.ByteBuffer;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.DropCounters;
import org.skybridge.dds.reader.StatefulReader;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;

/** Turns a reader's changes into the router's samples. */
final class TopicListener implements StatefulReader.Listener {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final DropCounters drops;
    private final Inlet inlet;
    private final Sample sample = new Sample();

    TopicListener(DropCounters drops, Inlet inlet) {
        this.drops = drops;
        this.inlet = inlet;
    }

    @Override
    public void onChange(RemoteEndpoint writer, CacheChange change, long receivedNs) {
        if (change.ended) {
            return;
        }
        if (change.encoding() == Sample.Encoding.OPAQUE) {
            drops.notCdr.increment();
            inlet.dropped(DropReason.UNREADABLE, 1);
            return;
        }

        inlet.publish(sample.wrap(change.buffer, change.offset, change.length)
                .stamp(change.encoding(), writer.data.origin(), change.sequence, receivedNs));
        // A reassembly buffer goes back to the budget, and must not stay reachable from here.
        sample.wrap(NOTHING, 0, 0);
    }

    @Override
    public void onLoss(DropReason reason, long changes) {
        inlet.dropped(reason, changes);
    }

    @Override
    public boolean isUrgent() {
        return inlet.feedsDevice();
    }
}
