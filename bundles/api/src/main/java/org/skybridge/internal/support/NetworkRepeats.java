package org.skybridge.internal.support;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;

/**
 * Recognises a sample that has come from a network before. Readers that ask for different QoS each have a subscription
 * and a node, and a recording or a viewer follows them all. Any thread.
 */
public final class NetworkRepeats {
    private final long[] origins;
    private final long[] sequences;
    private final @Nullable TopicId[] nodes;

    /** It remembers about that many samples, which must be a power of two. */
    public NetworkRepeats(int slots) {
        origins = new long[slots];
        sequences = new long[slots];
        nodes = new TopicId[slots];
    }

    /** The same for all nodes that get the same samples. */
    public static TopicId sourceOf(TopicId id) {
        return isFromNetwork(id) ? id.withInstance(0) : id;
    }

    public static boolean areCopies(TopicId one, TopicId other) {
        return isFromNetwork(one) && sourceOf(one).equals(sourceOf(other));
    }

    public static boolean isFromNetwork(TopicId id) {
        return id.device().isEmpty();
    }

    public synchronized boolean isRepeat(TopicId id, Sample sample) {
        if (sample.origin() == 0) {
            return false;
        }
        int slot = (int) (Long.hashCode(sample.origin()) + sample.sequence()) & (nodes.length - 1);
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
