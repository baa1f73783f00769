package org.skybridge.router;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.topic.Sample;

/**
 * Keeps the routes of calls in step with the rules and with what the links declare. A rule carries requests from its
 * {@code from} to its {@code to}, and their replies back. Services are few and change seldom, so a change has all their
 * routes worked out again, once, at the end of the turn.
 */
final class Calls {
    private static final long MAX_QUEUED_BYTES = 2L * Sample.MAX_BYTES;
    /** Small requests, which commands are, have this much more, so that large ones cannot keep them out. */
    private static final long HEADROOM_BYTES = 4 << 20;

    private static final int SMALL_BYTES = 4096;

    /** What a device said of one of its ends. */
    private record Declared(RoutedDevice device, Service service, String node, Remarks remarks) {
        Declared(RoutedDevice device, Service service, String node) {
            this(device, service, node, new Remarks(device));
        }

        /** Its node on a network where the service has another name. */
        String nodeAt(String name) {
            return device.nodeAt(node, service.name(), name);
        }
    }

    private record Place(Side side, String name) {}

    final Loop loop;

    /** Of the requests that wait, for all servers together. */
    long queuedBytes;

    private final Resolver resolver;
    private final Task task;
    private final Map<CallTarget, Declared> servers = new LinkedHashMap<>();
    private final Map<CallOrigin, Declared> clients = new LinkedHashMap<>();
    private final Map<String, NetworkCalls> networks = new LinkedHashMap<>();
    private Map<CallOrigin, Map<CallTarget, Rule>> joined = new LinkedHashMap<>();

    /** From a random start, since a device's session, and a call that it holds, may outlive the gateway. */
    private long lastId;

    private boolean stale;

    Calls(Loop loop, Resolver resolver, long lastId) {
        this.lastId = lastId;
        this.loop = loop;
        this.resolver = resolver;
        task = loop.task("resolve calls", this::settle);
    }

    Replies openServer(RoutedDevice device, Service service, String node, int atOnce, Server server, Handle claim) {
        CallTarget target = new CallTarget(this, device.side, device, device.publish(service), atOnce, server);
        target.claim = claim;
        servers.put(target, new Declared(device, service, node));
        return opened(target, device);
    }

    Requests openClient(RoutedDevice device, Service service, String node) {
        CallOrigin origin = new CallOrigin(this, device.side, device, device.publish(service));
        clients.put(origin, new Declared(device, service, node));
        return opened(origin, device);
    }

    private <E extends CallEnd> E opened(E end, RoutedDevice device) {
        reviseSoon();
        if (device.isClosed()) {
            remove(end);
        }
        return end;
    }

    void remove(CallEnd end) {
        Declared declared = end instanceof CallTarget ? servers.remove(end) : clients.remove(end);
        if (declared != null) {
            declared.remarks().settle();
            if (end instanceof CallTarget target) {
                target.dispose();
            } else {
                end.shut();
            }
            reviseSoon();
        }
    }

    /** A device has closed. */
    void leave(RoutedDevice device) {
        Stream.<CallEnd>concat(servers.keySet().stream(), clients.keySet().stream())
                .filter(end -> device.equals(end.device))
                .toList()
                .forEach(this::remove);
    }

    void attach(Side side, Network network) {
        CallNetwork services = network.calls();
        if (services != null) {
            networks.put(side.name(), new NetworkCalls(this, side, network, services, resolver.hashes));
            reviseSoon();
        }
    }

    void detach(Side side) {
        NetworkCalls network = networks.remove(side.name());
        if (network != null) {
            network.settle();
            reviseSoon();
        }
    }

    Handle report(Side side, Service service, Mark mark) {
        NetworkCalls network = networks.get(side.name());
        return network == null || side.isClosed() ? () -> {} : network.report(service, mark);
    }

    void reviseSoon() {
        stale = true;
        task.soon();
    }

    void settle() {
        if (!stale) {
            return;
        }
        stale = false;
        Map<CallOrigin, Map<CallTarget, Rule>> before = joined;
        joined = new LinkedHashMap<>();
        Index<Place, CallTarget> byName = new Index<>();
        servers.forEach((server, declared) -> {
            rename(server, declared);
            byName.add(new Place(server.side, server.service.name()), server);
            joinToNetworks(server, declared);
        });
        clients.forEach((client, declared) -> joinClient(client, declared, byName));
        networks.values().forEach(this::joinNetworks);
        before.keySet().forEach(client -> follow(client, joined.getOrDefault(client, Map.of())));
        joined.forEach(Calls::follow);
        List.copyOf(networks.values()).forEach(NetworkCalls::settle);
    }

    private static void rename(CallEnd end, Declared declared) {
        end.service = declared.device().publish(declared.service());
    }

    private void join(@Nullable CallOrigin client, CallTarget server, Rule rule) {
        if (client != null) {
            joined.computeIfAbsent(client, unused -> new LinkedHashMap<>()).putIfAbsent(server, rule);
        }
    }

