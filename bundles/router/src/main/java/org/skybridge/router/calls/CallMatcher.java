package org.skybridge.router.calls;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/**
 * One revision of the routes of calls: it finds the servers of each client, and opens the ends that they need on
 * networks. A rule carries requests from its {@code from} to its {@code to}, and their replies back.
 */
final class CallMatcher {
    /** What a device said of one of its ends. */
    record Declared(RoutedDevice device, Service service, String node, EndpointFindings findings) {
        /** Its node on a network where the service has another name. */
        String nodeAt(String name) {
            return device.nodeAt(node, service.name(), name);
        }
    }

    record Join(Rule rule, Transform.Conversion conversion) {}

    private record Place(String link, String name) {}

    /** The outcome: each client's servers, in order. */
    final Map<CallOrigin, Map<CallTarget, Join>> joined = new LinkedHashMap<>();

    private final CallResolver calls;
    private final RoutingTable table;
    private final MultiMap<Place, CallTarget> servers = new MultiMap<>();

    CallMatcher(CallResolver calls) {
        this.calls = calls;
        table = calls.table;
    }

    /** Offers a device's server to the networks, and to the clients that are added later. */
    void addServer(CallTarget server, Declared declared) {
        servers.add(new Place(server.link.name(), server.service.name()), server);
        for (RuleTable.Match match : matches(server, declared)) {
            NetworkCalls from = networkFor(match.rule().from(), match, server.link);
            if (from != null) {
                Transform.End clients = CallEnd.endOf(from.link, null, on(from.link, server.service, match), "");
                for (Transform.Conversion conversion : conversions(clients, server.end(), server, declared)) {
                    serve(from, conversion, server, match.rule(), declared.nodeAt(match.name()));
                }
            }
        }
    }

    void addClient(CallOrigin client, Declared declared) {
        RoutedDevice device = declared.device();
        Rule own = device.hearsItself ? table.withinDevice(client.link, client.service.name()) : null;
        if (own != null) {
            Predicate<CallTarget> isOwn = server -> server.device == device && server.service.equals(client.service);
            joinDevices(client, declared, new RuleTable.Match(own, client.service.name()), isOwn);
        }
        for (RuleTable.Match match : matches(client, declared)) {
            joinDevices(client, declared, match, server -> mayCall(device, client.service, server, match.rule()));
            NetworkCalls network = networkFor(match.rule().to(), match, client.link);
            if (network != null) {
                Transform.End served = network.endOf(on(network.link, client.service, match));
                for (Transform.Conversion conversion : conversions(client.end(), served, client, declared)) {
                    Service service = calls.types.serviceOf(conversion.to());
                    CallTarget server = network.client(service, declared.nodeAt(match.name()));
                    // It is then ready for the device's first call.
                    server.join.run();
                    join(client, server, match.rule(), conversion);
                }
            }
        }
    }

    private static boolean mayCall(RoutedDevice caller, Service called, CallTarget server, Rule rule) {
        return (caller.hearsItself || server.device != caller)
                && !server.isRefused()
                && server.service.type().equals(called.type())
                && (server.service.domain() == called.domain() || rule.kind() != Rule.Kind.DEFAULT);
    }

    private void joinDevices(CallOrigin client, Declared declared, RuleTable.Match match, Predicate<CallTarget> fits) {
        for (CallTarget server : servers.get(new Place(match.rule().to(), match.name()))) {
            if (fits.test(server)) {
                conversions(client.end(), server.end(), client, declared)
                        .forEach(conversion -> join(client, server, match.rule(), conversion));
            }
        }
    }

    /** Offers the servers that a network has reported to the other networks. */
    void addNetwork(NetworkCalls to) {
        for (Service served : List.copyOf(to.reports.keys())) {
            String subject = to.link.name() + " " + served.name();
            Transform.Findings about = (code, problem, advice) -> to.findings.raise(code, subject, problem, advice);
            for (RuleTable.Match match : typed(table.rules().into(to.link.name(), served.name()), served)) {
                Rule rule = match.rule();
                NetworkCalls from = networkFor(rule.from(), match, to.link);
                if (from == null) {
                    continue;
                }
                Service service = on(from.link, served, match);
                if ((rule.kind() != Rule.Kind.DEFAULT || service.domain() == served.domain())
                        && isNeeded(from, service, to, served)) {
                    Transform.End clients = CallEnd.endOf(from.link, null, service, "");
                    for (Transform.Conversion conversion : conversions(clients, to.endOf(served), about)) {
                        serve(from, conversion, to.client(calls.types.serviceOf(conversion.to()), ""), rule, "");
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
        return from.reports.get(service).stream()
                        .map(NetworkCalls.Report::mark)
                        .allMatch(mark -> mark.gateway() > gateway && calls.gateways.isOn(to.link, mark.sourceLink()))
                && !to.reports.get(served).stream()
                        .map(NetworkCalls.Report::mark)
                        .allMatch(mark -> calls.gateways.isOn(from.link, mark.sourceLink()));
    }

    /** Serves a network's clients, with one server there for each layout that they may have. */
    private void serve(NetworkCalls from, Transform.Conversion conversion, CallTarget server, Rule rule, String node) {
        if (from.link.canServe(conversion.from())) {
            Mark mark = OtherGateways.writerMark(server.link, from.link);
            join(from.server(calls.types.serviceOf(conversion.from()), mark, node), server, rule, conversion);
        }
    }

    private void join(@Nullable CallOrigin client, CallTarget server, Rule rule, Transform.Conversion conversion) {
        if (client != null) {
            joined.computeIfAbsent(client, unused -> new LinkedHashMap<>())
                    .putIfAbsent(server, new Join(rule, conversion));
        }
    }

    private List<Transform.Conversion> conversions(Transform.End from, Transform.End to, CallEnd end, Declared by) {
        return conversions(from, to, by.findings().about(end.service.name()));
    }

    private List<Transform.Conversion> conversions(Transform.End from, Transform.End to, Transform.Findings findings) {
        return calls.crossings.resolve(new Transform.Crossing(from, to, true, true), findings);
    }

    /** The network at a rule's far end. Networks know only ROS services; any other passes between devices alone. */
    private @Nullable NetworkCalls networkFor(String far, RuleTable.Match match, RoutedLink near) {
        return match.name().startsWith("/") && !far.equals(near.name()) ? calls.networks.get(far) : null;
    }

    /** The rules for a device's end; none while the device is refused. */
    private List<RuleTable.Match> matches(CallEnd end, Declared declared) {
        RuleTable.Verdict verdict =
                declared.findings().rulesFor(end.service.name(), end.service.domain(), end instanceof CallOrigin);
        return end.isRefused() ? List.of() : typed(verdict, end.service);
    }

    private static List<RuleTable.Match> typed(RuleTable.Verdict verdict, Service service) {
        return verdict.matches().stream()
                .filter(match ->
                        match.rule().type().isEmpty() || match.rule().type().equals(service.type()))
                .toList();
    }

    private static Service on(RoutedLink network, Service service, RuleTable.Match match) {
        return new Service(network.domainFor(service.domain()), match.name(), service.type());
    }
}
