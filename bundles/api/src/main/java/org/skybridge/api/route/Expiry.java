package org.skybridge.api.route;

/**
 * The one rule for age: a sample, call or frame expires {@code max_age} after the time that its age counts from. That is
 * its receive time, unless its route excuses some of its waiting. Queues, streams and links only keep to the result.
 */
public final class Expiry {
    /** The expiry of what does not grow old, such as a durable sample. */
    public static final long NEVER = Long.MAX_VALUE;

    private Expiry() {}

    /** The time, on the loop's clock, from which it must not be sent, nor sent again. */
    public static long of(long fromNs, long maxAgeNs) {
        return fromNs > NEVER - maxAgeNs ? NEVER : fromNs + maxAgeNs;
    }
}
