package org.skybridge.internal.core;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Caller;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;

/**
 * What a router leaves to its replacement. It holds only JDK and API types, so it pins no router's classes. The keys
 * are the router's own. Its maps and lists are mutable: the replacement takes out what it has adopted.
 *
 * @param gateway the number in this gateway's {@link Mark}s
 * @param marks by link
 * @param lastCall the number of the latest call
 * @param openedNs when each device opened its session
 * @param nodes the topic nodes, by their sources
 * @param queues by route
 * @param calls the calls that wait for a server or a reply, by route
 * @param awaitingTransform what a transform that is away last answered
 */
public record RouterState(
        int gateway,
        Map<String, Mark> marks,
        long lastCall,
        Map<String, Long> openedNs,
        Map<String, Queue<TopicId>> nodes,
        Map<String, Queue<Cursor>> queues,
        Map<String, List<Call>> calls,
        Map<String, List<Transform.Conversion>> awaitingTransform) {
    /**
     * A route's queue. Its subscription stays open, so that the node keeps the samples.
     *
     * @param link the link that the route leads to
     * @param sinceNs when the route's reader subscribed
     */
    public record Cursor(String link, Subscription subscription, long sinceNs) {}

    /**
     * A call under way.
     *
     * @param request null once the server has it
     */
    public record Call(
            String link,
            long id,
            Caller caller,
            long deadlineNs,
            @Nullable Sample request) {}
}
