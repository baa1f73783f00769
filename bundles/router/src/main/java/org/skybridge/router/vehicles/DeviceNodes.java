package org.skybridge.router.vehicles;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Network;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.rules.RuleTable;

/**
 * Shows devices' nodes on networks, whether they have endpoints or not. A node goes where a topic of its name would go,
 * so a route that carries only certain topics shows only their nodes.
 */
public final class DeviceNodes {
    private record Place(Network network, int domain, String name) {}

    private final RoutingTable table;
    private final Set<Node> nodes = new LinkedHashSet<>();

    public DeviceNodes(RoutingTable table) {
        this.table = table;
    }

    public Handle open(RoutedDevice device, int domain, String name) {
        Node node = new Node(device, domain, name);
        nodes.add(node);
        node.revise();
        return node;
    }

    /** The rules or the networks have changed. */
    public void reviseAll() {
        nodes.forEach(Node::revise);
    }

    private final class Node implements Handle {
        private final RoutedDevice device;
        private final int declaredDomain;
        private final String name;
        private Map<Place, Handle> shown = Map.of();

        Node(RoutedDevice device, int declaredDomain, String name) {
            this.device = device;
            this.declaredDomain = declaredDomain;
            this.name = name.startsWith("/") ? name : "/" + name;
        }

        void revise() {
            Map<Place, Handle> before = new HashMap<>(shown);
            shown = new HashMap<>();
            int domain = device.domainOf(declaredDomain);
            for (RuleTable.Match match :
                    table.outOf(device.link, device.nameOf(name), domain).matches()) {
                RoutedLink link = table.link(match.rule().to());
                String renamed = device.nodeAt(name, name, match.name());
                if (link != null && link.network != null && !renamed.isEmpty()) {
                    shown.computeIfAbsent(new Place(link.network, link.domainFor(domain), renamed), place -> {
                        Handle kept = before.remove(place);
                        return kept != null ? kept : show(link, place);
                    });
                }
            }
            before.values().forEach(Handle::close);
        }

        private Handle show(RoutedLink link, Place place) {
            try {
                return place.network().showNode(place.domain(), place.name());
            } catch (RefusedException e) {
                String subject = link.name() + " node " + place.name();
                link.reportLimit(subject, e);
                return () -> link.clearLimit(subject);
            }
        }

        @Override
        public void close() {
            if (nodes.remove(this)) {
                shown.values().forEach(Handle::close);
            }
        }
    }
}
