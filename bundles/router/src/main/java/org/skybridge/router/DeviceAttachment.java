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
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.vehicles.RoutedDevice;

/** One device's side of the router. It passes each declaration to the part that it is for, and closes them with it. */
final class DeviceAttachment implements Device {
    final RoutedDevice device;

    private final RouterParts router;
    private final LinkAttachment link;
    private final Set<Handle> declared = new LinkedHashSet<>();

    /** When it last opened a reader. One that it opens again gets nothing from before. */
    private long subscribedNs;

    private boolean closed;

    DeviceAttachment(RouterParts router, LinkAttachment link, RoutedDevice device) {
        this.router = router;
        this.link = link;
        this.device = device;
    }

    /** Returns what closes the parts of one declaration. They close at once if the device has closed. */
    private Handle track(Handle... parts) {
        Handle all = () -> List.of(parts).forEach(Handle::close);
        if (closed) {
            all.close();
        } else {
            declared.add(all);
        }
        return () -> {
            if (declared.remove(all)) {
                all.close();
            }
        };
    }

    @Override
    public Inlet openWriter(Topic topic, String node, List<Sample> history) {
        return openWriter(topic, node, history, null);
    }

    Inlet openWriter(Topic topic, String node, List<Sample> history, @Nullable TopicId applicationNode) {
        return closedWithDevice(router.topics.openWriter(device, topic, node, history, applicationNode));
    }

    @Override
    public Handle openReader(Topic topic, String node, Sink sink) {
        // A reader that is only declared again, to a new router, is older than anything that waits in a socket.
        subscribedNs = router.inherited != null ? 0 : router.loop.nowNs();
        return reopenReader(topic, node, sink);
    }

    @Override
    public Handle reopenReader(Topic topic, String node, Sink sink) {
        Handle claim = claimIfCommand(topic.domain(), topic.name());
        return track(router.topics.openReader(link.backlog, device, topic, node, sink, subscribedNs), claim);
    }

    @Override
    public Replies openServer(Service service, String node, int atOnce, Server server) {
        Handle claim = track(claimIfCommand(service.domain(), service.name()));
        // After a handover the device's age stands for the server's, which keeps rivals in order.
        long sinceNs = router.inherited != null ? device.openedNs : router.loop.nowNs();
        return closedWithDevice(router.calls.openServer(device, service, node, atOnce, server, sinceNs, claim));
    }

    @Override
    public Requests openClient(Service service, String node) {
        return closedWithDevice(router.calls.openClient(device, service, node));
    }

    @Override
    public Handle openNode(int domain, String node) {
        return track(router.deviceNodes.open(device, domain, node));
    }

    private <H extends Handle> H closedWithDevice(H end) {
        if (closed) {
            end.close();
        }
        return end;
    }

    /** Applications are no vehicles. */
    private Handle claimIfCommand(int domain, String name) {
        return device.link.isLocal() ? () -> {} : router.claims.claimIfCommand(device, domain, name);
    }

    @Override
    public Handle claim(Topic topic) {
        return track(router.claims.claimOnOwnNetwork(device, topic), router.topics.noteDirectReader(link.link, topic));
    }

    @Override
    public void onRefusalChanged(Runnable listener) {
        device.onRefusalChanged = listener;
    }

    @Override
    public void ignoreOwnOutput() {
        device.hearsItself = false;
    }

    @Override
    public boolean isSilent() {
        return device.liveness.isSilent();
    }

    @Override
    public boolean isRefused() {
        return device.isRefused();
    }

    @Override
    public DropReport dropsOf(String name) {
        return device.link.dropsOf(device.label(), () -> device.nameOf(name));
    }

    @Override
    public void probeWith(Runnable probe) {
        device.liveness.probeWith(probe);
    }

    @Override
    public void heard(long nowNs) {
        device.liveness.heard(nowNs);
        if (device.successor != null) {
            router.claims.onHolderHeard(device);
            // The frame that was heard may carry a sample.
            router.topics.settle();
        }
    }

    @Override
    public void continues(Device earlier) {
        if (earlier instanceof DeviceAttachment previous) {
            device.continues(previous.device);
            subscribedNs = previous.subscribedNs;
        }
    }

    @Override
    public boolean reachesOtherHosts() {
        return router.table.reachesOtherHosts(device.link);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        router.topics.closeEndpointsOf(device);
        router.calls.closeEndsOf(device);
        List<Handle> rest = List.copyOf(declared);
        declared.clear();
        rest.forEach(Handle::close);
        link.devices.remove(this);
        router.claims.onClosed(device);
        device.liveness.close();
    }
}
