package org.skybridge.xrce.sample;

import org.skybridge.api.Handle;
import org.skybridge.api.health.Health;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.Xrce;

/** Keeps from one endpoint the samples that its stream cannot carry, and says so once. */
public final class SizeGuard implements Handle {
    private static final String CODE = "oversize_sample";

    private final FindingSet findings;
    private final String subject;
    private final String advice;

    public SizeGuard(Health health, String subject, String advice) {
        findings = new FindingSet(health);
        this.subject = subject;
        this.advice = advice;
    }

    /** True if the sample is too large, and has been counted. */
    public boolean drops(Streams streams, int stream, Sample sample) {
        int limit = streams.maxSample(stream);
        if (sample.length() <= limit) {
            return false;
        }
        boolean reliable = Xrce.isReliable(stream);
        XrceDrops drops = streams.context.drops();
        (reliable ? drops.oversizeReliable : drops.oversizeBestEffort).increment();
        if (findings.size() == 0) {
            String problem = "a sample of %d bytes for %s was dropped: this %s stream carries %d at most"
                    .formatted(sample.length(), subject, reliable ? "reliable" : "best-effort", limit);
            findings.raise(CODE, subject, problem, advice);
        }
        return true;
    }

    @Override
    public void close() {
        findings.close();
    }
}
