package org.skybridge.router.calls;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.RoutedLink;

/** The servers that one network has reported, and the servers and clients that the router has opened there. */
final class NetworkCalls {
    /** One server that the network reported. */
    record Report(Service service, Mark mark) {}

    /** What the router opened: its own end, and the network's. */
    private static final class Opened<E extends CallEnd> {
        final E end;
        final Set<String> nodes = new TreeSet<>();

        @Nullable
        Handle handle;

        boolean wanted;

        Opened(E end) {
            this.end = end;
        }
    }

    /** A client that joins the network only when it must: a ROS node has many services that nobody calls. */
    private final class LazyClient implements Server {
        final Opened<CallTarget> opened;
        CallNetwork.@Nullable Client client;

        LazyClient(Service service) {
            opened = new Opened<>(new CallTarget(calls, link, null, service, CallTarget.MAX_TAKEN, this));
            opened.end.join = this::join;
        }

        void join() {
            if (client == null) {
                client = open(opened.end.service, service -> network.openClient(service, opened.end));
                opened.handle = client;
            }
        }

        @Override
        public boolean offer(long call, Sample request, long expiresNs) {
            join();
            return client != null && client.offer(call, request, expiresNs);
        }

        @Override
        public void abandon(long call) {
            if (client != null) {
                client.abandon(call);
            }
        }
    }

    final RoutedLink link;

    /** About the calls that other networks make to this one. */
    final FindingSet findings;

    private final CallResolver calls;
    private final Network topics;
    private final CallNetwork network;
    private final KnownTypes types;
    private final Map<Service, List<Report>> reports = new LinkedHashMap<>();
    private final Map<Service, Opened<CallOrigin>> servers = new LinkedHashMap<>();
    private final Map<Service, LazyClient> clients = new LinkedHashMap<>();

    NetworkCalls(CallResolver calls, RoutedLink link, Network topics, CallNetwork network, KnownTypes types) {
        this.calls = calls;
        this.link = link;
        findings = new FindingSet(link.health);
        this.topics = topics;
        this.network = network;
        this.types = types;
    }

    Handle report(Service service, Mark mark) {
        Service key = new Service(service.domain(), service.name(), service.type());
        Report report = new Report(service, mark);
        reports.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(report);
        types.learn(service);
        calls.reviseSoon();
        return Handle.once(() -> {
            reports.computeIfPresent(key, (unused, all) -> all.remove(report) && all.isEmpty() ? null : all);
            calls.reviseSoon();
        });
    }

    /** Without their hashes. */
    List<Service> reported() {
        return List.copyOf(reports.keySet());
    }

    List<Report> reportsOf(Service service) {
        return reports.getOrDefault(service, List.of());
    }

    /** A service here as a transform sees it: with the hash that a server announces, which in DDS is its request's. */
    Transform.End endOf(Service service) {
        String hash = reportsOf(service).stream()
                .map(report -> report.service().hashes())
                .flatMap(hashes -> Stream.of(hashes.service(), hashes.request()))
                .filter(announced -> !announced.isEmpty())
                .findFirst()
                .orElse("");
        return new Transform.End(
                link.name(), null, new Topic(service.domain(), service.name(), service.type(), hash, Qos.DEFAULT));
    }

    /** Keeps a server open through this revision. Null if the network refuses. */
    @Nullable
    CallOrigin server(Service service, Mark mark, String node) {
        Opened<CallOrigin> server = servers.get(service);
        if (server == null) {
            CallOrigin origin = new CallOrigin(calls, link, null, service);
            server = new Opened<>(origin);
            server.handle = open(service, hashed -> network.openServer(hashed, mark, origin));
            if (server.handle == null) {
                return null;
            }
            servers.put(service, server);
        }
        return keep(server, node);
    }

    /** Keeps a client through this revision. A device's joins the network at once, and is ready for its first call. */
    CallTarget client(Service service, boolean forDevice, String node) {
        LazyClient client = clients.computeIfAbsent(service, LazyClient::new);
        if (forDevice) {
            client.join();
        }
        client.opened.end.reported = reports.containsKey(new Service(service.domain(), service.name(), service.type()));
        return keep(client.opened, node);
    }

    private static <E extends CallEnd> E keep(Opened<E> opened, String node) {
        opened.wanted = true;
        if (!node.isEmpty()) {
            opened.nodes.add(node);
        }
        return opened.end;
    }

    private <H> @Nullable H open(Service service, Function<Service, H> opener) {
        String subject = link.name() + " " + service.name();
        try {
            H handle = opener.apply(types.withHashes(service));
            link.clearLimit(subject);
            return handle;
        } catch (RefusedException e) {
            link.reportLimit(subject, e);
            return null;
        }
    }

    /** Ends a revision: closes what it did not keep, and names the nodes of the rest. */
    void settle() {
        findings.clearUnrenewed();
        for (Opened<CallOrigin> server : List.copyOf(servers.values())) {
            if (!server.wanted) {
                servers.remove(server.end.service);
                server.end.closeRoutes();
            }
            settle(server);
        }
        for (LazyClient client : List.copyOf(clients.values())) {
            if (!client.opened.wanted) {
                clients.remove(client.opened.end.service);
                client.opened.end.dispose();
            }
            settle(client.opened);
        }
    }

    private void settle(Opened<?> opened) {
        if (opened.handle != null && opened.wanted) {
            topics.nameNodes(opened.handle, Set.copyOf(opened.nodes));
        } else if (opened.handle != null) {
            opened.handle.close();
        }
        opened.wanted = false;
        opened.nodes.clear();
    }
}