    private void joinToNetworks(CallTarget server, Declared declared) {
        for (RuleTable.Match match : matches(server, declared, false)) {
            NetworkCalls from = networkFor(match.rule().from(), match);
            if (from != null && !from.side.equals(server.side)) {
                Mark mark = Relays.writerMark(server.side, from.side);
                Service service = on(from.side, server.service, match);
                join(from.server(service, mark, declared.nodeAt(match.name())), server, match.rule());
            }
        }
    }

    private void joinClient(CallOrigin client, Declared declared, Index<Place, CallTarget> byName) {
        rename(client, declared);
        for (RuleTable.Match match : matches(client, declared, true)) {
            Rule rule = match.rule();
            Side to = resolver.side(rule.to());
            for (CallTarget server : to == null ? Set.<CallTarget>of() : byName.get(new Place(to, match.name()))) {
                boolean sameDomain = server.service.domain() == client.service.domain();
                if (!declared.device().equals(server.device)
                        && !server.isRefused()
                        && server.service.type().equals(client.service.type())
                        && (sameDomain || rule.kind() != Rule.Kind.DEFAULT)) {
                    join(client, server, rule);
                }
            }
            NetworkCalls network = networkFor(rule.to(), match);
            if (network != null && !network.side.equals(client.side)) {
                Service service = on(network.side, client.service, match);
                join(client, network.client(service, true, declared.nodeAt(match.name())), rule);
            }
        }
    }

    /** Networks know only ROS services; one with another name passes between devices alone. */
    private @Nullable NetworkCalls networkFor(String link, RuleTable.Match match) {
        return match.name().startsWith("/") ? networks.get(link) : null;
    }

    /** The rules for a device's end; none while the device is refused. */
    private List<RuleTable.Match> matches(CallEnd end, Declared declared, boolean calls) {
        String name = end.service.name();
        int domain = end.service.domain();
        RuleTable.Verdict verdict =
                calls ? resolver.outOf(end.side, name, domain) : resolver.into(end.side, name, domain);
        declared.remarks().noRoute(name, verdict, calls ? "from" : "to");
        declared.remarks().settle();
        return end.isRefused() ? List.of() : typed(verdict, end.service);
    }

    private static List<RuleTable.Match> typed(RuleTable.Verdict verdict, Service service) {
        return verdict.matches().stream()
                .filter(match ->
                        match.rule().type().isEmpty() || match.rule().type().equals(service.type()))
                .toList();
    }

    private void joinNetworks(NetworkCalls to) {
        for (Service served : networks.size() > 1 ? to.reported() : List.<Service>of()) {
            for (RuleTable.Match match : typed(resolver.rules().into(to.side.name(), served.name()), served)) {
                Rule rule = match.rule();
                NetworkCalls from = networkFor(rule.from(), match);
                if (from == null || from.equals(to)) {
                    continue;
                }
                Service service = on(from.side, served, match);
                if ((rule.kind() != Rule.Kind.DEFAULT || service.domain() == served.domain())
                        && isNeeded(from, service, to, served)) {
                    CallOrigin origin = from.server(service, Relays.writerMark(to.side, from.side), "");
                    join(origin, to.client(served, false, ""), rule);
                }
            }
        }
    }

    /**
     * A second server would have each call delivered twice, so none is added where there is one; of two gateways that
     * add one at once, the one with the lower number stays. Nor is a server shown on the network that it stands for.
     */
    private boolean isNeeded(NetworkCalls from, Service service, NetworkCalls to, Service served) {
        Relays relays = from.side.relays;
        int gateway = from.side.mark().gateway();
        return from.reportsOf(service).stream()
                        .map(NetworkCalls.Report::mark)
                        .allMatch(mark -> mark.gateway() > gateway && relays.isOn(to.side, mark.sourceLink()))
                && !to.reportsOf(served).stream()
                        .allMatch(report -> relays.isOn(from.side, report.mark().sourceLink()));
    }

    private static Service on(Side network, Service service, RuleTable.Match match) {
        return new Service(network.domainFor(service.domain()), match.name(), service.type());
    }

    /** Gives a client these routes, in this order. Those that stay keep their calls. */
    private static void follow(CallOrigin client, Map<CallTarget, Rule> wanted) {
        Map<CallTarget, CallRoute> kept = new HashMap<>();
        for (CallRoute route : List.copyOf(client.routes)) {
            if (wanted.containsKey(route.server)) {
                kept.put(route.server, route);
            } else {
                route.close();
            }
        }
        client.routes.clear();
        wanted.forEach((server, rule) -> {
            if (!client.closed && !server.closed) {
                CallRoute route = kept.computeIfAbsent(server, unused -> new CallRoute(client, server, rule));
                route.rule = rule;
                client.routes.add(route);
            }
        });
        client.probeServers();
    }

    long nextId() {
        return ++lastId;
    }

    boolean hasRoom(int bytes) {
        return queuedBytes + bytes <= MAX_QUEUED_BYTES + (bytes <= SMALL_BYTES ? HEADROOM_BYTES : 0);
    }

    Stream<RouteInfo> routes() {
        return joined.keySet().stream()
                .flatMap(client -> client.routes.stream())
                .map(CallRoute::info);
    }

    void close() {
        task.close();
    }
}
