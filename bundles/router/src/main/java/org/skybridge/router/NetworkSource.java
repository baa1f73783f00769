package org.skybridge.router;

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

/** A subscription on a network. It is open only while some route's end wants the samples. */
final class NetworkSource {
    final Source source;

    /** Whether it has served a device, which may be back after a reboot. */
    boolean lingers;

    private final Network network;
    private final Lingering lingering;
    private final Task linger;
    private final Consumer<Source> onClosed;
    private @Nullable Handle subscription;

    NetworkSource(
            Network network, Side side, Topic topic, Nodes nodes, Lingering lingering, Consumer<Source> onClosed) {
        this.network = network;
        this.lingering = lingering;
        this.onClosed = onClosed;
        source = new Source(
                nodes, side, null, topic, new TopicId(side.name(), "", topic.domain(), topic.name(), 0), true);
        linger = nodes.loop.task("linger", this::close);
    }

    void refresh() {
        if (source.routes.isEmpty()) {
            if (lingers) {
                lingering.begin(linger);
            } else {
                close();
            }
            return;
        }
        lingering.end(linger);
        if (source.routes.stream().noneMatch(route -> route.target.wanted())) {
            unsubscribe();
        } else if (subscription == null) {
            try {
                subscription = network.subscribe(source.topic, source);
                source.side.health.clear(Side.LIMIT, source.label());
            } catch (RefusedException e) {
                source.side.reportLimit(source.label(), e);
            }
        }
        if (subscription != null) {
            network.nameNodes(subscription, readingNodes());
        }
    }

    private Set<String> readingNodes() {
        return source.routes.stream()
                .map(route -> route.target instanceof Reader reader ? reader.nodeAt(source.topic.name()) : "")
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
        lingering.end(linger);
        linger.close();
        source.close();
        onClosed.accept(source);
    }
}
