package org.skybridge.zenoh.fleet;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.internal.support.SourceClock;

/**
 * Dates the samples or calls of one rmw_zenoh writer. By its own stamps, a step of its clock during a pause looks the
 * same as a stall. Two other readings of that clock tell them apart: the node's other writers, and this host's wall
 * clock if the writer has shown the same time so far.
 */
final class WriterClock {
    private final SourceClock source = new SourceClock(false);
    private boolean showsOurTime;

    /** How many steps of the node's clock it knows of. */
    private int steps;

    /** @param sibling the writer that sent the node's last sample, if the session is one node's */
    long onSample(long sourceNs, @Nullable WriterClock sibling, LinkContext link) {
        if (sibling != null) {
            learnFrom(sibling, sourceNs);
        }
        long nowNs = source.lowersBaseline(sourceNs, link.nowNs()) ? link.clockNs() : link.nowNs();
        long expectedNs = source.isKnown() ? source.writtenNs(sourceNs) : nowNs;
        if (showsOurTime && source.doubts(sourceNs, nowNs)) {
            link.followWallClock();
            if (SourceClock.isOnTime(sourceNs, link.wallNs(nowNs))) {
                source.reset();
            }
        }
        showsOurTime = SourceClock.isOnTime(sourceNs, link.wallNs(nowNs));
        long writtenNs = source.onSample(sourceNs, nowNs);
        if (!SourceClock.isOnTime(expectedNs, writtenNs) && source.wasOnTime()) {
            steps++;
        }
        return writtenNs;
    }

    /** A new writer, or one that paused through a step, goes on from the other. One that is being held up knows better. */
    private void learnFrom(WriterClock sibling, long sourceNs) {
        if (!source.isKnown() || (sibling.steps > steps && source.wasOnTime())) {
            source.continueFrom(sibling.source, sourceNs);
            showsOurTime = sibling.showsOurTime;
        }
        steps = Math.max(steps, sibling.steps);
    }
}
