package org.skybridge.sim;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.sim.machine.World;

/** Judges a sample's age at the moment when a device can act on it. */
final class Ages {
    /** From the first time until the second, samples that the gateway had read were beyond its reach. */
    private record OutOfReach(long fromNs, long toNs) {}

    /** No device may get a sample that is older than this. */
    long oldestNs = Long.MAX_VALUE;

    /** The longest that a line takes. */
    long transitNs;

    private final World world;
    private final List<OutOfReach> spans = new ArrayList<>();

    Ages(World world) {
        this.world = world;
    }

    /** Bytes leave now that the gateway could not take back since that time. */
    void onReleased(long sinceNs) {
        spans.add(new OutOfReach(sinceNs, world.nowNs()));
    }

    /** The age of a sample that is being delivered. */
    long ofDeliveryNs(Flow.Entry entry) {
        Flow flow = entry.flow;
        long sinceNs = flow.source.sharesClock() ? entry.publishedNs : entry.arrivedNs;
        if (sinceNs < 0) {
            return 0;
        }
        // For a reliable reader, waiting behind its topic's earlier samples is no age while those keep arriving.
        sinceNs = flow.reliable ? Math.max(sinceNs, flow.lastDeliveryNs) : sinceNs;
        long untilNs = world.nowNs();
        for (int i = spans.size() - 1; i >= 0; i--) {
            OutOfReach span = spans.get(i);
            if (entry.readNs <= span.fromNs() && untilNs <= span.toNs() + transitNs) {
                untilNs = Math.min(untilNs, span.fromNs());
            }
        }
        return untilNs - sinceNs;
    }
}
