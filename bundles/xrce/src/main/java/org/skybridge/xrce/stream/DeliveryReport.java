package org.skybridge.xrce.stream;

import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.xrce.wire.Xrce;

/** What becomes of the samples for one endpoint: their drops, their acknowledgements, and a finding if they do not fit. */
public final class DeliveryReport implements DropReport, Handle {
    /** When one of them was last acknowledged. */
    public long deliveredNs;

    private final DropReport drops;
    private final FindingSet findings;
    private final String subject;
    private final String advice;

    /** The advice is for a sample that is too large. */
    public DeliveryReport(DropReport drops, Health health, String subject, String advice) {
        this.drops = drops;
        this.subject = subject;
        this.advice = advice;
        findings = new FindingSet(health);
    }

    @Override
    public void dropped(DropReason reason, long samples) {
        drops.dropped(reason, samples);
    }

    /** True if the sample is too large for the stream, and has been counted. */
    public boolean dropsOversize(Streams streams, int stream, Sample sample) {
        int limit = streams.maxSample(stream);
        if (sample.length() <= limit) {
            return false;
        }
        boolean reliable = Xrce.isReliable(stream);
        XrceDrops counters = streams.context.drops();
        (reliable ? counters.oversizeReliable : counters.oversizeBestEffort).increment();
        if (findings.size() == 0) {
            String problem = "a sample of %d bytes for %s was dropped: this %s stream carries %d at most"
                    .formatted(sample.length(), subject, reliable ? "reliable" : "best-effort", limit);
            findings.raise("oversize_sample", subject, problem, advice);
        }
        return true;
    }

    @Override
    public void close() {
        findings.close();
    }
}
