package org.skybridge.router.topics;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.types.Versions;
import org.skybridge.router.forwarding.RouteTarget;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.rules.Transforms;

/** A writer, a reader or a network's offer. Each route has one owner, which works out its routes from the rules. */
abstract class RouteOwner implements Handle {
    /** What tells one route of an owner from another. A null {@code outlet} stands for the owner itself. */
    record RouteKey(TopicSource source, NetworkTopics.@Nullable OutletKey outlet) {}

    /** What may change while a route stays open. */
    record RouteSpec(Rule rule, Transform.Conversion conversion) {}

    final TopicResolver resolver;
    final Transforms.Crossings crossings;

    private final Map<RouteKey, SampleRoute> routes = new LinkedHashMap<>(2);
    private boolean closed;

    RouteOwner(TopicResolver resolver) {
        this.resolver = resolver;
        crossings = resolver.transforms.crossings();
    }

    /** The routes that it should have now. */
    abstract Map<RouteKey, RouteSpec> wantedRoutes();

    /** Takes itself out of every index. Its routes are closed by then. */
    abstract void withdraw();

    /** The ROS node that it belongs to, on a network where its topic has this name; or empty. */
    String nodeAt(String shown) {
        return "";
    }

    /** Null if the network refuses. */
    @Nullable
    RouteTarget target(RouteKey key) {
        NetworkTopics.OutletKey outlet = Objects.requireNonNull(key.outlet());
        return outlet.network().acquire(outlet, key.source());
    }

    /** Closes the routes that are no longer wanted, opens the new ones, and leaves the rest where they are. */
    final void reviseRoutes() {
        if (closed) {
            return;
        }
        crossings.forget();
        Map<RouteKey, RouteSpec> wanted = wantedRoutes();
        closeRoutes(key -> !wanted.containsKey(key));
        wanted.forEach((key, spec) -> {
            SampleRoute route = routes.get(key);
            if (route != null) {
                route.follow(spec.rule());
                route.convert(spec.conversion());
                return;
            }
            RouteTarget target = resolver.nodes.hasRoomForRoute(key.source()) ? target(key) : null;
            if (target != null) {
                routes.put(key, new SampleRoute(resolver.nodes, key.source(), target, spec.conversion(), spec.rule()));
            }
            resolver.touch(key.source());
        });
        routes.values().forEach(route -> {
            if (route.target instanceof NetworkWriter writer) {
                writer.nameNode(nodeAt(writer.topic.name()));
            }
        });
    }

    final void closeRoutes(Predicate<RouteKey> which) {
        for (RouteKey key : routes.keySet().stream().filter(which).toList()) {
            Objects.requireNonNull(routes.remove(key)).close();
            resolver.touch(key.source());
        }
    }

    /** A topic that becomes another version is also denied by the name of that version. */
    final boolean isDenied(RuleTable.Match match, String source, Transform.Conversion conversion) {
        String converted = conversion.to().name();
        String versioned = Versions.named(source, Math.max(0, Versions.of(converted)));
        return !converted.equals(match.name()) && resolver.table.rules().denies(match.rule(), versioned);
    }

    /** Adds a route from a source to a network, unless an earlier rule leads to that name there. */
    static void addRoute(Map<RouteKey, RouteSpec> wanted, TopicSource source, NetworkTopics network, RouteSpec spec) {
        Topic to = spec.conversion().to();
        boolean taken = wanted.entrySet().stream().anyMatch(earlier -> {
            NetworkTopics.OutletKey outlet = earlier.getKey().outlet();
            return outlet != null
                    && outlet.network() == network
                    && outlet.topic().name().equals(to.name())
                    && !earlier.getValue().rule().equals(spec.rule());
        });
        if (!taken && network.link.canServe(to)) {
            Mark mark = OtherGateways.writerMark(source.link, network.link);
            wanted.putIfAbsent(new RouteKey(source, new NetworkTopics.OutletKey(network, to, mark)), spec);
        }
    }

    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            closeRoutes(any -> true);
            crossings.forget();
            withdraw();
            resolver.remove(this);
        }
    }
}
