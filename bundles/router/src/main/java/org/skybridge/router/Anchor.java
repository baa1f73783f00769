package org.skybridge.router;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.topic.Topic;

/** A writer, reader or offer. Each route exists because of one anchor, which works out its routes from the rules. */
abstract class Anchor implements Handle {
    /** What tells one route of an anchor from another. A null {@code outlet} stands for the anchor itself. */
    record Leg(Source source, NetworkSide.@Nullable OutletKey outlet) {}

    final Resolver resolver;
    private final Map<Leg, Route> routes = new LinkedHashMap<>(2);
    private boolean closed;

    Anchor(Resolver resolver) {
        this.resolver = resolver;
    }

    /** The routes that it should have now, with the rule for each. */
    abstract Map<Leg, Rule> legs();

    /** Takes itself out of every index. Its routes are closed by then. */
    abstract void withdraw();

    /** The ROS node that it belongs to, on a network where its topic has this name; or empty. */
    String nodeAt(String shown) {
        return "";
    }

    /** Null if the network refuses. */
    @Nullable
    Target target(Leg leg) {
        NetworkSide.OutletKey key = Objects.requireNonNull(leg.outlet());
        return key.network().acquire(key, leg.source());
    }

    /** Closes the routes that are no longer wanted, opens the new ones, and leaves the rest where they are. */
    final void revise(Nodes nodes) {
        if (closed) {
            return;
        }
        Map<Leg, Rule> wanted = legs();
        for (Leg leg : List.copyOf(routes.keySet())) {
            if (!wanted.containsKey(leg)) {
                closeRoute(leg);
            }
        }
        wanted.forEach((leg, rule) -> {
            Route route = routes.get(leg);
            if (route != null) {
                route.follow(rule);
                return;
            }
            Target target = hasRoom(nodes, leg.source()) ? target(leg) : null;
            if (target != null) {
                routes.put(leg, new Route(nodes, leg.source(), target, rule));
            }
            resolver.touch(leg.source());
        });
        routes.values().forEach(route -> {
            if (route.target instanceof NetworkTarget outlet) {
                outlet.nameNode(nodeAt(outlet.topic().name()));
            }
        });
    }

    private static boolean hasRoom(Nodes nodes, Source source) {
        boolean room = nodes.routes < Nodes.MAX_ROUTES;
        if (!room) {
            source.side.reportLimit(
                    source.label(), new RefusedException("the gateway has " + Nodes.MAX_ROUTES + " live routes"));
        }
        return room;
    }

    final void closeRoutes(Predicate<Source> from) {
        for (Leg leg : List.copyOf(routes.keySet())) {
            if (from.test(leg.source())) {
                closeRoute(leg);
            }
        }
    }

    private void closeRoute(Leg leg) {
        Objects.requireNonNull(routes.remove(leg)).close();
        resolver.touch(leg.source());
    }

    /** Adds the route that a rule gives from a source to a network, unless an earlier rule leads to that name there. */
    final void addOutletLeg(Map<Leg, Rule> legs, Source source, NetworkSide network, RuleTable.Match match) {
        for (Leg leg : legs.keySet()) {
            NetworkSide.OutletKey earlier = leg.outlet();
            if (earlier != null
                    && earlier.network() == network
                    && earlier.topic().name().equals(match.name())) {
                return;
            }
        }
        Topic to = resolver.onNetwork(network.side, source.topic, match);
        legs.put(
                new Leg(source, new NetworkSide.OutletKey(network, to, Relays.writerMark(source.side, network.side))),
                match.rule());
    }

    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            closeRoutes(source -> true);
            withdraw();
            resolver.remove(this);
        }
    }
}
