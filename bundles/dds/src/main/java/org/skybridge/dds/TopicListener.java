package org.skybridge.dds;

import java.nio.ByteBuffer;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;

/** Turns a reader's changes into the router's samples. */
final class TopicListener implements Reader.Listener {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final Drops drops;
    private final Inlet inlet;
    private final Sample sample = new Sample();

    TopicListener(Drops drops, Inlet inlet) {
        this.drops = drops;
        this.inlet = inlet;
    }

    @Override
    public void onChange(RemoteEndpoint writer, Change change, long receivedNs) {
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
