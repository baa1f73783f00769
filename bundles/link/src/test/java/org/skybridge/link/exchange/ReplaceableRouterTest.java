package org.skybridge.link.exchange;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.CallNetwork;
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
import org.skybridge.router.RuleRouter;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.FakeHealth;

/** Real routers replace each other under a scripted device link and network. A sample is one number. */
public class ReplaceableRouterTest {
    private static final long MS = 1_000_000;
    private static final Topic COMMAND = new Topic(0, "/fmu/in/cmd", "p/msg/T", new Qos(true, false, 100));
    private static final Topic HOME = new Topic(0, "/fmu/out/home", "p/msg/T", new Qos(true, true, 1));
    private static final Service ARM = new Service(0, "/fmu/vehicle_command", "p/srv/S");

    private final AtomicLong clockNs = new AtomicLong();
    private final BufferBudget buffers = new BufferBudget(64 << 20);
    private final FakeHealth health = new FakeHealth();
    private final Ros ros = new Ros();
    private SelectorLoop loop;
    private TopicRegistry registry;
    private ReplaceableRouter links;
    private WeakReference<Object> router;
    private Router.Attachment fc;
    private Router.Attachment rosLink;

    private static int number(Sample sample) {
        return sample.buffer().get(sample.offset());
    }

    private class Recorder implements Outlet {
        final List<Integer> got = new ArrayList<>();
        boolean room = true;

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            return room && got.add(number(sample));
        }

        @Override
        public boolean wanted() {
            return true;
        }

        @Override
        public void withhold() {
            ros.events.add("withhold");
        }

        @Override
        public void restore() {}

