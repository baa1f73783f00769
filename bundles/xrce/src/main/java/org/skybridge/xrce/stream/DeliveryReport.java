package org.skybridge.xrce.stream;

import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;

/** What becomes of one reader's samples in a stream: it passes their drops on, and notes their acknowledgements. */
public final class DeliveryReport implements DropReport {
    /** When one of them was last acknowledged. */
    public long deliveredNs;

    private final DropReport drops;

    public DeliveryReport(DropReport drops) {
        this.drops = drops;
    }

    @Override
    public void dropped(DropReason reason, long samples) {
        drops.dropped(reason, samples);
    }
}
