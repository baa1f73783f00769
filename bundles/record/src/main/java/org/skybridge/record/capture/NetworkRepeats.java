package org.skybridge.record.capture;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;

/**
 * Recognises a sample that has come from a network before. Readers that ask for different QoS each have a subscription
 * and a node, and a recording follows them all.
 */
final class NetworkRepeats {
    private static final int SLOTS = 4096;

    private final long[] origins = new long[SLOTS];
    private final long[] sequences = new long[SLOTS];
    private final @Nullable TopicId[] nodes = new TopicId[SLOTS];

    static boolean isFromNetwork(TopicId id) {
        return id.device().isEmpty();
    }

    synchronized boolean isRepeat(TopicId id, Sample sample) {
        if (sample.origin() == 0) {
            return false;
        }
        int slot = (int) (Long.hashCode(sample.origin()) + sample.sequence()) & (SLOTS - 1);
        TopicId first = nodes[slot];
        if (first != null
                && origins[slot] == sample.origin()
                && sequences[slot] == sample.sequence()
                && first.instance() != id.instance()
                && first.name().equals(id.name())
                && first.link().equals(id.link())) {
            return true;
        }
        origins[slot] = sample.origin();
        sequences[slot] = sample.sequence();
        nodes[slot] = id;
        return false;
    }
}
