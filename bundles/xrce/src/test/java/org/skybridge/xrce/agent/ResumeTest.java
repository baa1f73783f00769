package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.XrceWire.message;
import static org.skybridge.testkit.XrceWire.submessage;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.Store;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.wire.Medium;
import org.skybridge.testkit.ClientInput;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.FakeStore;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** Sessions that pass from one engine to the next. */
public class ResumeTest {
    private static final byte[] SAMPLE = hex("01020304");

    private AgentRig rig = new AgentRig();
    private ScriptedDevice device = rig.readyDevice("10.0.0.2:2000");

    @Test
    public void whetherADeviceWantsItsOwnSamplesOutlivesAKill() {
        kill(SECOND, Map.of());
        assertEquals(false, rig.last().ignoresOwnOutput);
        // As eProsima's client sends it when it is built with shared memory.
        device.send(hex("8000000000011000585243450100010f0000000281010000"
                + "01000000070000007578725f736d0000020000003100fc01"));
        assertTrue(rig.last().ignoresOwnOutput);
        device.send(ScriptedDevice.PING);
        kill(SECOND, Map.of());
        assertTrue(rig.last().ignoresOwnOutput);
    }

    @Test
    public void aKilledAgentsDeviceCarriesOnWithNoHandshake() {
        device.read(1).send(ScriptedDevice.write(1, 0, SAMPLE));
        assertTrue(rig.offer(SAMPLE));
        kill(SECOND, Map.of());
        assertEquals(1, device.take(Xrce.HEARTBEAT).size());
        assertEquals(List.of(), rig.last().readers);

        device.send(ScriptedDevice.write(1, 5, SAMPLE));
        assertEquals("/a", rig.last().writers.get(0).topic.name());
        assertEquals(1, rig.last().writers.get(0).count);
        assertTrue(rig.offer(SAMPLE));
        assertEquals(1, device.take(Xrce.DATA).get(0).sequence());
        assertEquals(Xrce.OK_MATCHED, device.create(0x12, 2, ScriptedDevice.TOPIC, 0x11));
        assertEquals(Map.of("lost_on_wire", 4L), rig.link.health.dropped());
    }

    @Test
    public void aDurableWritersNewestSampleIsHistoryAfterEachKillUntilTheWriterIsDeleted() {
        device.send(ScriptedDevice.write(1, 0, hex("00")));
        device.send(ScriptedDevice.write(1, 1, SAMPLE));
        for (int kills = 0; kills < 2; kills++) {
            kill(SECOND, Map.of());
            device.send(ScriptedDevice.PING);
            assertEquals(
                    List.of("01020304"),
                    rig.last().writers.get(0).history.stream()
                            .map(sample -> HexFormat.of().formatHex(sample.toBytes()))
                            .toList());
            assertEquals(0, rig.last().writers.get(0).count);
        }
        device.delete(0x15);
        device.create(0x15, 4, ScriptedDevice.endpoint("data_writer", "", ""), 0x13);
        kill(SECOND, Map.of());
        device.send(ScriptedDevice.PING);
        assertEquals(List.of(), rig.last().writers.get(0).history);
    }

    @Test
    public void commandsThatADeviceHoldsBehindAGapAreDiscardedAfterAKill() {
        List<XrceWire.Part> actedOn = new ArrayList<>();
        List<byte[]> acknacks = new ArrayList<>();
        ClientInput input = new ClientInput(device.read(0x80).nextFromAgent, actedOn::add, acknacks::add);
        for (int i = 0; i < 3; i++) {
            rig.offer(SAMPLE);
            rig.link.endTurn();
        }
        device.peer.sent.stream().skip(1).forEach(input::receive);
        kill(SECOND, Map.of());
        for (int round = 0; round < 5; round++) {
            byte[] newest = acknacks.get(acknacks.size() - 1);
            device.send(XrceWire.message(0, 0, XrceWire.submessage(Xrce.ACKNACK, 1, newest)));
            rig.link.advance(100 * MS);
            List.copyOf(device.peer.sent).forEach(input::receive);
            device.peer.sent.clear();
        }
        rig.offer(hex("05"));
        rig.link.endTurn();
        device.peer.sent.forEach(input::receive);

        assertEquals(
                List.of("000a001605"),
                actedOn.stream()
                        .filter(part -> part.id() == Xrce.DATA)
                        .map(XrceWire.Part::hex)
                        .toList());
    }

