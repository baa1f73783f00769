package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.CallFollower;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.bag.BagFolder;
import org.skybridge.record.bag.Damage;
import org.skybridge.record.capture.GatewayView;
import org.skybridge.record.capture.Recording;
import org.skybridge.record.export.BagCommand;
import org.skybridge.record.export.Console;
import org.skybridge.record.replay.Replay;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.HandoverShelf;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.types.TypeLibrary;

/** A recorder and a replay on a real registry and a real loop. The recorder's clock is the test's. */
public abstract class RecorderFixture implements GatewayView {
    static final String INT32 = "std_msgs/msg/Int32";
    static final Duration PATIENCE = Duration.ofSeconds(60);

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    final AtomicLong clockNs = new AtomicLong(1);
    final FakeBuffers spoolBuffers = new FakeBuffers();
    final FakeBuffers ringBuffers = new FakeBuffers();
    final TypeLibrary types = new TypeLibrary("");
    final List<RouteInfo> routes = new CopyOnWriteArrayList<>();
    final HandoverShelf handover = new HandoverShelf();
    TopicRegistry registry;
    final Set<String> offers = ConcurrentHashMap.newKeySet();
    final List<CallFollower> callFollowers = new CopyOnWriteArrayList<>();
    GatewayRecorder recorder;
    Path file;
    SelectorLoop clock;

    /** What a replay did. Each sample is its topic and its bytes in hexadecimal. */
    record Played(
            int status,
            String text,
            List<Plan> plans,
            List<String> samples,
            List<Long> timesNs,
            List<TopicInfo> topics) {}

    @Before
    public void open() throws IOException {
        clock = new SelectorLoop(clockNs::get, new BufferBudget(0));
        registry = new TopicRegistry(ringBuffers, clock::clockNs);
        startRecorder();
        file = folder.getRoot().toPath().resolve("flight.mcap");
    }

    void startRecorder() {
        recorder = new GatewayRecorder(new Recording.Context(clock, spoolBuffers, this), handover);
        recorder.bind(registry);
    }

    @After
    public void close() throws InterruptedException {
        recorder.close(PATIENCE);
        clock.close();
        assertEquals(0, spoolBuffers.used.get());
    }

    @Override
    public MessageType type(TopicId id, String name, int bytes) {
        return types.layoutOf(id, name, bytes);
    }

    @Override
    public Set<String> offers() {
        return offers;
    }

    @Override
    public void showCalls(CallFollower calls) {
        callFollowers.add(calls);
    }

    @Override
    public void stopShowingCalls(CallFollower calls) {
        callFollowers.remove(calls);
    }

    void call(boolean isReply, byte... body) {
        Service arm = new Service(0, "/ap/arm_motors", "ardupilot_msgs/srv/ArmMotors");
        callFollowers.forEach(calls -> calls.onCall("fc", "1", arm, isReply, sample(body), clock.clockNs()));
    }

    Path path(String name) {
        return folder.getRoot().toPath().resolve(name);
    }

    /** What {@code skybridge bag} printed. */
    record Printed(int status, String out, String err) {
        List<String> lines() {
            assertEquals(err, 0, status);
            return out.lines().toList();
        }
    }

