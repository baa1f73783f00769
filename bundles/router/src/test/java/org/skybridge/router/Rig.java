package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.Rule;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.FakeHandover;
import org.skybridge.testkit.FakeHealth;
import org.skybridge.types.TypeLibrary;

/** The real loop, registry and router on a virtual clock, with recorders for links. A sample is one number. */
final class Rig implements AutoCloseable {
    static final long MS = 1_000_000;
    static final String TYPE = "pkg/msg/T";
    static final Qos VOLATILE = new Qos(false, false, 2);
    static final Qos DURABLE = new Qos(false, true, 1);

    /** A sink that takes as many samples as it has room for. */
    static class Recorder implements Outlet {
        final List<Integer> got = new ArrayList<>();
        final List<Integer> history = new ArrayList<>();
        final List<String> calls = new ArrayList<>();
        Topic topic;
        Runnable onDemand;
        boolean wanted = true;
        int room = Integer.MAX_VALUE;
        int length;
        long expiresNs;

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            if (room == 0) {
                return false;
            }
            room--;
            length = sample.length();
            this.expiresNs = expiresNs;
            got.add(sample.buffer().getInt(sample.offset()));
            return true;
        }

        @Override
        public boolean offerHistory(Sample sample) {
            boolean taken = offer(sample, Long.MAX_VALUE);
            return taken && history.add(sample.buffer().getInt(sample.offset()));
        }

        @Override
        public boolean wanted() {
            return wanted;
        }

        @Override
        public void withhold() {
            calls.add("withhold");
        }

        @Override
        public void restore() {
            calls.add("restore");
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }

    static class FakeNetwork implements Network {
        final List<Recorder> outlets = new ArrayList<>();
        final Map<Topic, Inlet> subscriptions = new LinkedHashMap<>();
        Router.Attachment exchange;
        int subscribed;
        Runnable onOpen = () -> {};

        @Override
        public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
            onOpen.run();
            Recorder outlet = new Recorder();
            outlet.topic = topic;
            outlet.onDemand = onDemand;
            outlets.add(outlet);
            return outlet;
        }

        @Override
        public Handle subscribe(Topic topic, Inlet inlet) {
            subscribed++;
            assertNull(subscriptions.put(topic, inlet));
            return () -> subscriptions.remove(topic);
        }

        Recorder outlet(String name) {
            return one(outlets.stream().filter(o -> o.topic.name().equals(name)).toList());
        }

        Inlet inlet(String name) {
            return subscriptions.get(one(subscriptions.keySet().stream()
                    .filter(t -> t.name().equals(name))
                    .toList()));
        }
    }

    final AtomicLong clockNs = new AtomicLong();
    final BufferBudget buffers = new BufferBudget(64 << 20);
    final SelectorLoop loop;
    final RuleRouter router;
    final FakeHealth health = new FakeHealth();
    final Map<String, LinkSpec> specs = new LinkedHashMap<>();
    TopicRegistry registry;

    private final FakeHandover handover = new FakeHandover();
    private final Sample sample = new Sample();
    private final ByteBuffer bytes = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);

    Rig() {
        try {
            loop = new SelectorLoop(clockNs::get, buffers);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        loop.yield(0);
        router = new RuleRouter(loop);
        link(TopicId.LOCAL);
        startRegistry();
    }

    static <T> T one(List<T> items) {
        assertEquals(items.toString(), 1, items.size());
        return items.get(0);
    }

    /** Gives the router one definition, such as {@code pkg/msg/T.msg}. */
    void define(String file, String text) {
        try {
            Path folder = Files.createTempDirectory(Path.of("target"), "types");
            Files.createDirectories(folder.resolve(file).getParent());
            Files.writeString(folder.resolve(file), text);
            TypeLibrary types = new TypeLibrary("");
            assertEquals(List.of(), types.load(List.of(folder)));
            router.useTypes(types);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void startRegistry() {
        registry = new TopicRegistry(buffers, loop::clockNs);
        registry.collect(handover);
        router.useRegistry(registry);
    }

    void stopRegistry() {
        registry.beginHandover();
        router.useRegistry(null);
        registry.leave(handover);
    }

    Router.Attachment link(String name) {
        return link(name, null, "");
    }

    Router.Attachment link(String name, Integer domain, String namespace) {
        LinkSpec spec = new LinkSpec(name, "test", List.of(), domain, namespace, Map.of());
        specs.put(name, spec);
        return router.attach(spec, health);
    }

    FakeNetwork network(String name) {
        return network(name, null);
    }

    FakeNetwork network(String name, Integer domain) {
        FakeNetwork network = new FakeNetwork();
        network.exchange = link(name, domain, "");
        network.exchange.serve(network);
        return network;
    }

    static Rule rule(String from, String to, String topic) {
        return rule(from, to, topic, topic, Rule.Limits.DEFAULT);
    }

    static Rule rule(String from, String to, String topic, String as, Rule.Limits limits) {
        return new Rule(
                from, to, TopicPattern.parse(topic), TopicPattern.parse(as), "", Rule.Kind.ALLOW, limits, "test");
    }

    void apply(Rule... rules) {
        router.apply(new Plan(List.copyOf(specs.values()), List.of(rules), 0));
        turn();
    }

    /** What a file with no routes gives for one device link and one ROS link. */
    void applyDefault(String devices, String ros) {
        String local = TopicId.LOCAL;
        String[][] pairs = {
            {devices, ros},
            {ros, devices},
            {devices, devices},
            {devices, local},
            {local, devices},
            {ros, local},
            {local, ros}
        };
        apply(Arrays.stream(pairs)
                .map(p -> Rule.of(p[0], p[1], TopicPattern.ALL, Rule.Kind.DEFAULT, "default"))
                .toArray(Rule[]::new));
    }

    static Topic topic(String name, Qos qos) {
        return new Topic(0, name, TYPE, qos);
    }

    Recorder read(Device device, Topic topic) {
        Recorder reader = new Recorder();
        Handle unused = device.openReader(topic, "", reader);
        turn();
        return reader;
    }

    Sample sample(int number, int length, long receivedNs) {
        return sample.wrap(bytes.putInt(0, number), 0, length).stamp(Sample.Encoding.CDR_LE, 1, number, receivedNs);
    }

    void publish(Inlet inlet, int... numbers) {
        for (int number : numbers) {
            inlet.publish(sample(number, 4, loop.nowNs()));
        }
    }

    void turn() {
        loop.yield(0);
    }

    /** Moves the clock on in steps of at most 10 ms, while the devices given keep speaking. */
    void pass(long nanos, Device... speaking) {
        for (long left = nanos; left > 0; left -= 10 * MS) {
            clockNs.addAndGet(Math.min(left, 10 * MS));
            turn();
            for (Device device : speaking) {
                device.heard(loop.nowNs());
            }
        }
    }

    @Override
    public void close() {
        List<LoopInfo.Work> faulty =
                loop.info().work().stream().filter(work -> work.faults() > 0).toList();
        router.close();
        loop.close();
        assertEquals(List.of(), faulty);
    }
}
