package org.skybridge.router.frames;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;

/** Keeps the ports of frames. Each works out its routes at its first frame after a change of the rules or the links. */
public final class FrameSwitch {
    /** After a node has refused a frame, it is advertised again no sooner than this. */
    private static final long RETRY_NS = 1_000_000_000;

    private final Loop loop;
    private final RoutingTable table;
    private final Set<Port> ports = new LinkedHashSet<>();
    private @Nullable Registry registry;

    public FrameSwitch(Loop loop, RoutingTable table) {
        this.loop = loop;
        this.table = table;
    }

    public FramePort open(RoutedLink link, String sender, List<String> names, FramePort.Kind kind) {
        Port port = new Port(link, sender, names, kind);
        ports.add(port);
        return port;
    }

    public void useRegistry(@Nullable Registry next) {
        registry = next;
        for (Port port : ports) {
            port.publisher = null;
            port.advertiseAtNs = 0;
        }
    }

    /** The rules or the links have changed. */
    public void reviseAll() {
        ports.forEach(port -> port.stale = true);
    }

    public void onDetached(RoutedLink link) {
        for (Port port : List.copyOf(ports)) {
            port.stale = true;
            port.byLink.remove(link.name());
            if (port.link == link) {
                port.close();
            }
        }
    }

    public Stream<RouteInfo> routes() {
        return ports.stream().flatMap(port -> {
            port.refresh();
            return port.byLink.values().stream().map(route -> route.info(port.id));
        });
    }

    private final class Port implements FramePort {
        final RoutedLink link;
        final TopicId id;
        Map<String, FrameRoute> byLink = new HashMap<>();
        boolean stale = true;

        @Nullable
        Publisher publisher;

        long advertiseAtNs;
        private final List<String> names;
        private final Kind kind;
        private List<Route> routes = List.of();

        Port(RoutedLink link, String sender, List<String> names, Kind kind) {
            this.link = link;
            this.names = names;
            this.kind = kind;
            id = new TopicId(link.name(), sender, 0, names.get(0), 0);
        }

        @Override
        public List<Route> accept(Sample frame) {
            if (publisher == null || !publisher.publish(frame)) {
                advertise(frame);
            }
            refresh();
            if (routes.isEmpty()) {
                link.noRoute.increment();
            }
            return routes;
        }

        /** Two peers with one address share a node, so the other's port may have removed it. */
        private void advertise(Sample frame) {
            if (registry == null || loop.nowNs() < advertiseAtNs) {
                return;
            }
            advertiseAtNs = loop.nowNs() + RETRY_NS;
            try {
                publisher =
                        registry.advertise(id, new TopicSpec(id.name(), TopicSpec.VARIABLE, new Qos(false, false, 1)));
                publisher.publish(frame);
            } catch (RefusedException full) {
                // The node only shows the frames. They are forwarded without it.
                publisher = null;
            }
        }

        void refresh() {
            if (!stale) {
                return;
            }
            stale = false;
            Map<String, FrameRoute> found = new LinkedHashMap<>();
            routes = new ArrayList<>();
            table.rules().all().stream()
                    .filter(rule -> rule.from().equals(link.name()))
                    .collect(Collectors.groupingBy(Rule::to, LinkedHashMap::new, Collectors.toList()))
                    .forEach((name, rules) -> {
                        RoutedLink to = table.link(name);
                        Rule rule = choose(rules);
                        if (to != null && rule != null) {
                            FrameRoute route =
                                    byLink.containsKey(name) ? byLink.get(name) : new FrameRoute(to, id.name(), kind);
                            found.put(name, route);
                            routes.add(route.follow(
                                    rule,
                                    kind == Kind.TELEMETRY
                                            || (kind == Kind.UNKNOWN
                                                    && rule.topic().isLiteral())));
                        }
                    });
            byLink = found;
        }

        /** The rule that carries the message, of those between two links. */
        private @Nullable Rule choose(List<Rule> rules) {
            List<Rule> matching = rules.stream()
                    .filter(rule -> names.stream().anyMatch(rule.topic()::matches))
                    .toList();
            if (matching.stream().anyMatch(rule -> rule.kind() == Rule.Kind.DENY)) {
                return null;
            }
            if (!matching.isEmpty()) {
                return matching.get(0);
            }
            return rules.stream()
                    .filter(rule -> kind == Kind.ESSENTIAL && rule.kind() != Rule.Kind.DENY)
                    .min(Comparator.comparingLong(rule -> rule.limits().maxAgeNs()))
                    .orElse(null);
        }

        @Override
        public void close() {
            if (ports.remove(this) && publisher != null && registry != null) {
                registry.remove(id);
            }
            publisher = null;
            advertiseAtNs = Long.MAX_VALUE;
        }
    }
}
