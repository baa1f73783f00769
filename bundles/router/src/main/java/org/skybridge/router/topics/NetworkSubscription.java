package org.skybridge.router.topics;

import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.RoutedLink;

/** A subscription on a network. It is open only while some route's end wants the samples. */
final class NetworkSubscription {
    final TopicSource source;

    /** Whether it has served a device, which may be back after a reboot. */
    boolean servedDevice;

    private final Network network;
    private final IdleEndpoints idleEndpoints;
    private final Task linger;
    private final Consumer<TopicSource> onClosed;
    private @Nullable Handle subscription;

    NetworkSubscription(
            Network network,
            RoutedLink link,
            Topic topic,
            TopicNodes nodes,
            IdleEndpoints idleEndpoints,
            Consumer<TopicSource> onClosed) {
        this.network = network;
        this.idleEndpoints = idleEndpoints;
        this.onClosed = onClosed;
        source = new TopicSource(
                nodes, link, null, topic, new TopicId(link.name(), "", topic.domain(), topic.name(), 0), true);
        linger = nodes.loop.task("linger", this::close);
    }

    void refresh() {
        if (source.routes.isEmpty()) {
            if (servedDevice) {
                idleEndpoints.begin(linger);
            } else {
                close();
            }
            return;
        }
        idleEndpoints.end(linger);
        if (source.routes.stream().noneMatch(route -> route.target.wanted())) {
            unsubscribe();
        } else if (subscription == null) {
            try {
                subscription = network.subscribe(source.topic, source);
                source.link.clearLimit(source.label());
            } catch (RefusedException e) {
                source.link.reportLimit(source.label(), e);
            }
        }
        if (subscription != null) {
            network.nameNodes(subscription, readingNodes());
        }
    }

    private Set<String> readingNodes() {
        return source.routes.stream()
                .map(route -> route.target instanceof ReaderEndpoint reader ? reader.nodeAt(source.topic.name()) : "")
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
        idleEndpoints.end(linger);
        linger.close();
        source.close();
        onClosed.accept(source);
    }
}
