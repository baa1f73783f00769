package org.skybridge.zenoh;

import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeLink;

/** One engine on a fake link. */
final class Rig {
    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;
    static final String HASH = "RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18";
    static final String STRING = "std_msgs/msg/String";

    final FakeLink link = new FakeLink();
    final Engine engine;

    private int clients;

    Rig() {
        this(new RouterProtocol(), Map.of());
    }

    Rig(Protocol protocol, Map<String, String> options) {
        LinkSpec spec = new LinkSpec("test", protocol.info().name(), List.of(), null, "", options);
        engine = protocol.prepare(spec, Map.of()).apply(link);
    }

    static String rosKey(String name, String hash) {
        return "0" + name + "/std_msgs::msg::dds_::String_/" + hash;
    }

    static Topic rosTopic(String name, String hash, Qos qos) {
        return new Topic(0, name, STRING, hash, qos);
    }

    Client unopened() {
        return new Client(link, engine, "client" + ++clients);
    }

    Client pico() {
        return unopened().openAsPico(clients);
    }

    Client rust() {
        return unopened().openAsRust(clients);
    }

    Network network() {
        return link.exchange.network;
    }

    Outlet outlet(Topic topic) {
        Outlet outlet = network().openOutlet(topic, Mark.NONE, () -> {});
        link.endTurn();
        return outlet;
    }

    FakeExchange.FakeInlet tap(Topic topic) {
        FakeExchange.FakeInlet inlet = new FakeExchange.FakeInlet(topic);
        network().subscribe(topic, inlet);
        link.endTurn();
        return inlet;
    }

    Sample sample(byte... body) {
        return new Sample()
                .wrap(ByteBuffer.wrap(body), 0, body.length)
                .stamp(Sample.Encoding.CDR_LE, 1, 1, link.nowNs());
    }

    void write(Outlet outlet, byte... body) {
        assertTrue(outlet.offer(sample(body), Long.MAX_VALUE));
    }

    /** Lets time pass while these clients show signs of life. */
    void pass(int seconds, Client... living) {
        for (int i = 0; i < seconds; i++) {
            Arrays.stream(living).forEach(client -> client.raw("04"));
            link.advance(SECOND);
        }
    }

    long dropped(String reason) {
        return link.health.drops(reason).value();
    }
}
