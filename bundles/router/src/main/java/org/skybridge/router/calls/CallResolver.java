package org.skybridge.router.calls;

import java.util.ArrayList;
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
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.RouterState;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.NearMisses;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.rules.Transforms;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/**
 * Keeps the routes of calls in step with the rules and with what the links declare. A rule carries requests from its
 * {@code from} to its {@code to}, and their replies back. Services are few and change seldom, so a change has all their
 * routes worked out again, once, at the end of the turn.
 */
public final class CallResolver {
    private static final long MAX_QUEUED_BYTES = 2L * Sample.MAX_BYTES;
    /** Small requests, which commands are, have this much more, so that large ones cannot keep them out. */
    private static final long HEADROOM_BYTES = 4 << 20;

    private static final int SMALL_BYTES = 4096;

    /** What a device said of one of its ends. */
    private record Declared(RoutedDevice device, Service service, String node, EndpointFindings findings) {
        Declared(RoutedDevice device, Service service, String node) {
            this(device, service, node, new EndpointFindings(device));
        }

        /** Its node on a network where the service has another name. */
        String nodeAt(String name) {
            return device.nodeAt(node, service.name(), name);
        }
    }

    private record Place(RoutedLink link, String name) {}

    private record Join(Rule rule, Transform.Conversion conversion) {}

    public final List<CallObserver> observers = new ArrayList<>(0);

    final Loop loop;

    /** Of the requests that wait, for all servers together. */
    long queuedBytes;

    private final RoutingTable table;

    private final KnownTypes types;
    private final Transforms.Crossings crossings;
    private final OtherGateways gateways;
    private final Task task;
    private final Map<CallTarget, Declared> servers = new LinkedHashMap<>();
    private final Map<CallOrigin, Declared> clients = new LinkedHashMap<>();
    private final Map<String, NetworkCalls> networks = new LinkedHashMap<>();
    private Map<CallOrigin, Map<CallTarget, Join>> joined = new LinkedHashMap<>();

    /** From a random start, since a device's session, and a call that it holds, may outlive the gateway. */
    private long lastId;

    private boolean stale;

    public CallResolver(
            Loop loop,
            RoutingTable table,
            KnownTypes types,
            Transforms transforms,
            OtherGateways gateways,
            long lastId) {
        crossings = transforms.crossings();
        this.lastId = lastId;
        this.loop = loop;
        this.table = table;
        this.types = types;
        this.gateways = gateways;
        task = loop.task("resolve calls", this::settle);
    }

    /** {@code claim} is closed with the server. */
    public Replies openServer(
            RoutedDevice device, Service service, String node, int atOnce, Server server, long sinceNs, Handle claim) {
        CallTarget target = new CallTarget(this, device.link, device, device.withNamespace(service), atOnce, server);
        target.sinceNs = sinceNs;
        target.claim = claim;
        servers.put(target, new Declared(device, service, node));
        reviseSoon();
        return target;
    }

    public Requests openClient(RoutedDevice device, Service service, String node) {
        return openOrigin(device, service, node);
    }

    CallOrigin openOrigin(RoutedDevice device, Service service, String node) {
        CallOrigin origin = new CallOrigin(this, device.link, device, device.withNamespace(service));
        clients.put(origin, new Declared(device, service, node));
        reviseSoon();
        return origin;
    }

    void remove(CallEnd end) {
        Declared declared = end instanceof CallTarget ? servers.remove(end) : clients.remove(end);
        if (declared != null) {
            declared.findings().clearOthers();
            if (end instanceof CallTarget target) {
                target.dispose();
            } else {
                end.closeRoutes();
            }
            reviseSoon();
        }
    }

    public void closeEndsOf(RoutedDevice device) {
        Stream.<CallEnd>concat(servers.keySet().stream(), clients.keySet().stream())
                .filter(end -> device.equals(end.device))
                .toList()
                .forEach(this::remove);
    }

