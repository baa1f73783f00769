package org.skybridge.link.exchange;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** The device that an engine is given. */
final class DeviceExchange implements Device {
    private final Function<Exchange, Device> opener;
    private final DropReport counting;
    private final Consumer<DeviceExchange> onClosed;
    private final Registrations<Device> registrations;

    /** It outlasts {@link #close}, for {@link #continues}. */
    private @Nullable Device atRouter;

    private @Nullable Runnable probe;
    private Runnable onRefusalChanged = () -> {};
    private long heardNs;
    private boolean ignoresOwnOutput;

    // As the last router gave them. A device that no router has judged yet counts as refused.
    private boolean refused = true;
    private boolean reachesOtherHosts;

    DeviceExchange(Function<Exchange, Device> opener, DropReport counting, Consumer<DeviceExchange> onClosed) {
        this.opener = opener;
        this.counting = counting;
        this.onClosed = onClosed;
        registrations = new Registrations<>(counting);
    }

    void open(Exchange exchange) {
        Device device = opener.apply(exchange);
        atRouter = device;
        if (ignoresOwnOutput) {
            device.ignoreOwnOutput();
        }
        if (heardNs != 0) {
            device.heard(heardNs);
        }
        if (probe != null) {
            device.probeWith(probe);
        }
        device.onRefusalChanged(() -> onRefusalChanged.run());
        registrations.declareAgain(device);
        onRefusalChanged.run();
    }

    void detach() {
        refused = isRefused();
        reachesOtherHosts = reachesOtherHosts();
        atRouter = null;
        registrations.detach();
    }

    boolean wasRefused() {
        return refused;
    }

    @Override
    public Inlet openWriter(Topic topic, String node, List<Sample> history) {
        // The topic's node keeps the history for later routers.
        AtomicReference<List<Sample>> once = new AtomicReference<>(history);
        return registrations.add(
                new RouterEnd.OfInlet(counting),
                device -> device.openWriter(topic, node, Objects.requireNonNull(once.getAndSet(List.of()))));
    }

    @Override
    public Handle openReader(Topic topic, String node, Sink sink) {
        return registrations.declare(device -> device.openReader(topic, node, sink));
    }

    @Override
    public Handle reopenReader(Topic topic, String node, Sink sink) {
        return registrations.declare(device -> device.reopenReader(topic, node, sink));
    }

    @Override
    public Replies openServer(Service service, String node, int atOnce, Server server) {
        return registrations.add(
                new RouterEnd.OfReplies(counting), device -> device.openServer(service, node, atOnce, server));
    }

    @Override
    public Requests openClient(Service service, String node) {
        return registrations.add(new RouterEnd.OfRequests(counting), device -> device.openClient(service, node));
    }

    @Override
    public Handle openNode(int domain, String node) {
        return registrations.declare(device -> device.openNode(domain, node));
    }

    @Override
    public Handle claim(Topic topic) {
        return registrations.declare(device -> device.claim(topic));
    }

    @Override
    public DropReport dropsOf(String name) {
        return registrations.report(device -> device.dropsOf(name));
    }

    @Override
    public void onRefusalChanged(Runnable listener) {
        onRefusalChanged = listener;
    }

    @Override
    public void ignoreOwnOutput() {
        ignoresOwnOutput = true;
        if (atRouter != null) {
            atRouter.ignoreOwnOutput();
        }
    }

    @Override
    public boolean isSilent() {
        return atRouter != null && atRouter.isSilent();
    }

    @Override
    public boolean isRefused() {
        return atRouter == null ? refused : atRouter.isRefused();
    }

    @Override
    public boolean reachesOtherHosts() {
        return atRouter == null ? reachesOtherHosts : atRouter.reachesOtherHosts();
    }

    @Override
    public void probeWith(Runnable action) {
        probe = action;
        if (atRouter != null) {
            atRouter.probeWith(action);
        }
    }

    @Override
    public void heard(long nowNs) {
        heardNs = nowNs;
        if (atRouter != null) {
            atRouter.heard(nowNs);
        }
    }

    @Override
    public void continues(Device earlier) {
        if (atRouter != null && earlier instanceof DeviceExchange previous && previous.atRouter != null) {
            atRouter.continues(previous.atRouter);
        }
    }

    @Override
    public void close() {
        onClosed.accept(this);
        probe = null;
        if (atRouter != null) {
            atRouter.close();
        }
        registrations.clear();
    }
}
