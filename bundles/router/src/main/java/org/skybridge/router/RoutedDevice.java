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
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Topic;

/** A device's writers and readers, under the names and in the domain that its link gives them. */
final class RoutedDevice implements Device {
    final Side side;
    final Set<Anchor> anchors = new LinkedHashSet<>();

    /** The vehicle that holds the command topics which this one asked for. */
    @Nullable
    RoutedDevice refusedFor;

    long heardNs;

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
        heardNs = nodes.loop.nowNs();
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

    @Override
    public boolean isSilent() {
        return resolver.claims.isSilent(this);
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
    public Inlet openWriter(Topic topic, String node) {
        return open(new Writer(this, topic, node, null, nodes, resolver));
    }

    @Override
    public Handle openReader(Topic topic, String node, Sink sink) {
        subscribedNs = nodes.loop.nowNs();
        return open(new Reader(this, topic, node, sink, subscribedNs, resolver));
    }

    @Override
    public Replies openServer(Service service, String node, int atOnce, Server server) {
        return resolver.calls.openServer(this, service, node, atOnce, server);
    }

    @Override
    public Requests openClient(Service service, String node) {
        return resolver.calls.openClient(this, service, node);
    }

    @Override
    public Handle claim(Topic topic) {
        return open(new Claimant(this, topic, resolver));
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
        heardNs = nowNs;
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
        }
    }
}
