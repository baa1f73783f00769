package org.skybridge.link.exchange;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/**
 * A network as the router sees it. The endpoints that one router closes as it stops stay open on the network, and the
 * next router gets them when it asks for equal ones. So the network's other members discover nothing anew.
 *
 * <p>Likewise the router's endpoints stay while the network's engine is replaced, and are opened again on the next one.
 * Meanwhile they take nothing, so samples wait in their routes.
 */
final class NetworkEndpoints implements Network, CallNetwork {
    /** Hashes are left out, since the next router may not have learnt them yet. */
    private record Key(
            Class<?> kind,
            int domain,
            String name,
            String type,
            @Nullable Qos qos,
            Mark mark) {
        Key(Class<?> kind, Topic topic, Mark mark) {
            this(kind, topic.domain(), topic.name(), topic.type(), topic.qos(), mark);
        }

        Key(Class<?> kind, Service service, Mark mark) {
            this(kind, service.domain(), service.name(), service.type(), null, mark);
        }
    }

    private final DropReport counting;
    private final Map<Key, Queue<Endpoint<?>>> kept = new LinkedHashMap<>();
    private final Set<Endpoint<?>> open = new LinkedHashSet<>();
    private final boolean staysOnHost;
    private final boolean hasCalls;
    /** Null between two engines. */
    private @Nullable Network network;

    private boolean routerIsStopping;

    NetworkEndpoints(Network network, DropReport counting) {
        this.network = network;
        this.counting = counting;
        staysOnHost = network.staysOnHost();
        hasCalls = network.calls() != null;
    }

    /** Lets go of every object of the engine, without closing any. */
    void leaveNetwork() {
        network = null;
        open.forEach(Endpoint::leave);
    }

    boolean isBetweenEngines() {
        return network == null;
    }

    void moveTo(Network next) {
        network = next;
        List.copyOf(open).forEach(endpoint -> endpoint.enter(next));
    }

    /** While it is set, what the router closes is kept. */
    void routerIsStopping(boolean stopping) {
        routerIsStopping = stopping;
    }

    void closeUnadopted() {
        List<Endpoint<?>> rest = kept.values().stream().flatMap(Queue::stream).toList();
        kept.clear();
        rest.forEach(Endpoint::closeOnNetwork);
    }

    private <R, E extends Endpoint<R>> E open(Class<E> kind, Key key, R atRouter, Supplier<E> fresh) {
        Queue<Endpoint<?>> equal = kept.get(key);
        E endpoint = equal == null || equal.isEmpty() ? fresh.get() : kind.cast(equal.remove());
        if (network != null && endpoint.onNetwork == null) {
            endpoint.enter(network);
        }
        open.add(endpoint);
        endpoint.key = key;
        endpoint.atRouter = atRouter;
        return endpoint;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        return open(
                Writer.class,
                new Key(Writer.class, topic, writer),
                onDemand,
                () -> new Writer(topic, writer, onDemand));
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        return open(Reader.class, new Key(Reader.class, topic, Mark.NONE), inlet, () -> new Reader(topic, inlet));
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        return open(
                ServerEnd.class,
                new Key(ServerEnd.class, service, mark),
                requests,
                () -> new ServerEnd(service, mark, requests));
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        return open(
                ClientEnd.class,
                new Key(ClientEnd.class, service, Mark.NONE),
                replies,
                () -> new ClientEnd(service, replies));
    }

    @Override
    public void nameNodes(Handle endpoint, Set<String> nodes) {
        if (!routerIsStopping) {
            ((Endpoint<?>) endpoint).name(nodes);
        }
    }

