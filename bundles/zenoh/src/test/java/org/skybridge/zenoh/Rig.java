package org.skybridge.zenoh;

import static org.junit.Assert.assertTrue;

import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Router;
import org.skybridge.router.RuleRouter;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeLink;

/** One engine on a fake link. The real router judges its vehicles. */
public final class Rig {
    public static final long MILLISECOND = 1_000_000;
    public static final long SECOND = 1000 * MILLISECOND;
    public static final String HASH = "RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18";
    public static final String STRING = "std_msgs/msg/String";

    public final FakeLink link = new FakeLink();
    public final Router router = new RuleRouter(loopOf(link));
    public final Engine engine;

    private int clients;

    public Rig() {
        this(new ZenohRouterProtocol(), Map.of());
    }

    public Rig(Protocol protocol, Map<String, String> options) {
        LinkSpec spec = new LinkSpec("test", protocol.info().name(), List.of(), null, "", options);
        link.exchange.judge = router.attach(spec, link.health);
        engine = protocol.prepare(spec, Map.of()).apply(link);
    }

    /** As much of a loop as the router needs to judge claims, on the link's clock. */
    private static Loop loopOf(FakeLink link) {
        return (Loop) Proxy.newProxyInstance(
                Rig.class.getClassLoader(),
                new Class<?>[] {Loop.class},
                (loop, method, args) -> switch (method.getName()) {
                    case "nowNs", "clockNs", "arrivalNs" -> link.nowNs();
                    case "task" -> link.task((String) args[0], (Runnable) args[1]);
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    public static String rosKey(String name, String hash) {
        return "0" + name + "/std_msgs::msg::dds_::String_/" + hash;
    }

    public static Topic rosTopic(String name, String hash, Qos qos) {
        return new Topic(0, name, STRING, hash, qos);
    }

    public ScriptedPeer unopened() {
        return new ScriptedPeer(link, engine, "client" + ++clients);
    }

    public ScriptedPeer at(String address) {
        return new ScriptedPeer(link, engine, address);
    }

    public ScriptedPeer pico() {
        return unopened().openAsPico(clients);
    }

    public ScriptedPeer rust() {
        return unopened().openAsRust(clients);
    }

    public Network network() {
        return link.exchange.network;
    }

    public Outlet outlet(Topic topic) {
        Outlet outlet = network().openOutlet(topic, Mark.NONE, () -> {});
        link.endTurn();
        return outlet;
    }

    public FakeExchange.FakeInlet tap(Topic topic) {
        FakeExchange.FakeInlet inlet = new FakeExchange.FakeInlet(topic);
        network().subscribe(topic, inlet);
        link.endTurn();
        return inlet;
    }

    public Sample sample(byte... body) {
        return new Sample()
                .wrap(ByteBuffer.wrap(body), 0, body.length)
                .stamp(Sample.Encoding.CDR_LE, 1, 1, link.nowNs());
    }

    public void write(Outlet outlet, byte... body) {
        assertTrue(outlet.offer(sample(body), Long.MAX_VALUE));
    }

    /** Lets time pass while these clients show signs of life. */
    public void pass(int seconds, ScriptedPeer... living) {
        for (int i = 0; i < seconds; i++) {
            Arrays.stream(living).forEach(client -> client.raw("04"));
            link.advance(SECOND);
        }
    }

    public long dropped(String reason) {
        return link.health.drops(reason).value();
    }
}