    @Test
    public void aReliableSampleThatIsSentAgainIsNotForwardedAgain() {
        byte[] write = ScriptedDevice.write(0x80, device.nextReliable, SAMPLE);
        device.send(write);
        kill(SECOND, Map.of());
        device.send(write);
        assertEquals(0, rig.last().writers.get(0).count);
        device.send(ScriptedDevice.write(0x80, device.nextReliable + 1, SAMPLE));
        assertEquals(1, rig.last().writers.get(0).count);
    }

    @Test
    public void aDeviceIsAskedForWhatItSentWhileNoAgentRan() {
        kill(SECOND, Map.of());
        device.send(ScriptedDevice.PING);
        assertEquals(
                "%02x00000180".formatted(device.nextReliable),
                device.take(Xrce.ACKNACK).get(0).hex());
    }

    @Test
    public void anUnacknowledgedCommandLeavesABlankAndNoGap() {
        device.read(0x80);
        assertTrue(rig.offer(SAMPLE));
        kill(100 * MS, Map.of());
        device.send(ScriptedDevice.acknack(device.nextFromAgent, 1));
        assertTrue(rig.offer(SAMPLE));
        assertEquals(
                List.of(device.nextFromAgent + " 00000000", (device.nextFromAgent + 1) + " 000a001601020304"),
                device.take(Xrce.DATA).stream()
                        .map(part -> part.sequence() + " " + part.hex())
                        .toList());
        assertEquals(Map.of("lost_in_restart", 1L), rig.link.health.dropped());
    }

    @Test
    public void aDeviceThatLacksALostFragmentIsToldThatItHasNoSession() {
        device.read(0x80);
        assertTrue(rig.sink().offer(XrceWire.sample(new byte[800]), Long.MAX_VALUE));
        kill(100 * MS, Map.of());
        device.send(ScriptedDevice.acknack(device.nextFromAgent + 1, 1));
        assertEquals(List.of(), device.take(Xrce.DATA));
        assertHasNoSession();
    }

    @Test
    public void aRunWhoseFirstFragmentWasWithheldIsCompletedForNoReader() {
        device.read(0x80);
        assertTrue(rig.offer(new byte[1200]));
        kill(100 * MS, Map.of());
        device.send(ScriptedDevice.acknack(device.nextFromAgent, 0b101));
        assertEquals(
                List.of("1 0901ffff00000000", "3 0901ffff00000000"),
                device.take(Xrce.FRAGMENT).stream()
                        .map(part -> part.flags() + " " + part.hex())
                        .toList());
        assertTrue(rig.offer(SAMPLE));
        assertEquals(List.of(), device.take(Xrce.DATA));
        device.send(ScriptedDevice.acknack(device.nextFromAgent + 3, 0));
        assertEquals(device.nextFromAgent + 3, device.take(Xrce.DATA).get(0).sequence());
    }

    @Test
    public void aDeviceThatHasEveryFragmentCarriesOn() {
        device.read(0x80);
        assertTrue(rig.sink().offer(XrceWire.sample(new byte[800]), Long.MAX_VALUE));
        kill(100 * MS, Map.of());
        device.send(ScriptedDevice.acknack(device.nextFromAgent + 2, 0));
        assertTrue(rig.offer(SAMPLE));
        assertEquals(device.nextFromAgent + 2, device.take(Xrce.DATA).get(0).sequence());
    }

    @Test
    public void theRestOfAHalfReceivedSampleIsNotTakenForASample() {
        byte[] lookalike = submessage(7, 1, XrceWire.request(0x15), SAMPLE);
        device.reliably(submessage(13, 1, hex("07011800 000a0015 00000000 00000000")));
        kill(SECOND, Map.of());
        device.reliably(submessage(13, 3, lookalike));
        assertEquals(0, rig.last().writers.get(0).count);
        device.reliably(submessage(13, 3, lookalike));
        assertEquals(1, rig.last().writers.get(0).count);
    }

