package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Sink;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.wire.Xrce;

/** Many devices on one link: who is admitted, what they are called, and who follows whom. */
public class FleetTest {
    private static final String COMMAND = "rt/fmu/in/c";

    @Test
    public void listedDevicesGetTheirNamespacesAndOthersNoSession() {
        AgentRig rig = new AgentRig(
                Map.of("devices", "10.0.0.2 as /uav1; 10.1.0.0/16 KEY 1 as uav2/; [fe80::1]; /dev/ttyS1 as /s; key 7"),
                Map.of());
        Map.of("10.0.0.2:9", "/uav1/a", "10.1.2.3:9", "/uav2/a", "[fe80:0:0:0:0:0:0:1%2]:9", "/a", "/dev/ttyS1", "/s/a")
                .forEach((address, topic) -> {
                    rig.readyDevice(address);
                    assertEquals(topic, rig.last().writers.get(0).topic.name());
                });
        assertEquals(Xrce.OK, welcome(rig.device("10.9.9.9:9").hello(7)));
        assertEquals(Xrce.DENIED, welcome(rig.device("10.0.0.20:9").hello(1)));
        assertEquals(Xrce.DENIED, welcome(rig.device("10.1.2.3:10").hello(2)));
        assertEquals(5, rig.engine.sessions().size());
    }

    @Test
    public void badOptionsAreRefusedByName() {
        Map.of(
                        "devices",
                                List.of(
                                        "",
                                        "host.example",
                                        "10.0.0.256",
                                        "10.0.0.1:80",
                                        "10.0.0.0/33",
                                        "as /a",
                                        "key 0",
                                        "key 1 as /1a",
                                        "1.2.3.4;"),
                        "remap", List.of("a", "a:=", "~/a:=b", "__ns:=a", "__node:=a/b", "__log:=a", "/*:=/b", "a:=/"),
                        "clock", List.of("clock", "/", "/a b"))
                .forEach((key, values) -> values.forEach(value -> assertThrows(
                        value, RefusedException.class, () -> new AgentProtocol().checkOption(key, value))));
    }

    @Test
    public void remappingCoversTopicsServicesAndNodes() {
        DeviceNames names = new DeviceNames(
                "",
                AgentOptions.remaps(
                        "a:=b; /c:=/d; /ns/e:=f; rosservice://g:=h; other:i:=j; talker:/k:=l; talker:rostopic:///m:=n; __ns:=/ns; talker:__node:=mouth"));
        Map.of(
                        "/a", "/ns/b", "/c", "/d", "/e", "/ns/f", "/g", "/ns/g", "/i", "/ns/i", "/k", "/ns/l", "/m",
                        "/ns/n", "plain", "plain")
                .forEach((from, to) -> assertEquals(to, names.topic("talker", from)));
        assertEquals("/ns/h", names.service("talker", "/g"));
        assertEquals("/ns/own/mouth", names.node("/own/talker"));
        assertEquals("/ns/ear", names.node("ear"));
        assertEquals("", names.node(""));
    }

    @Test
    public void theRouterIsToldOfRenamedTopicsAndGivenAProbe() {
        AgentRig rig = new AgentRig(Map.of("remap", "/ap/cmd_vel:=cmd_vel; __ns:=/rover"), Map.of());
        ScriptedDevice device = vehicle(rig, "10.0.0.2:1");
        rig.last().probe.run();

        assertEquals(Map.of("/ap/cmd_vel", "/cmd_vel"), rig.link.exchange.renamed);
        assertEquals(1, device.take(Xrce.HEARTBEAT).size());
    }

    @Test
    public void aSessionThatARebootLeftBehindTakesNoFramesFromANewPlace() {
        AgentRig rig = new AgentRig();
        ScriptedDevice old = vehicle(rig, "10.0.0.2:1");
        ScriptedDevice rebooted = vehicle(rig, "10.0.0.2:2");
        ByteBuffer ping = ByteBuffer.wrap(ScriptedDevice.PING).order(ByteOrder.LITTLE_ENDIAN);
        assertTrue(rig.engine.continues(rebooted.peer, ping, "10.0.0.2:3"));
        assertFalse(rig.engine.continues(old.peer, ping, "10.0.0.2:3"));

        rig.engine.close();
        AgentRig updated = new AgentRig(Map.of(), Map.of(), rig.link.store, rig.link.nowNs());
        assertFalse(updated.engine.continues(old.peer, ping, "10.0.0.2:3"));
        updated.link.deliver(updated.engine, old.peer, ScriptedDevice.PING);
        assertTrue("it is another vehicle after all", updated.engine.continues(old.peer, ping, "10.0.0.2:3"));
    }

