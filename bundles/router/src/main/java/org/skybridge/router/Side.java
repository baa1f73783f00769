package org.skybridge.router;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Router;
import org.skybridge.api.topic.Topic;

/** One link, as the router sees it. */
final class Side implements Router.Attachment {
    static final String LIMIT = "limit_reached";

    /** Why a link's incoming samples go no further. */
    static final class Drops {
        final Counter noRoute;

        final Counter wrongSize;
        final Counter vehicleRefused;

        Drops(Health health) {
            noRoute = health.drops("no_route");

            wrongSize = health.drops("wrong_size");
            vehicleRefused = health.drops("vehicle_refused");
        }
    }

    private record Renaming(String from, String to) {}

    final Health health;
    /** Counts drops for the link, and raises no finding. */
    final DropReport counting;

    final Drops drops;
    final Backlog backlog;
    final Relays relays;
    final Set<RoutedDevice> devices = new LinkedHashSet<>();
    final Index<String, Writer> writers = new Index<>();

    @Nullable
    NetworkSide network;

    LinkSpec spec;

    private final List<Renaming> renamings = new ArrayList<>(0);

    private final Nodes nodes;
    private final Resolver resolver;
    private final Mark mark;
    private boolean closed;

    Side(LinkSpec spec, Health health, Nodes nodes, Resolver resolver) {
        this.spec = spec;
        this.health = health;
        this.nodes = nodes;
        this.resolver = resolver;
        relays = resolver.relays;
        mark = relays.markOf(spec.name());
        drops = new Drops(health);
        counting = DropReport.counting(health);
        backlog = new Backlog(nodes.loop, spec.name());
    }

    String name() {
        return spec.name();
    }

    boolean isLocal() {
        return name().equals(TopicId.LOCAL);
    }

    boolean isClosed() {
        return closed;
    }

    /** The link's own domain if it has one; else the one given. */
    int domainFor(int domain) {
        Integer own = spec.domain();
        return own != null ? own : domain;
    }

    void reportLimit(String subject, RefusedException refusal) {
        health.raise(
                LIMIT,
                subject,
                subject + " is not carried: " + refusal.getMessage(),
                "Carry fewer topics, or spread the devices over more gateways.");
    }

    @Override
    public RoutedDevice openDevice(String name, long key, String address) {
        RoutedDevice device = new RoutedDevice(this, name, key, address, nodes, resolver);
        devices.add(device);
        return device;
    }

    @Override
    public void serve(Network served) {
        network = new NetworkSide(this, served, nodes, resolver);
        resolver.calls.attach(this, served);
        resolver.reviseAllSoon();
    }

    @Override
    public Handle offer(Topic topic, Mark writer) {
        return network == null || closed ? () -> {} : network.offer(topic, writer);
    }

    @Override
    public Handle offerServer(Service service, Mark server) {
        return resolver.calls.report(this, service, server);
    }

    @Override
    public Mark mark() {
        return mark;
    }

    @Override
    public Handle meet(Mark link) {
        return relays.meet(this, link);
    }

    @Override
    public void resume() {
        backlog.resume();
    }

    @Override
    public DropReport dropsOf(String topic) {
        return dropsOf(name(), () -> topic);
    }

    /** Counts drops on the way to a device of this link, and raises their findings. */
    DropReport dropsOf(String device, Supplier<String> topic) {
        DropReport findings = findingsOf(device, topic);
        return (reason, samples) -> {
            counting.dropped(reason, samples);
            findings.dropped(reason, samples);
        };
    }

    DropReport findingsOf(String device, Supplier<String> topic) {
        return resolver.dropFindings.of(health, device, topic);
    }

    @Override
    public Commands commands() {
        return resolver.commands();
    }

    @Override
    public void renames(String from, String to) {
        renamings.add(new Renaming(from, to));
    }

    boolean isCommand(String name) {
        return commands().includes(name)
                || renamings.stream()
                        .anyMatch(rule -> name.endsWith(rule.to()) && commands().includes(rule.from()));
    }

    void onCommandsChanged() {
        if (network != null && !closed) {
            network.onCommandsChanged();
        }
    }

    @Override
    public int domain() {
        return domainFor(resolver.defaultDomain());
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        List.copyOf(devices).forEach(RoutedDevice::close);
        resolver.detach(this);
        if (network != null) {
            network.close();
        }
        backlog.close();
    }
}
