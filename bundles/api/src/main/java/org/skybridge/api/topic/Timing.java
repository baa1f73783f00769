package org.skybridge.api.topic;

/**
 * DDS's deadline and liveliness: what a writer promises, or what a reader asks of it. A time of 0 stands for no limit.
 *
 * @param deadlineNs the longest time between two samples
 * @param leaseNs the longest time between two signs of life
 * @param manual only a sample is a sign of life; otherwise the writer's process gives them by itself
 */
public record Timing(long deadlineNs, long leaseNs, boolean manual) {

    /** Promises nothing, and asks for nothing. */
    public static final Timing NONE = new Timing(0, 0, false);
}
