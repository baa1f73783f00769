package org.skybridge.router.forwarding;

import org.skybridge.api.route.Sink;

/**
 * Measures how long a reliable reader's samples have waited behind earlier ones while the link kept taking those. That
 * time is not age. A link that takes none for half of {@code max_age} is not making progress, and that pause counts; once
 * a sample expires, all of the waiting counts again. So does all the time since the last sample that is known to have
 * arrived, since a damaged line may keep taking samples and deliver none.
 */
final class QueueProgress {
    /** How long the link has been working through this queue. */
    private long workedNs;

    /** When the head of the queue last changed. */
    private long advancedNs;

    private long lastReceivedNs;

    /** Samples with a lower number have waited in the queue. */
    private long waitedUpTo;

    /** The time from which the age of the sample at the head of the queue counts. */
    long ageFromNs(long number, long receivedNs, Sink sink) {
        if (number >= waitedUpTo) {
            return receivedNs;
        }
        // A sample that is older than the one ahead of it was that much older when it joined the queue.
        long ageOnEntryNs = Math.max(0, lastReceivedNs - receivedNs);
        long progressNs = Math.min(advancedNs - ageOnEntryNs, sink.deliveredNs());
        return Math.max(receivedNs, Math.min(receivedNs + workedNs, progressNs));
    }

    /** The link has no room for the head of the queue. */
    void onRefused(long number) {
        if (number >= waitedUpTo) {
            workedNs = 0;
            waitedUpTo = number + 1;
        }
    }

    /** {@code generation} is the number that the next sample to join the queue will have. */
    void onForwarded(long number, long receivedNs, long generation, long nowNs, long maxAgeNs) {
        long pauseNs = nowNs - Math.max(advancedNs, receivedNs);
        workedNs = number < waitedUpTo ? workedNs + (pauseNs <= maxAgeNs / 2 ? pauseNs : 0) : 0;
        advancedNs = nowNs;
        lastReceivedNs = receivedNs;
        waitedUpTo = generation;
    }

    void onStuck(long nowNs) {
        workedNs = 0;
        advancedNs = nowNs;
    }
}
