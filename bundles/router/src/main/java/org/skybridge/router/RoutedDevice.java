package org.skybridge.router;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** A device's writers and readers, under the names and in the domain that its link gives them. */
final class RoutedDevice implements Device {
    final Side side;
    final Set<Anchor> anchors = new LinkedHashSet<>();

    /** The vehicle that holds the command topics which this one asked for. */
    @Nullable
    RoutedDevice refusedFor;

    /** The refused device that may be this one after a reboot, and whose samples flow in place of this one's. */
    @Nullable
    RoutedDevice successor;

    final Liveness liveness;

    private final long openedNs;

    private final String name;
    private final long key;
    private final String address;
    private final Nodes nodes;
    private final Resolver resolver;
    private @Nullable RoutedDevice earlier;

    /** When it last opened a reader. One that it opens again gets nothing from before. */
    private long subscribedNs;

    private boolean closed;

    RoutedDevice(Side side, String name, long key, String address, Nodes nodes, Resolver resolver) {
        this.side = side;
        this.name = name;
        this.key = key;
        this.address = address.replaceAll("^\\W+|\\W+$", "").replaceAll("\\W", "_");
        this.nodes = nodes;
        this.resolver = resolver;
        openedNs = nodes.loop.nowNs();
        liveness = new Liveness(nodes.loop, this);
    }

    String name() {
        return name;
    }

    String label() {
        return name.isEmpty() ? side.name() : side.name() + "/" + name;
    }

    @Override
    public boolean isRefused() {
        return refusedFor != null;
    }

    /** Whether its own samples and calls go nowhere. */
    boolean isMuted() {
        return refusedFor != null ? refusedFor.successor != this : successor != null;
    }

    boolean mayBeRebootOf(RoutedDevice other) {
        return side == other.side
                && key == other.key
                && !address.isEmpty()
                && address.equals(other.address)
                && other.liveness.heardNs() <= openedNs;
    }

    boolean isClosed() {
        return closed;
    }

    boolean carriesOn(@Nullable RoutedDevice other) {
        return other != null && other == earlier;
    }

    /** A declared topic as the rest of the gateway knows it. */
    Topic publish(Topic declared) {
        return new Topic(
                domainOf(declared.domain()), nameOf(declared.name()), declared.type(), declared.hash(), declared.qos());
    }

    Service publish(Service declared) {
        return new Service(domainOf(declared.domain()), nameOf(declared.name()), declared.type());
    }

    /** The node of an endpoint that is declared under one name and shown on a network under another; or empty. */
    String nodeAt(String node, String declared, String shown) {
        return NodeNames.of(node, namespace(), declared, shown);
    }

    private int domainOf(int declared) {
        return side.domainFor(declared != 0 ? declared : resolver.defaultDomain());
    }

    private String nameOf(String declared) {
        return declared.startsWith("/") ? namespace() + declared : declared;
    }

    private String namespace() {
        return name.isEmpty()
                ? ""
                : side.spec
                        .namespace()
                        .replace("{key}", Long.toUnsignedString(key))
                        .replace("{address}", address);
    }

    @Override
    public Inlet openWriter(Topic topic, String node, List<Sample> history) {
        Writer writer = new Writer(this, topic, node, null, nodes, resolver);
        history.forEach(writer.source()::restore);
        return open(writer);
    }

    @Override
    public Handle openReader(Topic topic, String node, Sink sink) {
        subscribedNs = nodes.loop.nowNs();
        return open(new Reader(this, topic, node, sink, subscribedNs, resolver));
    }

    @Override
    public Replies openServer(Service service, String node, int atOnce, Server server) {
        Handle claim = open(new Claimant(this, resolver, held -> {
            Topic topic = publish(new Topic(service.domain(), service.name(), service.type(), Qos.DEFAULT));
            held.takeIfCommand(topic, sourcesOf(topic));
        }));
        return resolver.calls.openServer(this, service, node, atOnce, server, claim);
    }

    @Override
    public Requests openClient(Service service, String node) {
        return resolver.calls.openClient(this, service, node);
    }

    @Override
    public Handle claim(Topic topic) {
        return open(new Claimant(this, resolver, held -> {
            // The network's own publishers reach the device with no rule.
            held.take(new Claims.Key(side.name(), topic.domain(), topic.name()));
            held.takeSources(topic, sourcesOf(topic));
        }));
    }

    private List<RuleTable.Match> sourcesOf(Topic topic) {
        return resolver.into(side, topic.name(), topic.domain()).matches();
    }

    @Override
    public DropReport dropsOf(String declared) {
        return side.dropsOf(label(), () -> nameOf(declared));
    }

    @Override
    public void probeWith(Runnable probe) {
        liveness.probeWith(probe);
    }

    <A extends Anchor> A open(A anchor) {
        anchors.add(anchor);
        resolver.add(anchor);
        if (closed) {
            anchor.close();
        }
        return anchor;
    }

    @Override
    public Handle reopenReader(Topic topic, String node, Sink sink) {
        return open(new Reader(this, topic, node, sink, subscribedNs, resolver));
    }

    @Override
    public boolean reachesOtherHosts() {
        return resolver.rules().neighbours(side.name()).stream()
                .map(resolver::network)
                .anyMatch(network -> network != null && !network.staysOnHost());
    }

    @Override
    public void heard(long nowNs) {
        liveness.heard(nowNs);
        if (successor != null) {
            resolver.claims.onHolderHeard(this);
            // The frame that was heard may carry a sample.
            resolver.settle();
        }
    }

    @Override
    public void continues(Device device) {
        if (device instanceof RoutedDevice previous) {
            // One step back is all that is asked about; a longer chain would keep every session ever.
            previous.earlier = null;
            earlier = previous;
            subscribedNs = previous.subscribedNs;
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            List.copyOf(anchors).forEach(Anchor::close);
            resolver.calls.leave(this);
            side.devices.remove(this);
            resolver.claims.leave(this);
            liveness.close();
        }
    }
}
