package org.skybridge.router.calls;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;

/** The servers that one network has reported, and the servers and clients that the router has opened there. */
final class NetworkCalls {
    /** One server that the network reported. */
    record Report(Service service, Mark mark) {}

    /** A client that joins the network only when it must: a ROS node has many services that nobody calls. */
    private final class LazyClient implements Server {
        final CallTarget target;
        CallNetwork.@Nullable Client client;

        LazyClient(Service service) {
            target = new CallTarget(calls, link, null, service, CallTarget.MAX_TAKEN, this);
            target.join = this::join;
        }

        void join() {
            if (client == null) {
                client = open(target.service, service -> network.openClient(service, target));
                target.held = client;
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

    /** By the service without its hashes. */
    final MultiMap<Service, Report> reports = new MultiMap<>();

    private final CallResolver calls;
    private final Network topics;
    private final CallNetwork network;
    private final Map<Service, CallOrigin> servers = new LinkedHashMap<>();
    private final Map<Service, CallTarget> clients = new LinkedHashMap<>();

    /** The ends that the revision under way has asked for, each with its nodes. */
    private final MultiMap<CallEnd, String> wanted = new MultiMap<>();

    NetworkCalls(CallResolver calls, RoutedLink link, Network topics, CallNetwork network) {
        this.calls = calls;
        this.link = link;
        this.topics = topics;
        this.network = network;
        findings = new FindingSet(link.health);
    }

    Handle report(Service service, Mark mark) {
        calls.types.learn(service);
        return reports.hold(withoutHashes(service), new Report(service, mark), calls::reviseSoon);
    }

    private static Service withoutHashes(Service service) {
        return new Service(service.domain(), service.name(), service.type());
    }

    /** A service here as a transform sees it: with the hash that a server announces, which in DDS is its request's. */
    Transform.End endOf(Service service) {
        String hash = reports.get(service).stream()
                .map(report -> report.service().hashes())
                .flatMap(hashes -> Stream.of(hashes.service(), hashes.request()))
                .filter(announced -> !announced.isEmpty())
                .findFirst()
                .orElse("");
        return CallEnd.endOf(link, null, service, hash);
    }

    /** Keeps a server open through this revision. Null if the network refuses. */
    @Nullable
    CallOrigin server(Service service, Mark mark, String node) {
        CallOrigin server = servers.computeIfAbsent(service, unused -> {
            CallOrigin origin = new CallOrigin(calls, link, null, service);
            origin.held = open(service, hashed -> network.openServer(hashed, mark, origin));
            return origin.held == null ? null : origin;
        });
        if (server != null) {
            wanted.add(server, node);
        }
        return server;
    }

    /** Keeps a client through this revision. It has not joined the network until {@link CallTarget#join} has run. */
    CallTarget client(Service service, String node) {
        CallTarget client = clients.computeIfAbsent(service, unused -> new LazyClient(service).target);
        client.reported = reports.keys().contains(withoutHashes(service));
        wanted.add(client, node);
        return client;
    }

    private <H> @Nullable H open(Service service, Function<Service, H> opener) {
        return link.tryOpen(link.name() + " " + service.name(), () -> opener.apply(calls.types.withHashes(service)));
    }

    /** Ends a revision: closes what it did not keep, and names the nodes of the rest. */
    void settle() {
        findings.clearUnrenewed();
        settle(servers);
        settle(clients);
        wanted.keys().clear();
    }

    private void settle(Map<Service, ? extends CallEnd> opened) {
        for (CallEnd end : List.copyOf(opened.values())) {
            Set<String> nodes = new HashSet<>(wanted.get(end));
            if (nodes.isEmpty()) {
                opened.remove(end.service);
                end.dispose();
            } else if (end.held != null) {
                nodes.remove("");
                topics.nameNodes(end.held, nodes);
            }
        }
    }
}
