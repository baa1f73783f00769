package org.skybridge.router;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Router;
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.topics.NetworkTopics;
import org.skybridge.router.vehicles.RoutedDevice;

/** One link's side of the router. It passes each declaration to the part that it is for. */
final class LinkAttachment implements Router.Attachment {
    final RoutedLink link;
    final Backlog backlog;
    final Set<DeviceAttachment> devices = new LinkedHashSet<>();

    private final RouterParts router;
    private final Runnable onClosed;
    private boolean closed;

    LinkAttachment(RouterParts router, LinkSpec spec, Health health, Runnable onClosed) {
        this.router = router;
        this.onClosed = onClosed;
        link = new RoutedLink(spec, health, router.gateways.markOf(spec.name()), router.dropFindings);
        router.table.add(link);
        router.frames.reviseAll();
        backlog = new Backlog(router.loop, link.name());
    }

    @Override
    public DeviceAttachment openDevice(String name, long key, String address) {
        RoutedDevice device = new RoutedDevice(
                link, name, key, address, router.openedNs(link.name() + "/" + name), router.table, router.loop);
        DeviceAttachment attachment = new DeviceAttachment(router, this, device);
        devices.add(attachment);
        return attachment;
    }

    @Override
    public void serve(Network network) {
        link.network = network;
        router.topics.attach(link, backlog, network);
        router.calls.attach(link, network);
        router.deviceNodes.reviseAll();
        router.claims.renewAll();
        network.onRulesChanged();
    }

    @Override
    public Handle offer(Topic topic, Mark writer) {
        NetworkTopics network = router.topics.network(link.name());
        return network == null || closed ? () -> {} : network.offer(topic, writer);
    }

    @Override
    public Handle offerServer(Service service, Mark server) {
        return closed ? () -> {} : router.calls.report(link, service, server);
    }

    @Override
    public FramePort openFramePort(String sender, List<String> names, FramePort.Kind kind) {
        return router.frames.open(link, sender, names, kind);
    }

    @Override
    public Mark mark() {
        return link.mark;
    }

    @Override
    public Handle meet(Mark other) {
        return router.gateways.meet(link, other);
    }

    @Override
    public void resume() {
        backlog.resume();
    }

    @Override
    public DropReport dropsOf(String topic) {
        return link.dropsOf(link.name(), () -> topic);
    }

    @Override
    public List<TopicPattern> routedNames() {
        return router.table.rules().namesOn(link.name());
    }

    @Override
    public Commands commands() {
        return router.table.commands();
    }

    @Override
    public void renames(String from, String to) {
        link.addRenaming(from, to);
    }

    @Override
    public int domain() {
        return link.domainFor(router.table.defaultDomain());
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        router.claims.reserveFor(link);
        List.copyOf(devices).forEach(DeviceAttachment::close);
        router.table.remove(link);
        router.frames.onDetached(link);
        router.calls.detach(link);
        if (link.network != null) {
            router.deviceNodes.reviseAll();
            router.claims.renewAll();
        }
        router.topics.detach(link);
        backlog.close();
        onClosed.run();
    }
}
