package org.skybridge.link.exchange;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.CallNetwork.Client;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;

/**
 * A network as the router sees it. The endpoints that one router closes as it stops stay open on the network, and the
 * next router gets them when it asks for equal ones. So the network's other members discover nothing anew.
 *
 * <p>Likewise the router's endpoints stay while the network's engine is replaced, and are opened again on the next one.
 * Meanwhile they take nothing, so samples wait in their routes.
 */
final class NetworkEndpoints implements Network, CallNetwork {
    /** A hash counts only if a transform chose it, since the next router may not have learnt the others yet. */
    private record Key(Class<?> kind, int domain, String name, List<?> details) {
        static Key of(Class<?> kind, Topic topic, Mark mark) {
            String hash = topic.match().chosen(topic.hash());
            return new Key(kind, topic.domain(), topic.name(), List.of(topic.type(), hash, topic.qos(), mark));
        }

        static Key of(Class<?> kind, Service service, Mark mark) {
            String hash = service.hashes().match().chosen(service.hashes().service());
            return new Key(kind, service.domain(), service.name(), List.of(service.type(), hash, mark));
        }
    }

    private final DropReport counting;
    private final Map<Key, Queue<NetworkEndpoint<?, ?>>> kept = new LinkedHashMap<>();
    private final Set<NetworkEndpoint<?, ?>> open = new LinkedHashSet<>();
    private final boolean staysOnHost;
    private final boolean hasCalls;
    private final boolean matchesHashes;
    /** Null between two engines. */
    private @Nullable Network network;

    /** Set from when a router stops until the next one is attached. Meanwhile, what the router closes is kept. */
    boolean routerIsStopping;

    NetworkEndpoints(Network network, DropReport counting) {
        this.network = network;
        this.counting = counting;
        staysOnHost = network.staysOnHost();
        hasCalls = network.calls() != null;
        matchesHashes = network.matchesHashes();
    }

    /** Lets go of every object of the engine, without closing any. */
    void leaveNetwork() {
        network = null;
        open.forEach(NetworkEndpoint::leave);
    }

    boolean isBetweenEngines() {
        return network == null;
    }

    void moveTo(Network next) {
        network = next;
        List.copyOf(open).forEach(endpoint -> endpoint.moveTo(next));
    }

    void closeUnadopted() {
        List<NetworkEndpoint<?, ?>> rest =
                kept.values().stream().flatMap(Queue::stream).toList();
        kept.clear();
        rest.forEach(this::closeOnNetwork);
    }

    private void closeOnNetwork(NetworkEndpoint<?, ?> endpoint) {
        open.remove(endpoint);
        Handle onNetwork = endpoint.onNetwork;
        endpoint.leave();
        if (onNetwork != null) {
            onNetwork.close();
        }
    }

    @SuppressWarnings("unchecked") // A key names the kind of its endpoints.
    private <R, E extends NetworkEndpoint<R, ?>> E open(Key key, R atRouter, Supplier<E> fresh) {
        Queue<NetworkEndpoint<?, ?>> equal = kept.get(key);
        E endpoint = equal == null || equal.isEmpty() ? fresh.get() : (E) equal.remove();
        endpoint.end.atRouter = atRouter;
        if (network != null && endpoint.onNetwork == null) {
            endpoint.enter(network);
        }
        open.add(endpoint);
        endpoint.end.onClose = () -> onClosed(key, endpoint);
        return endpoint;
    }

    private void onClosed(Key key, NetworkEndpoint<?, ?> endpoint) {
        if (endpoint.end.atRouter == null) {
            return;
        }
        if (routerIsStopping && endpoint.isWorthKeeping()) {
            kept.computeIfAbsent(key, unused -> new ArrayDeque<>(1)).add(endpoint);
        } else {
            closeOnNetwork(endpoint);
        }
        endpoint.end.atRouter = null;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        Key key = Key.of(Outlet.class, topic, writer);
        return open(key, onDemand, () -> new OutletEndpoint(topic, writer, new RouterEnd<>(), () -> routerIsStopping));
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        RouterEnd.OfInlet end = new RouterEnd.OfInlet(counting);
        Key key = Key.of(Inlet.class, topic, Mark.NONE);
        return open(key, inlet, () -> new NetworkEndpoint<>(end, next -> next.subscribe(topic, end)));
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        Key key = Key.of(Requests.class, service, mark);
        return open(key, requests, () -> new ServerEndpoint(service, mark, new PendingCalls(counting)));
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        Key key = Key.of(Replies.class, service, Mark.NONE);
        return open(key, replies, () -> new ClientEndpoint(service, new RouterEnd.OfReplies(counting)));
    }

    @Override
    public void nameNodes(Handle endpoint, Set<String> nodes) {
        if (!routerIsStopping) {
            ((NetworkEndpoint<?, ?>) endpoint).name(network, nodes);
        }
    }

    @Override
    public Handle showNode(int domain, String node) {
        Key key = new Key(String.class, domain, node, List.of());
        return open(key, node, () -> new NetworkEndpoint<>(new RouterEnd<>(), next -> next.showNode(domain, node)));
    }

    @Override
    public boolean matchesHashes() {
        return matchesHashes;
    }

    @Override
    public boolean staysOnHost() {
        return network == null ? staysOnHost : network.staysOnHost();
    }

    @Override
    public void onRulesChanged() {
        if (network != null) {
            network.onRulesChanged();
        }
    }

    /** No network that hands over shows claims, so none has to outlive its engine. */
    @Override
    public Handle claim(int domain, String name) {
        return network == null ? () -> {} : network.claim(domain, name);
    }

    @Override
    public void onCommandsChanged() {
        if (network != null) {
            network.onCommandsChanged();
        }
    }

    @Override
    public @Nullable CallNetwork calls() {
        return hasCalls ? this : null;
    }
}
