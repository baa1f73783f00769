package org.skybridge.api.registry;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;

/**
 * Topic nodes with uORB's semantics: a ring and a generation for each, and a cursor for each reader. Publishers never
 * wait for readers, and readers take no lock. Any thread.
 *
 * <p>Nodes, their samples and their readers' cursors outlive an update of the providing bundle. Its users advertise
 * and subscribe again under the same names, and carry on where they were.
 */
@ProviderType
public interface Registry {
    int MAX_INSTANCES = 10;

    /**
     * Advertises the instance that the id names, which any number of publishers may share.
     *
     * @throws RefusedException if it is advertised with another type or size, or a limit is reached
     */
    Publisher advertise(TopicId id, TopicSpec spec);

    /** Advertises the lowest instance that is not advertised. Refused when there is none. */
    Publisher advertiseMulti(TopicId id, TopicSpec spec);

    /**
     * Subscribes, also before the topic is advertised. The first read gives the newest sample, if there is one.
     *
     * @param reader names the subscriber in listings, and finds its cursor again after an update
     */
    Subscription subscribe(TopicId id, String reader);

    /** How many instances of the topic are advertised. */
    int instances(TopicId id);

    /** Unadvertises and forgets a node's samples. The node itself goes with its last subscriber. */
    void remove(TopicId id);

    @Nullable
    TopicInfo topic(TopicId id);

    List<TopicInfo> topics();

    /**
     * Tells the listener of each node that is advertised, unadvertised or removed, or gains or loses a subscriber. It
     * runs on the thread that made the change, with no lock held, before that call returns.
     */
    Handle listen(Consumer<TopicId> listener);
}
