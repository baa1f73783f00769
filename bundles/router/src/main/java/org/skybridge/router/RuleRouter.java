package org.skybridge.router;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.ResumableRouter;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.RouterState;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.router.rules.RoutedLink;

/** The router. It keeps the links' attachments, and tells its parts when the plan or a provider changes. */
public final class RuleRouter implements ResumableRouter, Handle {
    /** Nothing can be forwarded meanwhile, so the only bound is how long PX4 waits for the answers to its pings. */
    private static final long REGISTRY_HOLD_NS = 1_500_000_000;

    private final Loop loop;
    private final RouterParts parts;
    private final Map<String, LinkAttachment> links = new LinkedHashMap<>();
    private @Nullable LocalLink local;
    private @Nullable Handle hold;

    /** On the loop, as are the other methods that {@link Router} does not declare. */
    public RuleRouter(Loop loop) {
        this(loop, new SplittableRandom());
    }

    /** The generator gives the gateway's number and the first number of its calls. */
    public RuleRouter(Loop loop, RandomGenerator random) {
        this.loop = loop;
        parts = new RouterParts(loop, random);
    }

    /** Attaches every source and route to a registry by name; with null, lets go of the one in use. */
    public void useRegistry(@Nullable Registry registry) {
        if (registry == null && hold == null && !links.isEmpty()) {
            hold = loop.holdInput(REGISTRY_HOLD_NS);
        }
        if (local != null) {
            local.detach();
        }
        parts.nodes.use(registry);
        parts.frames.useRegistry(registry);
        if (registry != null) {
            attachLocal();
            releaseHold();
        }
    }

    public void useTypes(@Nullable TypeStore types) {
        parts.types.use(types);
        parts.nodes.recheckSizes();
    }

    public List<CallObserver> callObservers() {
        return parts.calls.observers;
    }

    public void addTransform(Transform transform) {
        parts.topics.addTransform(transform);
    }

    /** A transform would now answer otherwise. */
    public void reviseTransformed() {
        parts.topics.reviseTransformed();
    }

    public void removeTransform(Transform transform) {
        parts.topics.removeTransform(transform);
        parts.calls.settle();
    }

    @Override
    public Attachment attach(LinkSpec spec, Health health) {
        LinkAttachment link = new LinkAttachment(parts, spec, health, () -> links.remove(spec.name()));
        links.put(spec.name(), link);
        if (link.link.isLocal()) {
            closeLocal();
            if (parts.inherited == null) {
                parts.nodes.removeAbandoned();
            }
            local = new LocalLink(parts, link.openDevice("", 0, ""));
            attachLocal();
        }
        return link;
    }

    private void attachLocal() {
        Registry registry = parts.nodes.registry();
        if (local != null && registry != null) {
            local.attach(registry);
        }
    }

    private void closeLocal() {
        if (local != null) {
            local.close();
            local = null;
        }
    }

    @Override
    public void apply(Plan plan) {
        parts.nodes.recheckSizes();
        Commands before = parts.table.commands();
        if (parts.table.apply(plan)) {
            parts.claims.renewAll();
            parts.gateways.reconsider();
            parts.topics.reviseAllSoon();
            parts.frames.reviseAll();
            parts.deviceNodes.reviseAll();
        }
        for (LinkAttachment link : links.values()) {
            if (link.link.network != null) {
                link.link.network.onRulesChanged();
            }
            if (link.link.network != null && !before.equals(plan.commands())) {
                link.link.network.onCommandsChanged();
            }
        }
        parts.topics.settle();
        parts.calls.settle();
    }

    @Override
    public RouterState suspend() {
        if (local != null) {
            local.calls.close();
        }
        RouterState state = new RouterState(
                parts.gateways.ownNumber(),
                parts.gateways.ownMarks(),
                parts.calls.lastId,
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>());
        links.forEach((name, link) -> link.devices.forEach(
                open -> state.openedNs().put(name + "/" + open.device.name, open.device.openedNs)));
        parts.topics.transforms.handOver(state);
        parts.nodes.handOver(state);
        parts.calls.handOver(state);
        close();
        return state;
    }

    @Override
    public void resume(RouterState state, Runnable declareAgain) {
        parts.gateways.adopt(state.gateway(), state.marks());
        parts.topics.transforms.adopt(state);
        parts.nodes.beginAdoption(state);
        parts.calls.lastId = state.lastCall();
        parts.inherited = state;
        try {
            parts.topics.settleAfter(declareAgain);
            parts.calls.adoptCalls(state);
        } finally {
            parts.inherited = null;
            parts.nodes.endAdoption(state);
            dropUnadopted(state);
        }
    }

    /** These belong to endpoints that have closed since the earlier router stopped. */
    private void dropUnadopted(RouterState state) {
        state.queues().values().stream().flatMap(Queue::stream).forEach(queue -> {
            countClosed(
                    queue.link(),
                    queue.subscription().generation() - queue.subscription().cursor());
            queue.subscription().close();
        });
        state.calls().values().stream().flatMap(List::stream).forEach(call -> {
            countClosed(call.link(), 1);
            call.caller().onFailure();
        });
    }

    private void countClosed(String name, long samples) {
        RoutedLink link = parts.table.link(name);
        if (link != null) {
            link.counting.dropped(DropReason.ROUTE_CLOSED, samples);
        }
    }

    @Override
    public String waitingFor() {
        return parts.nodes.registry() == null ? "the registry" : "";
    }

    @Override
    public List<RouteInfo> routes() {
        return loop.call(
                "list routes",
                () -> Stream.of(parts.nodes.routes(), parts.calls.routes(), parts.frames.routes())
                        .flatMap(routes -> routes)
                        .toList());
    }

    @Override
    public Map<String, List<Topic>> offers() {
        return loop.call("list offers", parts.topics::offers);
    }

    @Override
    public List<Topic> readers() {
        return loop.call("list readers", parts.topics::deviceReaders);
    }

    @Override
    public List<ServiceInfo> services() {
        return loop.call("list services", parts.calls::services);
    }

    @Override
    public CompletableFuture<Sample> call(Service service, Sample request) {
        return loop.call(
                "call a service",
                () -> local == null
                        ? CompletableFuture.failedFuture(new RefusedException("the links are not running"))
                        : local.calls.call(service, request));
    }

    private void releaseHold() {
        if (hold != null) {
            hold.close();
            hold = null;
        }
    }

    @Override
    public void close() {
        closeLocal();
        // Detaching a network revises the routes, which must not serve a refused vehicle once its rival has closed.
        links.values().forEach(link -> List.copyOf(link.devices).forEach(DeviceAttachment::close));
        List.copyOf(links.values()).forEach(LinkAttachment::close);
        parts.close();
        releaseHold();
    }
}