        @Override
        public void close() {
            ros.events.add("close writer");
        }
    }

    private final class Ros implements Network, CallNetwork {
        final List<String> events = new ArrayList<>();
        Recorder outlet;
        Inlet inlet;
        Requests requests;

        @Override
        public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
            events.add("open writer");
            outlet = new Recorder();
            return outlet;
        }

        @Override
        public Handle subscribe(Topic topic, Inlet fed) {
            events.add("open reader");
            inlet = fed;
            return () -> events.add("close reader");
        }

        @Override
        public CallNetwork calls() {
            return this;
        }

        @Override
        public Handle openServer(Service service, Mark mark, Requests calls) {
            events.add("open server");
            requests = calls;
            return () -> events.add("close server");
        }

        @Override
        public Client openClient(Service service, Replies replies) {
            throw new AssertionError("no device calls");
        }
    }

    @Before
    public void start() throws IOException {
        loop = new SelectorLoop(clockNs::get, buffers);
        loop.yield(0);
        registry = new TopicRegistry(buffers, loop::clockNs);
        links = new ReplaceableRouter(loop);
        startRouter();
        fc = links.attach(spec("fc"), health);
        rosLink = links.attach(spec("ros"), health);
        rosLink.serve(ros);
        links.apply(new Plan(
                List.of(),
                List.of(
                        Rule.of("fc", "ros", TopicPattern.ALL, Rule.Kind.ALLOW, "test"),
                        Rule.of("ros", "fc", TopicPattern.ALL, Rule.Kind.ALLOW, "test")),
                0));
    }

    @After
    public void stop() {
        assertEquals(
                List.of(),
                loop.info().work().stream().filter(work -> work.faults() > 0).toList());
        loop.close();
    }

    private static LinkSpec spec(String name) {
        return new LinkSpec(name, "test", List.of(), null, "", Map.of());
    }

    private void startRouter() {
        RuleRouter next = new RuleRouter(loop);
        next.useRegistry(registry);
        links.bind(next);
        router = new WeakReference<>(next);
        pass(MS);
    }

    private void update() {
        links.unbind();
        pass(20 * MS);
        startRouter();
    }

    private void pass(long nanos) {
        clockNs.addAndGet(nanos);
        loop.yield(0);
    }

    private Sample sample(int number) {
        return new Sample()
                .wrap(ByteBuffer.wrap(new byte[] {(byte) number}), 0, 1)
                .stamp(Sample.Encoding.CDR_LE, 1, number, loop.nowNs());
    }

    private Recorder read(Device device) {
        Recorder reader = new Recorder();
        Handle unused = device.openReader(COMMAND, "", reader);
        pass(MS);
        return reader;
    }

    @Test
    public void noSampleIsLostOrRepeatedAndTheNetworkNoticesNothing() {
        Device vehicle = fc.openDevice("a", 1);
        Recorder commands = read(vehicle);
        Inlet home = vehicle.openWriter(HOME, "");
        home.publish(sample(7));
        Mark mark = rosLink.mark();
        commands.room = false;
        ros.inlet.publish(sample(1));
        ros.inlet.publish(sample(2));
        Sample inTheSocket = sample(3);
        update();
        ros.inlet.publish(inTheSocket);
        update();
        commands.room = true;
        fc.resume();
        pass(MS);
        home.publish(sample(8));

        assertEquals(List.of(1, 2, 3), commands.got);
        assertEquals(List.of(7, 8), ros.outlet.got);
        assertEquals(List.of("open reader", "open writer"), ros.events);
        assertEquals(mark, rosLink.mark());
        assertEquals(Map.of(), health.dropped());
    }

    @Test
    public void callsThatWaitForTheServerOrForItsReplyAreAnswered() {
        List<Long> taken = new ArrayList<>();
        List<Integer> answers = new ArrayList<>();
        Replies replies = fc.openDevice("a", 1).openServer(ARM, "", 1, (call, request, expiresNs) -> taken.add(call));
        pass(MS);
        ros.requests.call(sample(1), reply -> answers.add(number(reply)));
        ros.requests.call(sample(2), reply -> answers.add(10 + number(reply)));
        update();
        assertEquals(1, taken.size());
        replies.reply(taken.get(0), sample(3));
        pass(MS);
        replies.reply(taken.get(1), sample(4));

        assertEquals(List.of(3, 14), answers);
        assertEquals(List.of("open server"), ros.events);
        assertEquals(Map.of(), health.dropped());
    }

    @Test
    public void theVehicleThatHeldTheCommandsKeepsThemThoughItConnectedLater() {
        Device refused = fc.openDevice("a", 1, "10.0.0.2");
        Device holder = fc.openDevice("b", 1, "10.0.0.2");
        Recorder right = read(holder);
        holder.heard(loop.nowNs());
        Recorder wrong = read(refused);
        Inlet status = refused.openWriter(HOME, "");
        update();
        ros.inlet.publish(sample(1));
        status.publish(sample(2));

        assertEquals(List.of(List.of(1), List.of()), List.of(right.got, wrong.got));
        assertEquals(List.of("open reader"), ros.events);
    }

    @Test
    public void anEngineThatKeepsItsOwnSamplesFromARefusedDeviceFollowsEveryRouter() {
        Map<Device, Boolean> refused = new LinkedHashMap<>();
        Function<String, Device> claiming = name -> {
            Device device = fc.openDevice(name, 0);
            device.onRefusalChanged(() -> refused.put(device, device.isRefused()));
            device.claim(COMMAND);
            refused.put(device, device.isRefused());
            return device;
        };
        Device holder = claiming.apply("a");
        Device second = claiming.apply("b");
        links.unbind();
        Device unjudged = claiming.apply("c");
        assertEquals(Map.of(holder, false, second, true, unjudged, true), refused);
        holder.close();
        refused.remove(holder);
        startRouter();
        assertEquals(Map.of(second, false, unjudged, true), refused);
        second.close();
        assertEquals(false, refused.get(unjudged));
    }

    @Test
    public void whatHappensWhileThereIsNoRouterIsCountedOrTakesEffectLater() {
        Device gone = fc.openDevice("a", 1);
        read(gone).room = false;
        Inlet home = gone.openWriter(HOME, "");
        ros.inlet.publish(sample(1));
        links.unbind();
        assertEquals("the router", links.waitingFor());
        assertThrows(RefusedException.class, () -> links.attach(spec("new"), health));
        home.publish(sample(2));
        gone.close();
        Recorder later = read(fc.openDevice("b", 2));
        startRouter();
        ros.inlet.publish(sample(3));

        assertEquals(List.of(3), later.got);
        assertEquals(List.of("open reader", "open writer", "close writer"), ros.events);
        assertEquals(Map.of("no_router", 1L, "route_closed", 1L), health.dropped());
        assertEquals(1, registry.topics().size());
    }

    @Test
    public void linksThatStopWhileTheRouterIsAwayLeaveNothingInTheRegistry() {
        Device vehicle = fc.openDevice("a", 1);
        vehicle.openWriter(HOME, "").publish(sample(1));
        Recorder unused = read(vehicle);
        links.unbind();
        fc.close();
        rosLink.close();
        links = new ReplaceableRouter(loop);
        links.attach(spec("local"), health);
        startRouter();

        assertEquals(List.of(), registry.topics());
    }

    @Test
    public void callsStillPassOverTheSessionThatARebootLeftBehind() {
        Service reset = new Service(0, "/reset", "p/srv/S");
        List<String> called = new ArrayList<>();
        for (String name : List.of("old", "new")) {
            Device board = fc.openDevice(name, 1);
            board.heard(loop.nowNs());
            Replies unused = board.openServer(reset, "", 1, (call, request, expiresNs) -> called.add(name));
            pass(MS);
        }
        update();
        ros.requests.call(sample(1), reply -> {});

        assertEquals(List.of("new"), called);
    }

    @Test
    public void nothingKeepsAStoppedRouterInMemory() {
        Device vehicle = fc.openDevice("a", 1);
        DropReport drops = vehicle.dropsOf(COMMAND.name());
        drops.dropped(DropReason.TOO_OLD, 1);
        Recorder commands = read(vehicle);
        Device closed = fc.openDevice("b", 2);
        closed.close();
        links.unbind();
        pass(MS);

        Await.until("the router is collected", () -> {
            System.gc();
            return router.get() == null;
        });
        drops.dropped(DropReason.TOO_OLD, 1);
        assertFalse(closed.isRefused());
        assertEquals(List.of(), commands.got);
    }
}