    @Test
    public void aDurableReaderDoesNotGetItsHistoryTwice() {
        String durable = "<durability><kind>TRANSIENT_LOCAL</kind></durability>";
        device.create(0x16, 4, ScriptedDevice.endpoint("data_reader", "", durable), 0x14);
        device.read(1);
        assertTrue(rig.last().readers.get(0).topic().qos().durable());
        kill(SECOND, Map.of());
        device.send(ScriptedDevice.PING);
        assertFalse(rig.last().readers.get(0).topic().qos().durable());
    }

    @Test
    public void aChangeThatTheDeviceHasHeardOfIsSavedOrVoidsTheSession() {
        rig.link.advance(SECOND);
        assertTrue(rig.link.store.slots.get(0).valid);
        device.delete(0x15);
        assertFalse(rig.link.store.slots.get(0).valid);
        kill(SECOND, Map.of());
        device.send(ScriptedDevice.PING);
        assertEquals(List.of(), rig.last().writers);
    }

    @Test
    public void aRecordWithANumberOutOfRangeIsRefused() throws IOException {
        device.read(1);
        rig.link.advance(SECOND);
        SessionRecord good = SessionRecord.read(rig.link.store.slots.get(0).record());
        CreateClient tiny = new CreateClient(Xrce.OK, 1, 0x81, 8, 0, true);
        List<ReadData> noStream = List.of(new ReadData(0x16, 256, 0, 1, 0, 0, 0));
        for (SessionRecord bad : List.of(
                new SessionRecord(good.name(), good.address(), tiny, good.objects(), good.reads()),
                new SessionRecord(good.name(), good.address(), good.createClient(), good.objects(), noStream))) {
            assertThrows(IOException.class, () -> SessionRecord.read(bad.toBytes()));
        }
    }

    @Test
    public void aStaleSessionIsSetAside() {
        kill(62 * SECOND, Map.of());
        assertHasNoSession();
    }

    @Test
    public void aSleepingDevicesSessionIsNeverStale() {
        kill(3600 * SECOND, Map.of("session_timeout", "never"));
        assertEquals(1, rig.engine.sessions().size());
    }

    @Test
    public void aVehicleThatWasRefusedCannotWinTheCommandsBySpeakingFirst() {
        rig.last().refused = true;
        kill(SECOND, Map.of());
        assertHasNoSession();
    }

    @Test
    public void aVehicleThatWasRefusedJustBeforeAnUpdateCannotWinEither() {
        rig.last().refused = true;
        device.read(1);
        rig.engine.close();
        rig = new AgentRig(Map.of(), Map.of(), rig.link.store, rig.link.nowNs());
        assertEquals(List.of(), rig.engine.sessions());
    }

    @Test
    public void aDeviceThatIsNoLongerListedIsSetAside() {
        kill(SECOND, Map.of("devices", "10.0.0.3"));
        assertHasNoSession();
    }

    @Test
    public void anotherVehicleOnTheSerialPortDoesNotGetTheSession() {
        for (byte[] foreign : List.of(
                ScriptedDevice.write(1, 40_000, SAMPLE),
                ScriptedDevice.acknack(90, 0),
                ScriptedDevice.timestamp(500 * SECOND))) {
            rig = new AgentRig();
            device = rig.readyDevice("/dev/ttyUSB0").read(1);
            device.peer.medium = Medium.SERIAL;
            device.send(ScriptedDevice.timestamp(100 * SECOND));
            kill(SECOND, Map.of());
            device.send(foreign);
            assertEquals(List.of(), rig.last().writers);
            assertHasNoSession();
        }
    }

    @Test
    public void aQuietBoardGetsCommandsAgainOnceItHasAcknowledgedItsOwnPlace() {
        for (boolean restart : List.of(false, true)) {
            int place = quietSerialBoard(0);
            interrupt(restart);
            assertTrue(device.peer.held);
            assertFalse(device.take(Xrce.HEARTBEAT).isEmpty());
            // Any board could send these.
            device.send(ScriptedDevice.PING_OUTSIDE);
            device.send(ScriptedDevice.PING);
            device.send(ScriptedDevice.write(1, 0, SAMPLE));
            assertFalse(rig.offer(SAMPLE));
            device.send(ScriptedDevice.acknack(place, 0));
            assertTrue(rig.offer(SAMPLE));
            assertEquals(1, device.take(Xrce.DATA).size());
        }
    }

