package org.skybridge.router.forwarding;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.RouterState;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.KnownTypes;

/** The router's topic nodes. They outlive the registry's bundle and the router's own, and are found again by name. */
public final class TopicNodes {
    /** Devices that all read what they all write make a route for each pair. */
    private static final int MAX_ROUTES = 65_536;

    public final Loop loop;
    public final KnownTypes types;
    public final OtherGateways gateways;

    /** Every route reads into this one sample; {@link #forwarding} keeps a second route out while it is in use. */
    final Sample scratch = new Sample();

    boolean forwarding;
    int routes;

    private final Set<TopicSource> sources = new LinkedHashSet<>();
    private final Set<TopicId> taken = new HashSet<>();

    /** The nodes to remove once there is a registry again. */
    private final List<TopicId> orphans = new ArrayList<>();

    private @Nullable Registry registry;
    private @Nullable RouterState inherited;
    private boolean handedOver;

    public TopicNodes(Loop loop, KnownTypes types, OtherGateways gateways) {
        this.gateways = gateways;
        this.loop = loop;
        this.types = types;
    }

    public @Nullable Registry registry() {
        return registry;
    }

    public void use(@Nullable Registry next) {
        sources.forEach(TopicSource::detach);
        registry = next;
        if (next != null) {
            orphans.forEach(next::remove);
            orphans.clear();
            sources.forEach(TopicSource::attach);
        }
    }

    /** Sizes stay as they were while the definitions are away. */
    public void recheckSizes() {
        if (types.hasDefinitions()) {
            sources.forEach(TopicSource::recheckSize);
        }
    }

    public Stream<RouteInfo> routes() {
        return sources.stream().flatMap(source -> source.routes.stream()).map(SampleRoute::info);
    }

    public boolean hasRoomForRoute(TopicSource source) {
        if (routes >= MAX_ROUTES) {
            source.link.reportLimit(
                    source.label(), new RefusedException("the gateway has " + MAX_ROUTES + " live routes"));
        }
        return routes < MAX_ROUTES;
    }

    /** Gives a source the node that it had under an earlier router, or else the lowest free instance of a name. */
    TopicId add(TopicSource source, TopicId name) {
        sources.add(source);
        TopicId id = inherited == null ? null : poll(inherited.nodes(), source.key());
        if (id == null) {
            id = name;
            while (!taken.add(id)) {
                id = id.withInstance(id.instance() + 1);
            }
        }
        return id;
    }

    void remove(TopicSource source, TopicId id, boolean ownsNode) {
        sources.remove(source);
        taken.remove(id);
        if (ownsNode) {
            removeNode(id);
        }
    }

    /** Forgets a node's samples, unless they are for the next router. */
    public void removeNode(TopicId id) {
        if (handedOver) {
            return;
        }
        if (registry != null) {
            registry.remove(id);
        } else {
            orphans.add(id);
        }
    }

    /** Removes the nodes that an earlier router left to a successor which never took them over. */
    public void removeAbandoned() {
        if (registry != null) {
            registry.topics().stream()
                    .filter(node -> !node.advertised() && !node.id().link().equals(TopicId.LOCAL))
                    .map(TopicInfo::id)
                    .forEach(this::removeNode);
        }
    }

    /** Leaves the nodes and the routes' queues to the next router. The routes close with nothing queued. */
    public void handOver(RouterState state) {
        handedOver = true;
        for (TopicSource source : sources) {
            if (source.ownsNode) {
                state.nodes()
                        .computeIfAbsent(source.key(), unused -> new ArrayDeque<>())
                        .add(source.id);
            }
            for (SampleRoute route : source.routes) {
                RouterState.Cursor cursor = route.handOver();
                if (cursor != null) {
                    state.queues()
                            .computeIfAbsent(route.key(), unused -> new ArrayDeque<>())
                            .add(cursor);
                }
            }
        }
    }

    public void beginAdoption(RouterState state) {
        inherited = state;
        state.nodes().values().forEach(taken::addAll);
    }

    RouterState.@Nullable Cursor adoptQueue(String routeKey) {
        return inherited == null ? null : poll(inherited.queues(), routeKey);
    }

    /** Removes the nodes that no source has adopted. */
    public void endAdoption(RouterState state) {
        inherited = null;
        state.nodes().values().stream().flatMap(Queue::stream).forEach(id -> {
            taken.remove(id);
            removeNode(id);
        });
    }

    private static <T> @Nullable T poll(Map<String, Queue<T>> queues, String key) {
        Queue<T> queue = queues.get(key);
        return queue == null ? null : queue.poll();
    }
}
