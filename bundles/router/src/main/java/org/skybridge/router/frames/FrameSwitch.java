package org.skybridge.router.frames;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.FramePort;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;

/** Forwards addressed frames between ports. It works out each port's neighbours when the ports or the rules change. */
public final class FrameSwitch {
    private record Neighbour(Port port, long maxAgeNs) {}

    private final Loop loop;
    private final RoutingTable table;
    private final MultiMap<String, Port> byFamily = new MultiMap<>();
    private long version;

    public FrameSwitch(Loop loop, RoutingTable table) {
        this.loop = loop;
        this.table = table;
    }

    public FramePort open(RoutedLink link, String family, FramePort.Receiver receiver) {
        Port port = new Port(link, family, receiver);
        byFamily.add(family, port);
        version++;
        return port;
    }

    public void onRulesChanged() {
        version++;
    }

    public void closePortsOf(RoutedLink link) {
        byFamily.keys().stream()
                .flatMap(family -> byFamily.get(family).stream())
                .filter(port -> port.link == link)
                .toList()
                .forEach(Port::close);
    }

    private final class Port implements FramePort {
        final RoutedLink link;
        final String family;
        final Receiver receiver;
        final DropReport drops;
        private List<Neighbour> neighbours = List.of();
        private long neighboursVersion;
        private boolean closed;

        Port(RoutedLink link, String family, Receiver receiver) {
            this.link = link;
            this.family = family;
            this.receiver = receiver;
            drops = link.dropsOf(link.name(), () -> family);
        }

        @Override
        public void forward(ByteBuffer frame, int source, int target, long receivedNs) {
            if (neighboursVersion != version) {
                neighboursVersion = version;
                neighbours = closed ? List.of() : findNeighbours();
            }
            boolean routed = false;
            for (int i = 0; i < neighbours.size(); i++) {
                Port to = neighbours.get(i).port();
                if (!to.closed && to.receiver.reaches(source, target)) {
                    routed = true;
                    to.send(frame, receivedNs + neighbours.get(i).maxAgeNs());
                }
            }
            if (!routed) {
                link.noRoute.increment();
            }
        }

        private void send(ByteBuffer frame, long expiresNs) {
            if (loop.clockNs() > expiresNs) {
                drops.dropped(DropReason.TOO_OLD, 1);
            } else if (!receiver.offer(frame, expiresNs, drops)) {
                drops.dropped(DropReason.QUEUE_FULL, 1);
            }
        }

        private List<Neighbour> findNeighbours() {
            Map<String, Rule> ruleTo = new HashMap<>();
            table.rules()
                    .outOf(link.name(), family)
                    .matches()
                    .forEach(match -> ruleTo.putIfAbsent(match.rule().to(), match.rule()));
            List<Neighbour> found = new ArrayList<>();
            for (Port port : byFamily.get(family)) {
                Rule rule = ruleTo.get(port.link.name());
                if (port != this && rule != null) {
                    found.add(new Neighbour(port, rule.limits().maxAgeNs()));
                }
            }
            return found;
        }

        @Override
        public void close() {
            closed = true;
            byFamily.remove(family, this);
            version++;
        }
    }
}