    @Override
    public boolean staysOnHost() {
        return network == null ? staysOnHost : network.staysOnHost();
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

    /** {@code R} is the router's object that the network calls. */
    private abstract class Endpoint<R> implements Handle {
        /** Null while the endpoint is kept, or closed. */
        @Nullable
        R atRouter;

        @Nullable
        Key key;

        /** Null between two engines, or once it is closed. */
        @Nullable
        Handle onNetwork;

        private Set<String> nodes = Set.of();

        Endpoint(R atRouter) {
            this.atRouter = atRouter;
        }

        abstract Handle openOn(Network next);

        void enter(Network next) {
            onNetwork = openOn(next);
            if (!nodes.isEmpty()) {
                name(nodes);
            }
        }

        void leave() {
            onNetwork = null;
        }

        final void name(Set<String> newNodes) {
            nodes = newNodes;
            if (network != null && onNetwork != null) {
                network.nameNodes(onNetwork, nodes);
            }
        }

        final void closeOnNetwork() {
            open.remove(this);
            if (onNetwork != null) {
                onNetwork.close();
            }
            leave();
        }

        boolean isWorthKeeping() {
            return true;
        }

        @Override
        public final void close() {
            if (atRouter == null) {
                return;
            }
            if (routerIsStopping && isWorthKeeping()) {
                kept.computeIfAbsent(Objects.requireNonNull(key), unused -> new ArrayDeque<>(1))
                        .add(this);
            } else {
                closeOnNetwork();
            }
            atRouter = null;
        }
    }

    private final class Writer extends Endpoint<Runnable> implements Outlet {
        private final Topic topic;
        private final Mark mark;
        /** What the router has said between two engines. */
        private final List<Consumer<Outlet>> untold = new ArrayList<>(0);

        private @Nullable Outlet outlet;
        private boolean withheld;
        private boolean wasWanted;

        Writer(Topic topic, Mark mark, Runnable onDemand) {
            super(onDemand);
            this.topic = topic;
            this.mark = mark;
        }

        @Override
        Handle openOn(Network next) {
            Outlet opened = next.openOutlet(topic, mark, this::onDemand);
            outlet = opened;
            untold.forEach(statement -> statement.accept(opened));
            untold.clear();
            // An outlet that is being opened has no key yet, and the router does not have it.
            if (key != null && opened.wanted() != wasWanted) {
                onDemand();
            }
            return opened;
        }

        @Override
        void leave() {
            super.leave();
            wasWanted = wanted();
            outlet = null;
        }

        private void onDemand() {
            if (atRouter != null) {
                atRouter.run();
            }
        }

        private void tell(Consumer<Outlet> statement) {
            if (outlet == null) {
                untold.add(statement);
            } else {
                statement.accept(outlet);
            }
        }

        /** One that has lost its source must not be given to a source that still has a writer. */
        @Override
        boolean isWorthKeeping() {
            return !withheld;
        }

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            withheld = false;
            return outlet != null && outlet.offer(sample, expiresNs);
        }

        @Override
        public boolean offerHistory(Sample sample) {
            withheld = false;
            return outlet != null && outlet.offerHistory(sample);
        }

        @Override
        public boolean wanted() {
            return outlet == null ? wasWanted : outlet.wanted();
        }

        @Override
        public void withhold() {
            if (!routerIsStopping) {
                withheld = true;
                tell(Outlet::withhold);
            }
        }

        @Override
        public void restore() {
            withheld = false;
            tell(Outlet::restore);
        }
    }

    private final class Reader extends Endpoint<Inlet> implements Inlet {
        private final Topic topic;

        Reader(Topic topic, Inlet inlet) {
            super(inlet);
            this.topic = topic;
        }

        @Override
        Handle openOn(Network next) {
            return next.subscribe(topic, this);
        }

        @Override
        public void publish(Sample sample) {
            if (atRouter != null) {
                atRouter.publish(sample);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
            }
        }

        @Override
        public void dropped(DropReason reason, long samples) {
            if (atRouter != null) {
                atRouter.dropped(reason, samples);
            } else {
                counting.dropped(reason, samples);
            }
        }

        @Override
        public boolean feedsDevice() {
            return atRouter != null && atRouter.feedsDevice();
        }
    }

    private final class ServerEnd extends Endpoint<Requests> implements Requests {
        private final Service service;
        private final Mark mark;

        ServerEnd(Service service, Mark mark, Requests requests) {
            super(requests);
            this.service = service;
            this.mark = mark;
        }

        @Override
        Handle openOn(Network next) {
            return Objects.requireNonNull(next.calls()).openServer(service, mark, this);
        }

        @Override
        public void call(Sample request, Caller caller) {
            if (atRouter != null) {
                atRouter.call(request, caller);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
                caller.onFailure();
            }
        }
    }

    private final class ClientEnd extends Endpoint<Replies> implements Client, Replies {
        private final Service service;

        ClientEnd(Service service, Replies replies) {
            super(replies);
            this.service = service;
        }

        @Override
        Handle openOn(Network next) {
            return Objects.requireNonNull(next.calls()).openClient(service, this);
        }

        @Override
        public boolean offer(long call, Sample request, long expiresNs) {
            return onNetwork instanceof Client client && client.offer(call, request, expiresNs);
        }

        @Override
        public void abandon(long call) {
            if (onNetwork instanceof Client client) {
                client.abandon(call);
            }
        }

        @Override
        public void reply(long call, Sample reply) {
            if (atRouter != null) {
                atRouter.reply(call, reply);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
            }
        }
    }
}
