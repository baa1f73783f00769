package org.skybridge.sim.machine;

import static org.skybridge.sim.machine.World.MS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Transport;
import org.skybridge.bridge.Plans;
import org.skybridge.dds.DdsProtocol;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.frame.ZenohSerialFraming;
import org.skybridge.link.LinkManager;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.store.SessionFolder;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.router.RuleRouter;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.FakeHandover;
import org.skybridge.xrce.agent.AgentProtocol;
import org.skybridge.zenoh.ZenohRouterProtocol;

/** The product's scheduler, links, framings, protocols, router, registry and bridge on a {@link Machine}. */
public final class VirtualGateway {
    /** Changes parts before they are installed. */
    public record Parts(
            UnaryOperator<Protocol> protocols,
            UnaryOperator<Framing> framings,
            UnaryOperator<Loop> loopOfLinks,
            UnaryOperator<Buffers> buffersOfLinks) {
        public static final Parts AS_BUILT = new Parts(real -> real, real -> real, real -> real, real -> real);

        public Parts andProtocols(UnaryOperator<Protocol> change) {
            return new Parts(real -> change.apply(protocols.apply(real)), framings, loopOfLinks, buffersOfLinks);
        }
    }

    /** What can be updated in flight. */
    public enum Bundle {
        ROUTER,
        FRAME,
        TRANSPORTS,
        REGISTRY,
        XRCE,
        ZENOH,
        DDS
    }

    /** Where the loop's clock, in milliseconds, passes the range of an int. */
    private static final long MILLISECONDS_WRAP_NS = (1L << 31) * MS;

    public final Machine machine;
    public final Journal journal;
    public final SelectorLoop loop;
    public final SessionFolder sessions;
    public final LinkManager links;

    private final Parts parts;
    private final BufferBudget buffers = new BufferBudget(64 << 20);
    private final ReplaceableRouter routerOfLinks;
    private RuleRouter router;
    private final FakeHandover handover = new FakeHandover();
    private final Map<Bundle, List<Runnable>> removals = new TreeMap<>();
    private TopicRegistry registry;

    /** With {@code wrapsInNs} above 0, the system's clock and the count of milliseconds both wrap after that time. */
    public VirtualGateway(Machine machine, Parts parts, long wrapsInNs) {
        this.machine = machine;
        this.parts = parts;
        journal = new Journal(machine.world);
        long uptimeNs = MILLISECONDS_WRAP_NS - TimeUnit.DAYS.toNanos(1) - wrapsInNs;
        if (wrapsInNs > 0) {
            machine.shift(Long.MAX_VALUE - wrapsInNs - uptimeNs);
        }
        try {
            loop = new SelectorLoop(machine, buffers);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (wrapsInNs > 0) {
            machine.shift(uptimeNs);
            loop.followWallClock();
        }
        loop.yield(0);
        routerOfLinks = new ReplaceableRouter(loop);
        sessions = new SessionFolder(loop, null, "");
        links = new LinkManager(
                parts.loopOfLinks().apply(loop),
                parts.buffersOfLinks().apply(buffers),
                routerOfLinks,
                Map.of(),
                sessions,
                machine);
        for (Bundle bundle : Bundle.values()) {
            start(bundle);
        }
    }

    public Registry registry() {
        return registry;
    }

    /** Runs work in a coming turn of the loop, as a command from another thread is. */
    public void post(Runnable work) {
        loop.post("simulation", work);
        machine.openSelector().wakeup();
    }

    /** Refused, as the bridge refuses it, if the file is wrong. */
    public void apply(String yaml) {
        links.apply(Plans.compile(links, yaml));
    }

    public void start(Bundle bundle) {
        Random random = machine.world.random;
        List<Runnable> undo = new ArrayList<>();
        removals.put(bundle, undo);
        switch (bundle) {
            case ROUTER -> {
                router = new RuleRouter(loop, random);
                router.useRegistry(registry);
                routerOfLinks.bind(router);
                undo.add(routerOfLinks::unbind);
            }
            case FRAME ->
                Stream.of(new LengthPrefixFraming(), new XrceSerialFraming(), new ZenohSerialFraming())
                        .map(parts.framings())
                        .forEach(framing -> {
                            links.add(framing);
                            undo.add(() -> links.remove(framing));
                        });
            case TRANSPORTS ->
                Stream.of(Medium.values())
                        .map(medium -> transport(machine.wiring, medium))
                        .forEach(transport -> {
                            links.add(transport);
                            undo.add(() -> links.remove(transport));
                        });
            case REGISTRY -> {
                registry = new TopicRegistry(buffers, loop::clockNs);
                registry.collect(handover);
                router.useRegistry(registry);
                undo.addAll(List.of(
                        registry::beginHandover, () -> router.useRegistry(null), () -> registry.leave(handover)));
            }
            case XRCE -> install(undo, new AgentProtocol(), new org.skybridge.xrce.client.ClientProtocol());
            case ZENOH ->
                install(undo, new ZenohRouterProtocol(random), new org.skybridge.zenoh.ZenohClientProtocol(random));
            case DDS -> install(undo, new DdsProtocol(random));
        }
    }

    public void stop(Bundle bundle) {
        removals.remove(bundle).forEach(Runnable::run);
    }

    public void run(long nanos) {
        runUntil(nanos, () -> false);
    }

    /** False if the time ran out first. */
    public boolean runUntil(long nanos, BooleanSupplier done) {
        long endNs = machine.world.nowNs() + nanos;
        while (!done.getAsBoolean()) {
            if (machine.world.nowNs() >= endNs) {
                return false;
            }
            loop.yield(endNs - machine.world.nowNs());
            machine.onTurnEnded();
        }
        return true;
    }

    /** The exceptions and errors that it has logged. */
    public List<String> errors() {
        return journal.errors;
    }

    /** Returns how many bytes of the buffer budget were not given back. */
    public long close() {
        links.close();
        router.close();
        registry.topics().forEach(topic -> registry.remove(topic.id()));
        return loop.info().bufferBytes();
    }

    private void install(List<Runnable> undo, Protocol... protocols) {
        for (Protocol real : protocols) {
            Protocol protocol = parts.protocols().apply(real);
            links.add(protocol);
            undo.add(() -> links.remove(protocol));
        }
    }

    /** From a class loader other than that of its channels, as a real one is, so that they outlive it. */
    private static Transport transport(Wiring wiring, Medium medium) {
        Transport real = new VirtualTransport(wiring, medium);
        return (Transport) Proxy.newProxyInstance(
                OwnLoader.INSTANCE, new Class<?>[] {Transport.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static final class OwnLoader extends ClassLoader {
        static final OwnLoader INSTANCE = new OwnLoader();
    }
}
