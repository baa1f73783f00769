package org.skybridge.router;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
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

    boolean isClosed() {
        return closed;
    }

    boolean carriesOn(@Nullable RoutedDevice other) {
        return other != null && other == earlier;
    }

    /** A declared topic as the rest of the gateway knows it. */
    Topic publish(Topic declared) {
        String namespace = name.isEmpty()
                ? ""
                : side.spec
                        .namespace()
                        .replace("{key}", Long.toUnsignedString(key))
                        .replace("{address}", address);
        return new Topic(
                side.domainFor(declared.domain() != 0 ? declared.domain() : resolver.defaultDomain()),
                declared.name().startsWith("/") ? namespace + declared.name() : declared.name(),
                declared.type(),
                declared.hash(),
                declared.qos());
    }

    @Override
    public Inlet openWriter(Topic topic, String node) {
        return open(new Writer(this, topic, null, nodes, resolver));
    }

    @Override
    public Handle openReader(Topic topic, String node, Sink sink) {
        return open(new Reader(this, topic, sink, nodes.loop.nowNs(), resolver));
    }

    @Override
    public Replies openServer(Service service, String node, int atOnce, Server server) {
        return new Unrouted();
    }

    @Override
    public Requests openClient(Service service, String node) {
        return new Unrouted();
    }

    /** No rule carries calls. */
    private final class Unrouted implements Replies, Requests {
        @Override
        public void reply(long call, Sample reply) {
            side.drops.noRoute.increment();
        }

        @Override
        public void call(Sample request, Caller caller) {
            side.drops.noRoute.increment();
            caller.onFailure();
        }

        @Override
        public void close() {}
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
        return open(new Reader(this, topic, sink, 0, resolver));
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
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            List.copyOf(anchors).forEach(Anchor::close);
            side.devices.remove(this);
            resolver.claims.leave(this);
        }
    }
}