    Printed bag(Object... words) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = new BagCommand(
                        types, path(""), new Console(out, new PrintStream(err, true, StandardCharsets.UTF_8)))
                .run(Stream.of(words).map(String::valueOf).toList());
        return new Printed(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    /** Each sample as its topic and its bytes in hexadecimal. */
    List<String> samplesIn(Path recording) throws IOException, InterruptedException {
        List<String> samples = new ArrayList<>();
        try (Bag bag = Bag.open(BagFolder.files(List.of(recording)), path(""))) {
            Sample body = new Sample();
            Damage damage = bag.read(Set.copyOf(bag.channels()), 0, Long.MAX_VALUE, (message, offsetNs) -> {
                assertTrue(message.wrapCdr(body));
                samples.add(message.channel().topic() + " " + HexFormat.of().formatHex(body.toBytes()));
            });
            assertTrue(damage.toString(), damage.isEmpty());
        }
        return samples;
    }

    /** Runs a peer on one of this module's scripts, and returns what it printed. */
    List<String> script(Map<String, String> environment, Object program, String resource, Object... arguments)
            throws Exception {
        List<String> line = new ArrayList<>(List.of(
                program.toString(),
                Path.of(getClass().getResource(resource).toURI()).toString()));
        Stream.of(arguments).map(String::valueOf).forEach(line::add);
        ProcessBuilder builder = new ProcessBuilder(line).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process peer = builder.start();
        String text = new String(peer.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(text, 0, peer.waitFor());
        return text.lines().toList();
    }

    @Override
    public List<RouteInfo> routes() {
        return routes;
    }

    @Override
    public Set<String> deviceLinks() {
        return Set.of("mcus");
    }

    String command(String... words) throws IOException, InterruptedException {
        return new RecordCommand(recorder).run(folder.getRoot().toPath(), List.of(words));
    }

    Publisher advertise(String topic, String type, Qos qos) {
        return registry.advertise(new TopicId("fc", "1", 0, topic, 0), new TopicSpec(type, TopicSpec.VARIABLE, qos));
    }

    Publisher advertise(String topic) {
        return advertise(topic, INT32, new Qos(false, false, 1));
    }

    void route(String topic, String to) {
        routes.add(new RouteInfo("ros", topic, to, topic, INT32, Qos.DEFAULT, "", 0, 0, Map.of()));
    }

    static Sample sample(byte[] body) {
        return new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
    }

    static void publish(Publisher publisher, int from, int to) {
        for (int value = from; value < to; value++) {
            assertTrue(publisher.publish(sample(ByteBuffer.allocate(4)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(value)
                    .array())));
        }
    }

    static List<String> expected(String topic, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(value -> topic + " " + HexFormat.of().toHexDigits(Integer.reverseBytes(value)))
                .toList();
    }

    void awaitWritten(long samples) {
        Await.until(samples + " samples in the file", () -> recorder.status().samples() == samples);
    }

    Played replay(Path recording, String... options) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(recording.toString(), "--wait", "0"));
        arguments.addAll(List.of(options));
        List<Plan> plans = new ArrayList<>();
        Object lenient = Proxy.newProxyInstance(
                Links.class.getClassLoader(), new Class<?>[] {Protocol.class}, (proxy, method, args) -> null);
        Links links = (Links) Proxy.newProxyInstance(
                Links.class.getClassLoader(),
                new Class<?>[] {Links.class},
                (proxy, method, args) -> method.getName().equals("protocol")
                        ? lenient
                        : method.getName().equals("apply") && plans.add((Plan) args[0]));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(text, true, StandardCharsets.UTF_8);
        List<String> samples = new ArrayList<>();
        List<Long> timesNs = new ArrayList<>();
        TopicRegistry target = new TopicRegistry(new FakeBuffers(), System::nanoTime);
        Set<TopicId> heard = new HashSet<>();
        target.listen(id -> {
            if (heard.add(id)) {
                Subscription reader = target.subscribe(TopicId.fromLocal(id.name()), "test");
                Sample sample = new Sample();
                reader.onPublishInline(() -> {
                    reader.update(sample);
                    samples.add(id.name() + " " + HexFormat.of().formatHex(sample.toBytes())
                            + (sample.encoding() == Sample.Encoding.CDR_BE ? " BE" : ""));
                    timesNs.add(sample.receivedNs());
                });
            }
        });
        try (SelectorLoop loop = new SelectorLoop(System::nanoTime, new BufferBudget(0))) {
            AtomicBoolean done = new AtomicBoolean();
            Thread turning = new Thread(() -> {
                while (!done.get()) {
                    loop.yield(PATIENCE.toNanos());
                }
            });
            turning.start();
            try {
                int status = new Replay(links, target, loop, types, path(""), List::of, out, out)
                        .run(arguments, Map.of("ROS_DOMAIN_ID", "7"));
                return new Played(
                        status, text.toString(StandardCharsets.UTF_8), plans, samples, timesNs, target.topics());
            } finally {
                loop.post("end", () -> done.set(true));
                turning.join();
            }
        }
    }
}
