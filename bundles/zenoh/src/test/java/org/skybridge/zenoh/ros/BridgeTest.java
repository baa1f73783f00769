package org.skybridge.zenoh.ros;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.STRING;
import static org.skybridge.zenoh.ScriptedPeer.TOKEN;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeReplies;
import org.skybridge.testkit.FakeRequests;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.ZenohRouterProtocol;

/** zenoh-bridge-ros2dds, scripted from its source. */
public class BridgeTest {
    private static final String ENDPOINT = "ns\u00a7chatter/std_msgs\u00a7msg\u00a7String/:1:0:0,10";
    private static final String SERVICE = "ns\u00a7arm/std_srvs\u00a7srv\u00a7Trigger";
    private static final Service ARM = new Service(0, "/ns/arm", "std_srvs/srv/Trigger");

    private final Rig rig = new Rig();
    private final ScriptedPeer bridge = rig.rust().declare(TOKEN, 1, "@/b1/@ros2_lv");

    private static List<String> hex(FakeExchange.FakeInlet inlet) {
        return inlet.samples.stream()
                .map(sample -> HexFormat.of().formatHex(sample.toBytes()))
                .toList();
    }

    @Test
    public void itsPublishersAreRosTopics() {
        bridge.interest(0x79, 1, 0x33, "ns/chatter").declare(TOKEN, 2, "@/b1/@ros2_lv/MP/" + ENDPOINT);
        Topic topic = new Topic(0, "/ns/chatter", STRING, Qos.DEFAULT);
        assertEquals(List.of(topic), rig.link.exchange.offers);
        FakeExchange.FakeInlet inlet = rig.tap(topic);
        bridge.expect("final for 1", "sub ns/chatter");
        bridge.put("ns/chatter", "\0\1\0\0a");
        assertEquals(List.of("61"), hex(inlet));
        bridge.undeclare(TOKEN, 2).expect("unsub ns/chatter");
    }

    @Test
    public void aRefusedVehicleNeitherObeysABridgeNorAnswersIt() {
        Topic command = Rig.rosTopic("/uav1/fmu/in/command", HASH, Qos.DEFAULT);
        rig.rust().declare(TOKEN, 1, "@skybridge_vehicle/0%uav1%fmu/9/1");
        rig.network().claim(0, command.name());
        FakeExchange.FakeInlet inlet = rig.tap(command);
        rig.write(rig.outlet(Rig.rosTopic("/uav1/fmu/out/status", HASH, new Qos(true, true, 1))), (byte) 's');
        bridge.declare(
                TOKEN, 2, "@/b1/@ros2_lv/MP/" + ENDPOINT.replace(inToken("/ns/chatter"), inToken(command.name())));
        bridge.declare(
                TOKEN,
                3,
                "@/b1/@ros2_lv/MS/" + ENDPOINT.replace(inToken("/ns/chatter"), inToken("/uav1/fmu/out/status")));

        bridge.put("uav1/fmu/in/command", "\0\1\0\0a").put("*/fmu/in/command", "\0\1\0\0b");

        assertEquals(List.of(), hex(inlet));

        bridge.query(1, "uav1/fmu/out/status/@adv/**", 1, "").expect("end 1");
    }

    private static String inToken(String name) {
        return name.substring(1).replace('/', '\u00a7');
    }

    @Test
    public void itSeesTheGatewaysPublishersAndGetsTheirSamples() {
        Outlet outlet = rig.outlet(Rig.rosTopic("/ns/chatter", HASH, Qos.DEFAULT));
        String token = bridge.interest(0x79, 1, 0x39, "@/*/@ros2_lv/**").take().get(0);
        assertTrue(token, token.matches("token @/\\w{32}/@ros2_lv/MP/" + ENDPOINT + " for 1"));
        bridge.subscribe("ns/chatter").declare(TOKEN, 2, "@/b1/@ros2_lv/MS/" + ENDPOINT);
        rig.write(outlet, (byte) 'a');
        bridge.expect("ns/chatter \0\1\0\0a");
        assertEquals(0, bridge.puts.get(0).attachment().length);
    }

    @Test
    public void aTypedRouteOnItsKeyHasTheHeaderBothWays() {
        Topic plain = new Topic(0, "ns/chatter", "std_msgs/msg/ByteMultiArray", Qos.DEFAULT);
        FakeExchange.FakeInlet inlet = rig.tap(plain);
        Outlet outlet = rig.outlet(plain);
        bridge.declare(TOKEN, 2, "@/b1/@ros2_lv/MP/" + ENDPOINT).put("ns/chatter", "\0\1\0\0a");
        bridge.subscribe("ns/chatter").declare(TOKEN, 3, "@/b1/@ros2_lv/MS/" + ENDPOINT);
        rig.write(outlet, (byte) 'b');
        assertEquals(List.of("61"), hex(inlet));
        bridge.expect("ns/chatter \0\1\0\0b");
    }

    @Test
    public void withoutTokensTheSizeOrTheLinksKeyShowsTheHeader() {
        FakeExchange.FakeInlet number = rig.tap(new Topic(0, "n", "std_msgs/msg/Int32", Qos.DEFAULT));
        number.sampleBytes = 4;
        rig.pico().put("n", "\0\1\0\0").put("n", "\0\1\0\0\7\0\0\0");
        assertEquals(List.of("00010000", "07000000"), hex(number));

        Rig told = new Rig(new ZenohRouterProtocol(), Map.of("cdr_header", "True"));
        ScriptedPeer device = told.pico().subscribe("s");
        told.write(told.outlet(new Topic(0, "s", STRING, Qos.DEFAULT)), (byte) 'a');
        device.expect("s \0\1\0\0a");
    }

    @Test
    public void callsCrossBothWays() {
        FakeRequests requests = new FakeRequests(ARM);
        FakeReplies replies = new FakeReplies(ARM, 1, null);
        rig.network().calls().openServer(ARM, Mark.NONE, requests);
        bridge.declare(TOKEN, 2, "@/b1/@ros2_lv/SC/" + SERVICE);
        bridge.send(out -> ScriptedPeer.key(out.u8(0x3c).u8(5), "ns/arm")
                .u8(0x83)
                .u8(0x43)
                .sized(new byte[] {0, 0, 1, 0, 0, 'q'}));
        requests.calls.get(0).caller().onReply(rig.sample((byte) 'r'));
        bridge.expect("reply 5 ns/arm \0\1\0\0r", "end 5");

        bridge.declare(TOKEN, 3, "@/b1/@ros2_lv/SS/" + SERVICE);
        assertTrue(rig.network().calls().openClient(ARM, replies).offer(1, rig.sample((byte) 'q'), Long.MAX_VALUE));
        bridge.expect("query ns/arm?");
        bridge.reply(bridge.lastRequestId, "ns/arm", "\0\1\0\0r");
        assertEquals('r', replies.replies.get(0).sample().toBytes()[0]);
    }
}
