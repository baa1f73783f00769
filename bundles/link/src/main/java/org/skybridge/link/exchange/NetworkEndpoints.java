package org.skybridge.link.exchange;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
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

    private final Network network;
    private final DropReport counting;
    private final Map<Key, Queue<Endpoint<?>>> kept = new LinkedHashMap<>();
    private boolean routerIsStopping;

    NetworkEndpoints(Network network, DropReport counting) {
        this.network = network;
        this.counting = counting;
    }

    /** While it is set, what the router closes is kept. */
    void routerIsStopping(boolean stopping) {
        routerIsStopping = stopping;
    }

    void closeUnadopted() {
        List<Endpoint<?>> rest = kept.values().stream().flatMap(Queue::stream).toList();
        kept.clear();
        rest.forEach(endpoint -> endpoint.onNetwork().close());
    }

    private <R, E extends Endpoint<R>> E open(Class<E> kind, Key key, R atRouter, Supplier<E> fresh) {
        Queue<Endpoint<?>> equal = kept.get(key);
        E endpoint = equal == null || equal.isEmpty() ? fresh.get() : kind.cast(equal.remove());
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
            network.nameNodes(((Endpoint<?>) endpoint).onNetwork(), nodes);
        }
    }

    @Override
    public boolean staysOnHost() {
        return network.staysOnHost();
    }

    @Override
    public void onCommandsChanged() {
        network.onCommandsChanged();
    }

    @Override
    public @Nullable CallNetwork calls() {
        return network.calls() == null ? null : this;
    }

    /** {@code R} is the router's object that the network calls. */
    private abstract class Endpoint<R> implements Handle {
        /** Null while the endpoint is kept, or closed. */
        @Nullable
        R atRouter;

        @Nullable
        Key key;

        Endpoint(R atRouter) {
            this.atRouter = atRouter;
        }

        abstract Handle onNetwork();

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
                onNetwork().close();
            }
            atRouter = null;
        }
    }

    private final class Writer extends Endpoint<Runnable> implements Outlet {
        private final Outlet outlet;
        private boolean withheld;

        Writer(Topic topic, Mark mark, Runnable onDemand) {
            super(onDemand);
            outlet = network.openOutlet(topic, mark, () -> {
                if (atRouter != null) {
                    atRouter.run();
                }
            });
        }

        @Override
        Handle onNetwork() {
            return outlet;
        }

        /** One that has lost its source must not be given to a source that still has a writer. */
        @Override
        boolean isWorthKeeping() {
            return !withheld;
        }

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            withheld = false;
            return outlet.offer(sample, expiresNs);
        }

        @Override
        public boolean offerHistory(Sample sample) {
            withheld = false;
            return outlet.offerHistory(sample);
        }

        @Override
        public boolean wanted() {
            return outlet.wanted();
        }

        @Override
        public void withhold() {
            if (!routerIsStopping) {
                withheld = true;
                outlet.withhold();
            }
        }

        @Override
        public void restore() {
            withheld = false;
            outlet.restore();
        }
    }

    private final class Reader extends Endpoint<Inlet> implements Inlet {
        private final Handle subscription;

        Reader(Topic topic, Inlet inlet) {
            super(inlet);
            subscription = network.subscribe(topic, this);
        }

        @Override
        Handle onNetwork() {
            return subscription;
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
        private final Handle server;

        ServerEnd(Service service, Mark mark, Requests requests) {
            super(requests);
            server = Objects.requireNonNull(network.calls()).openServer(service, mark, this);
        }

        @Override
        Handle onNetwork() {
            return server;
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
        private final Client client;

        ClientEnd(Service service, Replies replies) {
            super(replies);
            client = Objects.requireNonNull(network.calls()).openClient(service, this);
        }

        @Override
        Handle onNetwork() {
            return client;
        }

        @Override
        public boolean offer(long call, Sample request, long expiresNs) {
            return client.offer(call, request, expiresNs);
        }

        @Override
        public void abandon(long call) {
            client.abandon(call);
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
