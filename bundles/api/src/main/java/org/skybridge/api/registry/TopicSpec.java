package org.skybridge.api.registry;

import org.skybridge.api.topic.Qos;

/**
 * What a publisher says of its topic.
 *
 * @param size the size of every sample in bytes, or {@link #VARIABLE}
 * @param qos its depth is the ring's, rounded up to a power of two
 */
public record TopicSpec(String type, int size, Qos qos) {
    public static final int VARIABLE = 0;
}