    @Test
    public void aStragglerFromBeforeARebootDoesNotReviveItsSession() {
        AgentRig rig = new AgentRig();
        ScriptedDevice old = vehicle(rig, "10.0.0.2:1");
        vehicle(rig, "10.0.0.2:2");
        ByteBuffer ping = ByteBuffer.wrap(ScriptedDevice.PING).order(ByteOrder.LITTLE_ENDIAN);
        old.send(ScriptedDevice.PING);
        assertFalse(rig.engine.continues(old.peer, ping, "10.0.0.2:3"));

        rig.link.advance(SessionIdentity.COPY_NS);
        assertFalse(rig.engine.continues(old.peer, ping, "10.0.0.2:3"));
        old.send(ScriptedDevice.PING);
        assertTrue("it is another vehicle after all", rig.engine.continues(old.peer, ping, "10.0.0.2:3"));
    }

    @Test
    public void aLateCopyOfCreateClientDoesNotLeaveTheDeviceInAnEmptySession() {

        AgentRig rig = new AgentRig();
        ScriptedDevice device = rig.readyDevice("10.0.0.2:1");
        device.send(XrceWire.hello(1));
        assertEquals("an early copy is ignored", 1, rig.engine.sessions().get(0).writers());
        rig.link.advance(SECOND);
        device.send(XrceWire.hello(1));
        device.send(Bytes.hex("81000000 0b010500 06000600 80"));
        assertEquals(List.of(), rig.engine.sessions());
    }

    @Test
    public void aDeviceThatBeginsAgainFromTheSamePortKeepsItsNewSession() {
        AgentRig rig = new AgentRig();
        ScriptedDevice device = rig.readyDevice("10.0.0.2:1");
        rig.link.advance(SECOND);
        device.hello(1).send(Bytes.hex("81000000 0b010500 00000000 80"));
        device.declare().send(ScriptedDevice.write(1, 0, new byte[4]));
        assertEquals(1, rig.last().writers.get(0).count);
    }

    @Test
    public void theTimeFollowsASimulatorsClockOnceThatHasSpoken() {
        AgentRig rig = new AgentRig(Map.of("clock", "/clock"), Map.of());
        Sink clock = rig.sink();
        ScriptedDevice device = rig.device("d").hello(1);
        device.send(ScriptedDevice.timestamp(SECOND));
        assertEquals(List.of(), device.take(Xrce.TIMESTAMP_REPLY));
        clock.offer(XrceWire.sample(Bytes.hex("07000000 09000000")), Long.MAX_VALUE);
        rig.link.advance(SECOND);
        device.send(ScriptedDevice.timestamp(SECOND));
        assertEquals(
                "0700000009000000".repeat(2) + "0100000000000000",
                device.take(Xrce.TIMESTAMP_REPLY).get(0).hex());
    }

    @Test
    public void onlyAnOpeningFrameIsRecognised() {
        Predicate<byte[]> recognised = frame -> new AgentProtocol().recognises(ByteBuffer.wrap(frame));
        assertTrue(recognised.test(ScriptedDevice.PING_OUTSIDE) && recognised.test(XrceWire.hello(1)));
        assertFalse(
                recognised.test(ScriptedDevice.PING) || recognised.test(new byte[40]) || recognised.test(new byte[0]));
    }

    private static int welcome(ScriptedDevice device) {
        return device.take(Xrce.STATUS_AGENT).get(0).payload()[0] & 0xFF;
    }

    private static ScriptedDevice vehicle(AgentRig rig, String address) {
        rig.link.advance(MS);
        return declare(rig.device(address).hello(1));
    }

    /** Its reader comes before its writer, as PX4's do. */
    private static ScriptedDevice declare(ScriptedDevice device) {
        device.create(0x11, 4, "<dds><participant/></dds>", 0);
        device.create(0x12, 4, ScriptedDevice.TOPIC, 0x11);
        device.create(0x22, 4, ScriptedDevice.TOPIC.replace("rt/a", COMMAND), 0x11);
        device.create(0x13, 4, "", 0x11);
        device.create(0x14, 4, "", 0x11);
        device.create(0x16, 4, ScriptedDevice.endpoint("data_reader", "", "").replace("rt/a", COMMAND), 0x14);
        device.read(1).create(0x15, 4, ScriptedDevice.endpoint("data_writer", "", ""), 0x13);
        return device;
    }
}