    @Test
    public void aQuietTwinOnTheSamePortGetsNoCommand() {
        for (int twin = 1; twin <= 10; twin++) {
            int twinsPlace = quietSerialBoard(twin * MS);
            quietSerialBoard(0);
            interrupt(twin % 2 == 0);
            device.send(ScriptedDevice.PING);
            assertFalse(rig.offer(SAMPLE));
            device.send(ScriptedDevice.acknack(twinsPlace, 0));
            assertEquals(List.of(), device.take(Xrce.DATA));
            assertHasNoSession();
        }
    }

    /** Starts a board that only reads, best effort. Returns the number that its reliable stream expects next. */
    private int quietSerialBoard(long laterNs) {
        rig = new AgentRig();
        rig.link.advance(laterNs);
        device = rig.readyDevice("/dev/ttyUSB0").read(1);
        device.peer.medium = Medium.SERIAL;
        // The blanks must not depend on the pacer, which has no room just after each of them.
        device.peer.room = 0;
        rig.link.advance(SECOND);
        for (var blanks = device.take(Xrce.DATA); !blanks.isEmpty(); blanks = device.take(Xrce.DATA)) {
            device.nextFromAgent = blanks.get(0).sequence() + 1;
            device.send(ScriptedDevice.acknack(device.nextFromAgent, 0));
        }
        device.peer.room = Integer.MAX_VALUE;
        return device.nextFromAgent;
    }

    private void interrupt(boolean restart) {
        if (restart) {
            kill(SECOND, Map.of());
        } else {
            rig.engine.onPeerLost(device.peer);
            rig.engine.onPortReopened(device.peer);
        }
    }

    @Test
    public void aDeviceThatConnectsAgainIsKnownByItsClock() {
        device.peer.medium = Medium.STREAM;
        device.send(ScriptedDevice.timestamp(100 * SECOND));
        kill(SECOND, Map.of("devices", "10.0.0.2"));
        assertTrue(continues(ScriptedDevice.timestamp(101 * SECOND), "10.0.0.2:2001"));
        assertFalse(continues(ScriptedDevice.timestamp(101 * SECOND), "10.0.0.9:2001"));
        assertFalse(continues(ScriptedDevice.timestamp(7 * SECOND), "10.0.0.2:2001"));
    }

    @Test
    public void anUpdateCarriesOnAtOnceWithNewOptions() {
        device.read(1);
        FakeExchange.FakeDevice earlier = rig.last();
        rig.engine.close();
        assertEquals(0, rig.link.buffers.used.get());
        rig = new AgentRig(Map.of("remap", "a:=b"), Map.of(), rig.link.store, rig.link.nowNs());
        assertSame(earlier, rig.last().earlier);
        assertEquals("/b", rig.last().readers.get(0).topic().name());
        assertTrue(rig.offer(SAMPLE));
        rig.link.endTurn();
        assertEquals(Xrce.DATA, XrceWire.parts(device.peer.sent.remove()).get(0).id());
    }

