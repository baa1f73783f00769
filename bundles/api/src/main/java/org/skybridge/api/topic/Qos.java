package org.skybridge.api.topic;

/**
 * The qualities that cross protocols.
 *
 * @param durable late readers get the newest {@code depth} samples (DDS's transient-local)
 * @param depth from 1 to {@link #MAX_DEPTH}; other values are cut to that range
 * @param timing what a route promises of a writer on a network
 */
public record Qos(boolean reliable, boolean durable, int depth, Timing timing) {
    /** Also what keep-all comes to. */
    public static final int MAX_DEPTH = 4096;

    /** What a ROS 2 node gets unless it asks for something else. */
    public static final Qos DEFAULT = new Qos(true, false, 10);

    public Qos {
        depth = Math.max(1, Math.min(depth, MAX_DEPTH));
    }

    public Qos(boolean reliable, boolean durable, int depth) {
        this(reliable, durable, depth, Timing.NONE);
    }
}