    public void attach(RoutedLink link, Network network) {
        CallNetwork services = network.calls();
        if (services != null) {
            networks.put(link.name(), new NetworkCalls(this, link, network, services, types));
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
        Map<CallOrigin, Map<CallTarget, Join>> before = joined;
        joined = new LinkedHashMap<>();
        crossings.forget();
        MultiMap<Place, CallTarget> byName = new MultiMap<>();
        servers.forEach((server, declared) -> {
            rename(server, declared);
            byName.add(new Place(server.link, server.service.name()), server);
            joinToNetworks(server, declared);
        });
        clients.forEach((client, declared) -> joinClient(client, declared, byName));
        networks.values().forEach(this::joinNetworks);
        Stream.concat(servers.values().stream(), clients.values().stream())
                .forEach(declared -> declared.findings().clearOthers());
        before.keySet().forEach(client -> follow(client, joined.getOrDefault(client, Map.of())));
        joined.forEach(this::follow);
        List.copyOf(networks.values()).forEach(NetworkCalls::settle);
    }

    private static void rename(CallEnd end, Declared declared) {
        end.service = declared.device().withNamespace(declared.service());
    }

    private void join(@Nullable CallOrigin client, CallTarget server, Rule rule, Transform.Conversion conversion) {
        if (client != null) {
            joined.computeIfAbsent(client, unused -> new LinkedHashMap<>())
                    .putIfAbsent(server, new Join(rule, conversion));
        }
    }

    private void joinDevices(CallOrigin client, Declared declared, CallTarget server, Rule rule) {
        conversions(client.end(), server.end(), declared.findings().about(client.service.name()))
                .forEach(conversion -> join(client, server, rule, conversion));
    }

    /** Serves a network's clients, with one server there for each layout that they may have. */
    private void serve(NetworkCalls from, Transform.Conversion conversion, CallTarget server, Rule rule, String node) {
        if (from.link.canServe(conversion.from())) {
            Mark mark = OtherGateways.writerMark(server.link, from.link);
            join(from.server(types.serviceOf(conversion.from()), mark, node), server, rule, conversion);
        }
    }

    private List<Transform.Conversion> conversions(Transform.End from, Transform.End to, Transform.Findings findings) {
        return crossings.resolve(new Transform.Crossing(from, to, true, true), findings);
    }

    private void joinToNetworks(CallTarget server, Declared declared) {
        for (RuleTable.Match match : matches(server, declared, false)) {
            NetworkCalls from = networkFor(match.rule().from(), match);
            if (from != null && !from.link.equals(server.link)) {
                Transform.End clients = CallEnd.endOf(from.link, null, on(from.link, server.service, match));
                conversions(clients, server.end(), declared.findings().about(server.service.name()))
                        .forEach(conversion ->
                                serve(from, conversion, server, match.rule(), declared.nodeAt(match.name())));
            }
        }
    }

    private void joinClient(CallOrigin client, Declared declared, MultiMap<Place, CallTarget> byName) {
        rename(client, declared);
        RoutedDevice device = declared.device();
        Rule own = device.hearsItself ? table.withinDevice(client.link, client.service.name()) : null;
        for (CallTarget server : byName.get(new Place(client.link, client.service.name()))) {
            if (own != null && device.equals(server.device) && server.service.equals(client.service)) {
                joinDevices(client, declared, server, own);
            }
        }
        for (RuleTable.Match match : matches(client, declared, true)) {
            Rule rule = match.rule();
            RoutedLink to = table.link(rule.to());
            for (CallTarget server : to == null ? Set.<CallTarget>of() : byName.get(new Place(to, match.name()))) {
                boolean sameDomain = server.service.domain() == client.service.domain();
                if ((device.hearsItself || !device.equals(server.device))
                        && !server.isRefused()
                        && server.service.type().equals(client.service.type())
                        && (sameDomain || rule.kind() != Rule.Kind.DEFAULT)) {
                    joinDevices(client, declared, server, rule);
                }
            }
            NetworkCalls network = networkFor(rule.to(), match);
            if (network != null && !network.link.equals(client.link)) {
                Transform.End served = network.endOf(on(network.link, client.service, match));
                for (Transform.Conversion conversion :
                        conversions(client.end(), served, declared.findings().about(client.service.name()))) {
                    Service service = types.serviceOf(conversion.to());
                    join(client, network.client(service, true, declared.nodeAt(match.name())), rule, conversion);
                }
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
        RuleTable.Verdict verdict = calls ? table.outOf(end.link, name, domain) : table.into(end.link, name, domain);
        declared.findings().noRoute(name, verdict, calls ? "from" : "to");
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
            for (RuleTable.Match match : typed(table.rules().into(to.link.name(), served.name()), served)) {
                Rule rule = match.rule();
                NetworkCalls from = networkFor(rule.from(), match);
                if (from == null || from.equals(to)) {
                    continue;
                }
                Service service = on(from.link, served, match);
                if ((rule.kind() != Rule.Kind.DEFAULT || service.domain() == served.domain())
                        && isNeeded(from, service, to, served)) {
                    Transform.Findings about = (code, problem, advice) ->
                            to.findings.raise(code, to.link.name() + " " + served.name(), problem, advice);
                    for (Transform.Conversion conversion :
                            conversions(CallEnd.endOf(from.link, null, service), to.endOf(served), about)) {
                        serve(from, conversion, to.client(types.serviceOf(conversion.to()), false, ""), rule, "");
                    }
                }
            }
        }
    }

    /**
     * A second server would have each call delivered twice, so none is added where there is one; of two gateways that
     * add one at once, the one with the lower number stays. Nor is a server shown on the network that it stands for.
     */
    private boolean isNeeded(NetworkCalls from, Service service, NetworkCalls to, Service served) {

        int gateway = from.link.mark.gateway();
        return from.reportsOf(service).stream()
                        .map(NetworkCalls.Report::mark)
                        .allMatch(mark -> mark.gateway() > gateway && gateways.isOn(to.link, mark.sourceLink()))
                && !to.reportsOf(served).stream()
                        .allMatch(
                                report -> gateways.isOn(from.link, report.mark().sourceLink()));
    }

    private static Service on(RoutedLink network, Service service, RuleTable.Match match) {
        return new Service(network.domainFor(service.domain()), match.name(), service.type());
    }

    /** Gives a client these routes, in this order. Those that stay keep their calls. */
    private void follow(CallOrigin client, Map<CallTarget, Join> wanted) {
        Map<CallTarget, CallRoute> kept = new HashMap<>();
        for (CallRoute route : List.copyOf(client.routes)) {
            if (wanted.containsKey(route.server)) {
                kept.put(route.server, route);
            } else {
                route.close();
            }
        }
        client.routes.clear();
        wanted.forEach((server, join) -> {
            if (!client.closed && !server.closed) {
                CallRoute route = kept.computeIfAbsent(
                        server, unused -> new CallRoute(client, server, join.rule(), table.commands()));
                route.rule = join.rule();
                route.convert(join.conversion());
                client.routes.add(route);
            }
        });
        client.probeServers();
    }

    /** What the devices serve and call. */
    public Stream<NearMisses.Name> names() {
        return Stream.<CallEnd>concat(servers.keySet().stream(), clients.keySet().stream())
                .map(end -> new NearMisses.Name(end.link, end.service.name(), end instanceof CallOrigin));
    }

    boolean leadsToDevice(CallTarget server) {
        return server.device != null || server.link.isCommand(server.service.name(), table.commands());
    }

    long nextId() {
        return ++lastId;
    }

    boolean hasRoom(int bytes) {
        return queuedBytes + bytes <= MAX_QUEUED_BYTES + (bytes <= SMALL_BYTES ? HEADROOM_BYTES : 0);
    }

    public List<ServiceInfo> services() {
        List<ServiceInfo> all = new ArrayList<>();
        servers.keySet().forEach(server -> all.add(new ServiceInfo(server.owner(), server.service)));
        networks.forEach(
                (link, network) -> network.reported().forEach(service -> all.add(new ServiceInfo(link, service))));
        return all;
    }

    public Stream<RouteInfo> routes() {
        return allRoutes().map(CallRoute::info);
    }

    private Stream<CallRoute> allRoutes() {
        return joined.keySet().stream().flatMap(client -> client.routes.stream());
    }

    public long lastId() {
        return lastId;
    }

    /** Leaves the calls that are under way to the next router. The routes close with none. */
    public void handOver(RouterState state) {
        allRoutes()
                .forEach(route -> state.calls()
                        .computeIfAbsent(route.key(), unused -> new ArrayList<>())
                        .addAll(route.server.handOver(route)));
    }

    public void adoptLastId(long id) {
        lastId = id;
    }

    /** Takes out of the state the calls whose routes are there again. */
    public void adoptCalls(RouterState state) {
        settle();
        for (CallRoute route : allRoutes().toList()) {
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