    /** The file is never made anew: each later release must resume it. */
    @Test
    public void aSessionThatWasSavedInFormat1Resumes() throws IOException {
        FakeStore store = new FakeStore();
        FakePeer peer = new FakePeer("127.0.0.1:56363");
        FakeStore.FakeSlot slot = store.open(peer);
        try (DataInputStream file =
                new DataInputStream(FakeStore.class.getResourceAsStream("/saved/version-1.session"))) {
            file.skipNBytes(16);
            for (int i = 0; i < Store.NUMBERS; i++) {
                slot.set(i, (int) (file.readLong() >> Integer.SIZE));
            }
            file.skipNBytes(8L * (1600 - Store.NUMBERS) + 16);
            for (int i = 0; i < 5; i++) {
                file.readUTF();
            }
            slot.save(file.readAllBytes());
        }
        rig = new AgentRig(Map.of("session_timeout", "never"), Map.of(), store, 0);
        device = new ScriptedDevice(rig, peer);
        device.send(ScriptedDevice.write(1, 20, SAMPLE));

        FakeExchange.FakeDevice resumed = rig.last();
        String type = "bench_msgs/msg/Bench64";
        assertEquals(7, resumed.key);
        assertEquals(
                new Topic(3, "/uav/fmu/out/bench_00", type, new Qos(false, true, 1)), resumed.writers.get(0).topic);
        assertEquals(
                new Topic(3, "/uav/fmu/in/bench_00", type, new Qos(false, false, 2)),
                resumed.readers.get(0).topic());
        assertEquals(
                new Service(3, "/uav/fmu/vehicle_command", "px4_msgs/srv/VehicleCommand"),
                resumed.servers.get(0).service);
        assertEquals("/uav/fmu/bench_call", resumed.clients.get(0).service.name());
        assertEquals("uav/px4_micro_xrce_dds", resumed.nodes.get("/uav/fmu/out/bench_00"));
        assertEquals(1, resumed.writers.get(0).count);
        assertTrue(resumed.servers.get(0).server.offer(1, XrceWire.sample(SAMPLE), Long.MAX_VALUE));
        assertEquals(5, device.take(Xrce.DATA).get(0).sequence());
        assertEquals(Map.of(), rig.link.health.dropped());
    }

    @Test
    public void anEndedSessionIsNotKept() {
        device.send(ScriptedDevice.GOODBYE);
        assertEquals(List.of(), rig.link.store.slots);
    }

    @Test
    public void aRecordThatIsCutShortAnywhereIsSetAside() {
        device.read(1);
        rig.link.advance(SECOND);
        byte[] record = rig.link.store.slots.get(0).record();
        for (int length = 0; length < record.length; length++) {
            FakeStore store = new FakeStore();
            store.open(new FakePeer("x")).save(Arrays.copyOf(record, length));
            assertEquals(
                    List.of(), new AgentRig(Map.of("session_timeout", "never"), Map.of(), store, 0).engine.sessions());
            assertEquals(List.of(), store.slots);
        }
    }

    @Test
    public void noNumberIsUsedTwiceAndNoSampleForwardedTwiceWhereverTheKillsFall() {
        Random random = new Random(1);
        device.read(1);
        int written = 0;
        int commands = 0;
        long forwarded = 0;
        for (int step = 0; step < 400; step++) {
            int fresh = random.nextInt(2);
            long before = rig.last().writers.isEmpty() ? 0 : rig.last().writers.get(0).count;
            written += written == 0 ? 1 : fresh;
            device.send(
                    message(0x80, device.nextReliable + written - 1, submessage(7, 1, XrceWire.request(0x15), SAMPLE)));
            forwarded += rig.last().writers.get(0).count - before;
            assertTrue(rig.offer(SAMPLE));
            assertEquals(commands++, device.take(Xrce.DATA).get(0).sequence());
            if (random.nextInt(8) == 0) {
                kill(random.nextInt(3000) * MS, Map.of());
            }
        }
        assertEquals(written, forwarded);
    }

    private boolean continues(byte[] frame, String address) {
        return rig.engine.continues(device.peer, ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), address);
    }

    private void assertHasNoSession() {
        device.peer.sent.clear();
        device.send(ScriptedDevice.PING);
        assertEquals(0, device.take(Xrce.INFO).get(0).payload()[5]);
        assertEquals(List.of(), rig.link.store.slots);
    }

    private void kill(long downNs, Map<String, String> options) {
        rig.link.advance(25 * MS);
        FakePeer peer = new FakePeer(device.peer.address());
        peer.medium = device.peer.medium;
        rig = new AgentRig(options, Map.of(), rig.link.store.afterKill(old -> peer), rig.link.nowNs() + downNs);
        ScriptedDevice same = new ScriptedDevice(rig, peer);
        same.nextReliable = device.nextReliable;
        same.nextFromAgent = device.nextFromAgent;
        device = same;
    }
}
