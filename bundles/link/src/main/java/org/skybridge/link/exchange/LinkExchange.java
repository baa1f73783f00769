package org.skybridge.link.exchange;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Router;

/** The exchange that an engine is given. One that hands over leaves it to the next. */
public final class LinkExchange implements Router.Attachment {
    final DropReport counting;

    /** Closed devices too, since an engine may keep one to name it in {@link Device#continues}. */
    private final Set<DeviceExchange> everyDevice = Collections.newSetFromMap(new WeakHashMap<>());

    private final Set<DeviceExchange> openDevices = new LinkedHashSet<>();
    private final LinkSpec spec;
    private final Health health;
    private final Consumer<LinkExchange> onClosed;
    private final Registrations<Exchange> registrations;
    /** What an engine that has handed over has withdrawn. It stands until the next one has declared it again. */
    private final List<Handle> withdrawn = new ArrayList<>(0);

    private Router.@Nullable Attachment attachment;
    private @Nullable NetworkEndpoints network;

    // As the last router gave them.
    private Mark mark = Mark.NONE;
    private Commands commands = Commands.DEFAULT;
    private int domain;

    LinkExchange(LinkSpec spec, Health health, Consumer<LinkExchange> onClosed) {
        this.spec = spec;
        this.health = health;
        this.onClosed = onClosed;
        counting = DropReport.counting(health);
        registrations = new Registrations<>(counting);
    }

    void attach(Router router) {
        if (network != null) {
            network.routerIsStopping = false;
        }
        attachment = router.attach(spec, health);
        mark = attachment.mark();
        registrations.parent = attachment;
    }

    void declareNetwork() {
        registrations.declareAgain(Objects.requireNonNull(attachment));
    }

    void declareDevices(boolean refused) {
        for (DeviceExchange device : List.copyOf(openDevices)) {
            if (device.wasRefused() == refused) {
                device.open(Objects.requireNonNull(attachment));
            }
        }
    }

    /** False if it cannot be kept for another engine, because it serves no network or has devices. */
    public boolean canBeKept() {
        return network != null && openDevices.isEmpty();
    }

    /** The engine is about to close, and the router is not to notice. */
    public void keep() {
        Objects.requireNonNull(network).leaveNetwork();
    }

    /** The next engine has started. */
    public void onTakenOver() {
        withdrawn.forEach(Handle::close);
        withdrawn.clear();
        resume();
    }

    private Handle report(Function<Exchange, Handle> opener) {
        Handle report = registrations.declare(opener);
        return () -> {
            if (network != null && network.isBetweenEngines()) {
                withdrawn.add(report);
            } else {
                report.close();
            }
        };
    }

    /** Closes what the last router left open on the network, and the present one has not asked for. */
    void closeUnadoptedEndpoints() {
        if (network != null) {
            network.closeUnadopted();
        }
    }

    void detach() {
        commands = commands();
        domain = domain();
        attachment = null;
        registrations.detach();
        everyDevice.forEach(DeviceExchange::detach);
        if (network != null) {
            network.routerIsStopping = true;
        }
    }

    @Override
    public Device openDevice(String name, long key, String address) {
        DeviceExchange device =
                new DeviceExchange(exchange -> exchange.openDevice(name, key, address), counting, openDevices::remove);
        everyDevice.add(device);
        openDevices.add(device);
        if (attachment != null) {
            device.open(attachment);
        }
        return device;
    }

    @Override
    public void serve(Network served) {
        if (network != null && network.isBetweenEngines()) {
            network.moveTo(served);
            return;
        }
        NetworkEndpoints endpoints = new NetworkEndpoints(served, counting);
        network = endpoints;
        tell(exchange -> exchange.serve(endpoints));
    }

    @Override
    public void renames(String from, String to) {
        tell(exchange -> exchange.renames(from, to));
    }

    private void tell(Consumer<Exchange> statement) {
        Handle unused = registrations.declare(exchange -> {
            statement.accept(exchange);
            return () -> {};
        });
    }

    @Override
    public Handle offer(Topic topic, Mark writer) {
        return report(exchange -> exchange.offer(topic, writer));
    }

    @Override
    public Handle offerServer(Service service, Mark server) {
        return report(exchange -> exchange.offerServer(service, server));
    }

    @Override
    public Handle meet(Mark link) {
        return report(exchange -> exchange.meet(link));
    }

    @Override
    public FramePort openFramePort(String sender, List<String> names, FramePort.Kind kind) {
        return registrations.add(new Port(), exchange -> exchange.openFramePort(sender, names, kind));
    }

    @Override
    public DropReport dropsOf(String topic) {
        return registrations.report(exchange -> exchange.dropsOf(topic));
    }

    @Override
    public Mark mark() {
        return mark;
    }

    @Override
    public void resume() {
        if (attachment != null) {
            attachment.resume();
        }
    }

    @Override
    public List<TopicPattern> routedNames() {
        return attachment == null ? List.of() : attachment.routedNames();
    }

    @Override
    public Commands commands() {
        return attachment == null ? commands : attachment.commands();
    }

    @Override
    public int domain() {
        return attachment == null ? domain : attachment.domain();
    }

    @Override
    public void close() {
        if (attachment != null) {
            attachment.close();
        }
        withdrawn.forEach(Handle::close);
        withdrawn.clear();
        closeUnadoptedEndpoints();
        onClosed.accept(this);
    }

    private final class Port extends RouterEnd<FramePort> implements FramePort {
        @Override
        public List<Route> accept(Sample frame) {
            if (atRouter != null) {
                return atRouter.accept(frame);
            }
            counting.dropped(DropReason.NO_ROUTER, 1);
            return List.of();
        }
    }
}
