package org.skybridge.router.topics;

import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.TopicSource;

/** A source on a network. Its subscription is open only while some route's end wants the samples. */
final class NetworkSubscription extends TopicSource {
    /** Whether it has served a device, which may be back after a reboot. */
    boolean servedDevice;

    private final NetworkTopics owner;
    private final Topic key;
    private final Task linger;
    private @Nullable Handle subscription;

    /** {@code key} is what the routes that share it have in common. */
    NetworkSubscription(NetworkTopics owner, Topic key, Topic topic, TopicId node) {
        super(owner.nodes, owner.link, null, topic, node, true);
        this.owner = owner;
        this.key = key;
        linger = owner.nodes.loop.task("linger", this::end);
    }

    /** Subscribes, unsubscribes or ends, as its routes now need. A network that is closing ends it itself. */
    void refresh() {
        if (owner.resolver.network(link.name()) != owner || owner.subscriptions.get(key) != this) {
            return;
        }
        if (routes.isEmpty()) {
            if (servedDevice) {
                owner.idleEndpoints.begin(linger);
            } else {
                end();
            }
            return;
        }
        owner.idleEndpoints.end(linger);
        if (routes.stream().noneMatch(route -> route.target.wanted())) {
            unsubscribe();
        } else if (subscription == null) {
            subscription = link.tryOpen(label(), () -> owner.network.subscribe(topic, this));
        }
        if (subscription != null) {
            owner.network.nameNodes(subscription, readingNodes());
        }
    }

    private Set<String> readingNodes() {
        return routes.stream()
                .map(route -> route.target.nodeAt(topic.name()))
                .filter(node -> !node.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    private void unsubscribe() {
        if (subscription != null) {
            subscription.close();
            subscription = null;
        }
    }

    void end() {
        unsubscribe();
        owner.idleEndpoints.end(linger);
        linger.close();
        close();
        owner.subscriptions.remove(key);
    }
}
