package org.skybridge.xrce;

import org.skybridge.api.Handle;
import org.skybridge.api.health.Health;
import org.skybridge.api.topic.Sample;

/** Keeps from one endpoint the samples that its stream cannot carry, and says so once. */
final class SizeGuard implements Handle {
    private static final String CODE = "oversize_sample";

    private final Health health;
    private final String subject;
    private final String advice;
    private boolean raised;

    SizeGuard(Health health, String subject, String advice) {
        this.health = health;
        this.subject = subject;
        this.advice = advice;
    }

    /** True if the sample is too large, and has been counted. */
    boolean drops(Streams streams, int stream, Sample sample) {
        int limit = streams.maxSample(stream);
        if (sample.length() <= limit) {
            return false;
        }
        boolean reliable = Xrce.isReliable(stream);
        Drops drops = streams.channel.drops();
        (reliable ? drops.oversizeReliable : drops.oversizeBestEffort).increment();
        if (!raised) {
            raised = true;
            String problem = "a sample of %d bytes for %s was dropped: this %s stream carries %d at most"
                    .formatted(sample.length(), subject, reliable ? "reliable" : "best-effort", limit);
            health.raise(CODE, subject, problem, advice);
        }
        return true;
    }

    @Override
    public void close() {
        if (raised) {
            raised = false;
            health.clear(CODE, subject);
        }
    }
}
