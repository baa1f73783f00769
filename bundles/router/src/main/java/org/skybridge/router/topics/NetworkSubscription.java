package org.skybridge.router.topics;

import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.TopicSource;

/** A subscription on a network. It is open only while some route's end wants the samples. */
final class NetworkSubscription {
    /** What the routes that share it have in common. */
    final Topic key;

    final TopicSource source;

    /** Whether it has served a device, which may be back after a reboot. */
    boolean servedDevice;

    private final NetworkTopics owner;
    private final Task linger;
    private @Nullable Handle subscription;

    NetworkSubscription(NetworkTopics owner, Topic key, Topic topic) {
        this.key = key;
        this.owner = owner;
        TopicId name = new TopicId(owner.link.name(), "", topic.domain(), topic.name(), 0);
        source = new TopicSource(owner.nodes, owner.link, null, topic, name, true);
        linger = owner.nodes.loop.task("linger", this::close);
    }

    void refresh() {
        if (source.routes.isEmpty()) {
            if (servedDevice) {
                owner.idleEndpoints.begin(linger);
            } else {
                close();
            }
            return;
        }
        owner.idleEndpoints.end(linger);
        if (source.routes.stream().noneMatch(route -> route.target.wanted())) {
            unsubscribe();
        } else if (subscription == null) {
            subscription = owner.link.tryOpen(source.label(), () -> owner.network.subscribe(source.topic, source));
        }
        if (subscription != null) {
            owner.network.nameNodes(subscription, readingNodes());
        }
    }

    private Set<String> readingNodes() {
        return source.routes.stream()
                .map(route -> route.target.nodeAt(source.topic.name()))
                .filter(node -> !node.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    private void unsubscribe() {
        if (subscription != null) {
            subscription.close();
            subscription = null;
        }
    }

    void close() {
        unsubscribe();
        owner.idleEndpoints.end(linger);
        linger.close();
        source.close();
        owner.onClosed(this);
    }
}
