package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.junit.rules.ExternalResource;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Transport;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.frame.MavlinkFraming;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.frame.ZenohSerialFraming;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.host.Host;
import org.skybridge.link.host.KernelQueue;
import org.skybridge.link.host.ThisHost;
import org.skybridge.link.store.SessionFolder;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.router.RuleRouter;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.Await;
import org.skybridge.transport.serial.SerialTransport;
import org.skybridge.transport.tcp.TcpTransport;
import org.skybridge.transport.udp.UdpTransport;

/** Real links, transports and framings around a toy protocol. The clock stands still until a test moves it. */
public final class LinkRig extends ExternalResource {
    public static final long MS = 1_000_000;

    public final NumberProtocol protocol =
            new NumberProtocol("numbers", Framing.XRCE_SERIAL, ProtocolInfo.Trait.SERVES_DEVICES);
    public final NumberProtocol client = new NumberProtocol("client", Framing.ZENOH_SERIAL, ProtocolInfo.Trait.DIALS);
    public final Framing serial = new XrceSerialFraming();
    public final Framing prefixed = new LengthPrefixFraming();
    public final Transport serialTransport = new SerialTransport();
    public SelectorLoop loop;
    public LinkManager links;

    /** Stands in for the kernel's queue of each connection, if set. */
    public volatile KernelQueue kernel;

    final BufferBudget buffers = new BufferBudget(256 << 20);
    private final AtomicLong clockNs = new AtomicLong();
    private final List<AutoCloseable> owned = new ArrayList<>();
    private volatile boolean running = true;
    private Thread driver;
    private RuleRouter router;
    private ReplaceableRouter replaceable;
    private Registry registry;
    private Publisher down;

    @Override
    protected void before() throws IOException {

        loop = new SelectorLoop(clockNs::get, buffers);
        driver = new Thread(() -> {
            while (running) {
                loop.yield(Long.MAX_VALUE);
            }
        });
        driver.start();
        registry = new TopicRegistry(buffers, loop::clockNs);
        router = loop.call("start", () -> new RuleRouter(loop));
        loop.run("start", () -> router.useRegistry(registry));
        replaceable = new ReplaceableRouter(loop);
        loop.run("start", () -> replaceable.bind(router));
        links = new LinkManager(loop, buffers, replaceable, Map.of(), new SessionFolder(loop, null, ""), host());
        List.of(protocol, client).forEach(links::add);
        List.of(serialTransport, new TcpTransport(), new UdpTransport()).forEach(links::add);
        List.of(serial, prefixed, new ZenohSerialFraming(), new MavlinkFraming())
                .forEach(links::add);
        down = registry.advertise(TopicId.fromLocal("/down"), new TopicSpec("t", TopicSpec.VARIABLE, Qos.DEFAULT));
    }

    @Override
    protected void after() {
        try {
            links.close();
            for (AutoCloseable thing : owned) {
                thing.close();
            }
            loop.run("stop", router::close);
            List<LoopInfo.Work> faulty = loop.info().work().stream()
                    .filter(work -> work.faults() > 0)
                    .toList();
            loop.post("stop", () -> running = false);
            driver.join();
            loop.close();
            assertEquals(List.of(), faulty);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private Host host() {
        Host real = new ThisHost();
        return (Host) Proxy.newProxyInstance(
                Host.class.getClassLoader(), new Class<?>[] {Host.class}, (proxy, method, arguments) -> {
                    return kernel != null && method.getName().equals("kernelQueue")
                            ? kernel
                            : method.invoke(real, arguments);
                });
    }

    /** New links, with no provider, that keep their sessions in a folder. */
    public void restartLinks(Path folder, String boot) {
        links.close();
        // The selector lets go of a closed socket in its next turn.
        jump(0);
        links = new LinkManager(
                loop, buffers, replaceable, Map.of(), new SessionFolder(loop, folder, boot), new ThisHost());
    }

    /** Stops the router, and starts another when the work is done. */
    public void withoutRouter(Runnable work) {
        loop.run("stop the router", replaceable::unbind);
        work.run();

        links.added(() -> {
            router = new RuleRouter(loop);
            router.useRegistry(registry);
            replaceable.bind(router);
        });
    }

    public <T extends AutoCloseable> T own(T thing) {
        owned.add(thing);
        return thing;
    }

    public static LinkSpec link(String name, String protocol, String... at) {
        return new LinkSpec(
                name, protocol, Arrays.stream(at).map(LinkUri::parse).toList(), null, "", Map.of());
    }

    /** One link, named fc. */
    public void run(String... at) {
        apply(link("fc", "numbers", at));
    }

    public void apply(LinkSpec... specs) {
        links.apply(new Plan(
                List.of(specs), List.of(Rule.of(TopicId.LOCAL, "fc", TopicPattern.ALL, Rule.Kind.ALLOW, "test")), 0));
    }

    public void swap(String uri) {
        links.swap("fc", LinkUri.parse(uri));
    }

    public LinkInfo fc() {
        return links.links().get(0);
    }

    public List<String> findings() {
        return links.findings().stream().map(Finding::code).toList();
    }

    /** Opens a session from a far end. */
    public FakeDevice hello(FakeDevice far, int id) {
        own(far).send('H', id, 0);
        Await.until("the session", () -> protocol.events.contains("hello " + id));
        return far;
    }

    public void awaitNumber(int number) {
        Await.until("number " + number, () -> protocol.got.contains(number));
    }

    /** Writes bytes, and waits until the link has read them. */
    public void feed(FakeDevice far, byte[] bytes) {
        long expected = fc().bytesIn() + bytes.length;
        far.write(bytes);
        Await.until("the bytes", () -> fc().bytesIn() == expected);
    }

    public void publish(int number, int length) {
        byte[] frame = NumberProtocol.frame('N', 0, number, length);
        loop.run("publish", () -> assertTrue(down.publish(new Sample().wrap(ByteBuffer.wrap(frame), 0, length))));
    }

    /** Moves the clock on in one step, and lets the loop do what is due. */
    public void jump(long nanos) {
        loop.run("jump", () -> clockNs.addAndGet(nanos));
        loop.run("settle", () -> {});
        loop.run("settle", () -> {});
    }

    public void pass(long nanos) {
        for (long left = nanos; left > 0; left -= 100 * MS) {
            jump(Math.min(left, 100 * MS));
        }
    }

    /** Lets time pass until a condition holds. */
    public void passUntil(String what, BooleanSupplier condition) {
        Await.until(what, () -> {
            if (condition.getAsBoolean()) {
                return true;
            }
            jump(20 * MS);
            return false;
        });
    }
}
