package org.skybridge.router.calls;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.RouterState;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.NearMisses;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.rules.Transforms;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/**
 * Keeps the routes of calls in step with the rules and with what the links declare. Services are few and change seldom,
 * so after a change a {@link CallMatcher} works out all their routes again, once, at the end of the turn.
 */
public final class CallResolver {
    public final List<CallObserver> observers = new ArrayList<>(0);

    /** From a random start, since a device's session, and a call that it holds, may outlive the gateway. */
    public long lastId;

    final Loop loop;
    final RoutingTable table;
    final KnownTypes types;
    final Transforms.Crossings crossings;
    final OtherGateways gateways;
    final Map<String, NetworkCalls> networks = new LinkedHashMap<>();

    /** Of the requests that wait, for all servers together. */
    long queuedBytes;

    private final Task task;
    private final Map<CallEnd, CallMatcher.Declared> ends = new LinkedHashMap<>();
    private Set<CallOrigin> routedClients = Set.of();
    private boolean stale;

    public CallResolver(
            Loop loop, RoutingTable table, KnownTypes types, Transforms transforms, OtherGateways gateways) {
        this.loop = loop;
        this.table = table;
        this.types = types;
        this.gateways = gateways;
        crossings = transforms.crossings();
        task = loop.task("resolve calls", this::settle);
    }

    /** {@code claim} is closed with the server. */
    public Replies openServer(
            RoutedDevice device, Service service, String node, int atOnce, Server server, long sinceNs, Handle claim) {
        CallTarget target = new CallTarget(this, device.link, device, device.withNamespace(service), atOnce, server);
        target.sinceNs = sinceNs;
        target.held = claim;
        return declare(target, device, service, node);
    }

    public CallOrigin openClient(RoutedDevice device, Service service, String node) {
        return declare(new CallOrigin(this, device.link, device, device.withNamespace(service)), device, service, node);
    }

    private <E extends CallEnd> E declare(E end, RoutedDevice device, Service service, String node) {
        ends.put(end, new CallMatcher.Declared(device, service, node, new EndpointFindings(device)));
        reviseSoon();
        return end;
    }

    void remove(CallEnd end) {
        CallMatcher.Declared declared = ends.remove(end);
        if (declared != null) {
            declared.findings().clearOthers();
            end.dispose();
            reviseSoon();
        }
    }

    public void closeEndsOf(RoutedDevice device) {
        ends.keySet().stream().filter(end -> end.device == device).toList().forEach(this::remove);
    }

    public void attach(RoutedLink link, Network network) {
        CallNetwork services = network.calls();
        if (services != null) {
            networks.put(link.name(), new NetworkCalls(this, link, network, services));
            reviseSoon();
        }
    }

    public void detach(RoutedLink link) {
        NetworkCalls network = networks.remove(link.name());
        if (network != null) {
            network.settle();
            reviseSoon();
        }
    }

    public Handle report(RoutedLink link, Service service, Mark mark) {
        NetworkCalls network = networks.get(link.name());
        return network == null ? () -> {} : network.report(service, mark);
    }

    public void reviseSoon() {
        stale = true;
        task.soon();
    }

    public void settle() {
        if (!stale) {
            return;
        }
        stale = false;
        table.onChange.run();
        crossings.forget();
        CallMatcher matcher = new CallMatcher(this);
        ends.forEach((end, declared) -> {
            end.service = declared.device().withNamespace(declared.service());
            if (end instanceof CallTarget server) {
                matcher.addServer(server, declared);
            }
        });
        ends.forEach((end, declared) -> {
            if (end instanceof CallOrigin client) {
                matcher.addClient(client, declared);
            }
            declared.findings().clearOthers();
        });
        if (networks.size() > 1) {
            networks.values().forEach(matcher::addNetwork);
        }
        Set<CallOrigin> before = routedClients;
        routedClients = matcher.joined.keySet();
        before.forEach(client -> client.follow(matcher.joined.getOrDefault(client, Map.of())));
        matcher.joined.forEach(CallOrigin::follow);
        List.copyOf(networks.values()).forEach(NetworkCalls::settle);
    }

    /** What the devices serve and call. */
    public Stream<NearMisses.Name> names() {
        return ends.keySet().stream()
                .map(end -> new NearMisses.Name(end.link, end.service.name(), end instanceof CallOrigin));
    }

    public List<ServiceInfo> services() {
        List<ServiceInfo> all = new ArrayList<>();
        ends.keySet().stream()
                .filter(CallTarget.class::isInstance)
                .forEach(server -> all.add(new ServiceInfo(server.owner(), server.service)));
        networks.forEach(
                (link, network) -> network.reports.keys().forEach(service -> all.add(new ServiceInfo(link, service))));
        return all;
    }

    public Stream<RouteInfo> routes() {
        return allRoutes().stream().map(CallRoute::info);
    }

    private List<CallRoute> allRoutes() {
        return routedClients.stream().flatMap(client -> client.routes.stream()).toList();
    }

    /** Leaves the calls that are under way to the next router. The routes close with none. */
    public void handOver(RouterState state) {
        for (CallRoute route : allRoutes()) {
            state.calls()
                    .computeIfAbsent(route.key(), unused -> new ArrayList<>())
                    .addAll(route.server.handOver(route));
        }
    }

    /** Takes out of the state the calls whose routes are there again. */
    public void adoptCalls(RouterState state) {
        settle();
        for (CallRoute route : allRoutes()) {
            List<RouterState.Call> calls = state.calls().remove(route.key());
            if (calls != null && !calls.isEmpty()) {
                route.server.adopt(route, calls);
            }
        }
    }

    public void close() {
        task.close();
    }
}
