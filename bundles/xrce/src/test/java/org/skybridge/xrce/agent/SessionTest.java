package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;
import static org.skybridge.xrce.agent.ScriptedDevice.GOODBYE;
import static org.skybridge.xrce.agent.ScriptedDevice.PING;
import static org.skybridge.xrce.agent.ScriptedDevice.PING_OUTSIDE;
import static org.skybridge.xrce.agent.ScriptedDevice.timestamp;
import static org.skybridge.xrce.agent.ScriptedDevice.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.wire.Medium;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

public class SessionTest {
    private final AgentRig rig = new AgentRig();

    @Test
    public void oneKeyOnTwoAddressesIsTwoSessions() {
        rig.readyDevice("a:1");
        rig.readyDevice("b:1").send(write(1, 0, new byte[4]));
        assertEquals(
                List.of("00000001", "00000001-2"),
                rig.engine.sessions().stream().map(SessionInfo::id).toList());
        assertEquals(0, rig.link.exchange.devices.get(0).writers.get(0).count);
        assertEquals(1, rig.last().writers.get(0).count);
        assertEquals(rig.link.nowNs(), rig.last().heardNs);
    }

    @Test
    public void aNewSessionGetsNothingMeantForTheOld() {
        ScriptedDevice device = rig.readyDevice("a:1").read(1);
        rig.link.advance(SessionIdentity.COPY_NS);
        rig.offer(new byte[8]);
        device.hello(1);
        assertEquals(List.of(), device.take(Xrce.DATA));
        assertTrue(rig.link.exchange.devices.get(0).closed);
        assertEquals(List.of(), rig.last().readers);
        assertEquals(Map.of("session_ended", 1L), rig.link.health.dropped());
    }

    @Test
    public void aDeviceThatCreatesNothingGetsTheObjectsOfItsKeyAndHostButNoRead() {
        rig.readyDevice("10.0.0.2:1").read(1);
        byte[] write = ScriptedDevice.write(1, 0, new byte[4]);
        ScriptedDevice heir = rig.device("10.0.0.2:2").hello(1);
        heir.send(write);
        assertEquals(1, rig.last().writers.get(0).count);
        assertEquals(List.of(), rig.last().readers);
        rig.link.advance(SessionIdentity.COPY_NS);
        heir.hello(1).read(1);
        assertEquals("/a", rig.last().readers.get(0).topic().name());

        rig.device("10.0.0.3:1").hello(1).send(write);
        rig.device("10.0.0.2:3").hello(2).send(write);
        ScriptedDevice afresh = rig.device("10.0.0.2:4").hello(1);
        assertEquals(0, afresh.create(0x11, 0, "<dds><participant/></dds>", 0));
        afresh.send(write);
        assertEquals(Map.of("unknown_object", 3L), rig.link.health.dropped());
    }

    @Test
    public void aDeviceThatNeverHearsUsIsNamedUntilItDoes() {
        ScriptedDevice device = rig.device("a:1");
        for (int i = 0; i < 3; i++) {
            device.send(PING_OUTSIDE);
            device.hello(1);
            rig.link.advance(SECOND);
        }
        assertEquals(List.of("device_never_hears_us"), rig.link.health.codes());
        assertEquals(1, rig.link.exchange.devices.size());
        device.send(PING);
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void anUnknownSessionIsToldSoAndNamed() {
        ScriptedDevice device = rig.device("a:1");
        device.send(write(1, 7, new byte[4]));
        device.send(PING);
        assertEquals(0, device.take(Xrce.INFO).get(0).payload()[5]);
        assertEquals(List.of("unknown_session"), rig.link.health.codes());
        assertEquals(Map.of("unknown_session", 1L), rig.link.health.dropped());
        rig.link.advance(11 * SECOND);
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void theSamplesOfAnUnknownSessionAllocateNothing() {
        ScriptedDevice device = rig.device("a:1");
        ByteBuffer frame = ByteBuffer.wrap(write(1, 7, new byte[4])).order(ByteOrder.LITTLE_ENDIAN);
        assertEquals(0, Allocation.bytesPerRun(1000, () -> rig.engine.onFrame(device.peer, frame, rig.link.nowNs())));
        assertEquals(List.of("unknown_session"), rig.link.health.codes());
    }

    @Test
    public void waitingForASimulatorsClockAllocatesNothing() {
        AgentRig simulated = new AgentRig(Map.of("clock", "/clock"), Map.of());
        ScriptedDevice device = simulated.device("a:1").hello(1);
        ByteBuffer frame = ByteBuffer.wrap(timestamp(SECOND)).order(ByteOrder.LITTLE_ENDIAN);
        assertEquals(
                0,
                Allocation.bytesPerRun(
                        1000, () -> simulated.engine.onFrame(device.peer, frame, simulated.link.nowNs())));
        assertEquals(List.of("no_clock"), simulated.link.health.codes());
    }

    @Test
    public void aTimeSyncThatNeverEndsIsNamed() {
        ScriptedDevice device = rig.device("a:1").hello(1);
        for (int i = 1; i <= 1200; i++) {
            device.send(timestamp(12 * MS * i));
            rig.link.advance(12 * MS);
            assertTrue(i > 750 || rig.link.health.codes().isEmpty());
        }
        assertEquals(List.of("slow_time_sync"), rig.link.health.codes());
        device.declare();
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void keyZeroAndAFullTableAreRefused() {
        assertEquals(
                (byte) 0x85,
                rig.device("z").hello(0).take(Xrce.STATUS_AGENT).get(0).payload()[0]);
        for (int i = 0; i < Admission.MAX_SESSIONS; i++) {
            rig.device("a:" + i).hello(i + 1);
        }
        assertEquals(
                (byte) 0x87,
                rig.device("a:9999").hello(1).take(Xrce.STATUS_AGENT).get(0).payload()[0]);
        assertEquals(List.of("session_refused"), rig.link.health.codes());
        assertEquals(
                "a device on another host",
                Xrce.OK,
                rig.device("b:1").hello(1).take(Xrce.STATUS_AGENT).get(0).payload()[0]);
    }

    @Test
    public void aDeadSessionExpiresAndAQuietOneThatAnswersProbesDoesNot() {
        ScriptedDevice dead = rig.readyDevice("dead:1");
        ScriptedDevice quiet = rig.readyDevice("quiet:1");
        for (int second = 1; second <= 200; second++) {
            rig.link.advance(SECOND);
            if (!quiet.take(Xrce.GET_INFO).isEmpty()) {
                quiet.send(Bytes.hex("81000000 000a0000 00000000"));
            }
            assertEquals(second < 60 ? 2 : 1, rig.engine.sessions().size());
        }
        assertTrue(dead.peer.hungUp);
        assertFalse(rig.last().closed);
        assertEquals(Map.of(), rig.link.health.dropped());
    }

    @Test
    public void theDeviceOfASerialLineAndThoseOfANeverLinkStay() {
        rig.readyDevice("tty").peer.medium = Medium.SERIAL;
        AgentRig never = new AgentRig(Map.of("session_timeout", "Never"), Map.of());
        never.readyDevice("a:1");
        for (AgentRig each : List.of(rig, never)) {
            each.link.advance(3600 * SECOND);
            assertEquals(1, each.engine.sessions().size());
        }
    }

    @Test
    public void hardLivelinessEndsASessionAfterThreeProbes() {
        ScriptedDevice device = rig.device("a:1");
        device.send(Bytes.join(
                Bytes.hex("80000000 00011000 58524345 0100010f 00000001 81010000 01000000"),
                XrceWire.string("uxr_hl"),
                new byte[1],
                XrceWire.string("001000"),
                Bytes.hex("00fc01")));
        rig.link.advance(3900 * MS);
        assertEquals(3, device.take(Xrce.GET_INFO).size());
        assertFalse(rig.last().closed);
        rig.link.advance(200 * MS);
        assertTrue(rig.last().closed);
    }

    @Test
    public void onlyAClockThatRanOnProvesThatThereWasNoReboot() {
        assertTrue(isContinued(100 * SECOND, "a:2", 108 * SECOND + 5 * MS));
        assertFalse("rebooted", isContinued(100 * SECOND, "a:2", 6 * SECOND));
        assertFalse("rebooted early", isContinued(2 * SECOND, "a:2", 6 * SECOND));
        assertFalse("another host", isContinued(100 * SECOND, "b:2", 108 * SECOND));
        assertFalse("our uptime", isContinued(rig.link.nowNs(), "a:2", rig.link.nowNs() + 8 * SECOND));
        assertFalse("a date", isContinued(FakeLink.EPOCH_NS, "a:2", FakeLink.EPOCH_NS + 8 * SECOND));
    }

    @Test
    public void onlyWhatTheDeviceCouldSendNextContinuesItsSession() {
        ScriptedDevice device = rig.readyDevice("a:1");
        device.send(timestamp(50 * SECOND));
        device.send(write(1, 1000, new byte[4]));
        rig.engine.onPeerLost(device.peer);
        rig.link.advance(100 * MS);
        byte[] sample = new byte[4];
        for (byte[] frame : List.of(
                PING,
                timestamp(50 * SECOND + 100 * MS),
                write(1, 1020, sample),
                write(0x80, device.nextReliable, sample))) {
            assertTrue(continues(device, frame));
        }
        for (byte[] frame : List.of(
                PING_OUTSIDE,
                XrceWire.hello(1),
                GOODBYE,
                timestamp(3 * SECOND),
                timestamp(90 * SECOND),
                write(1, 990, sample),
                write(1, 9000, sample),
                write(0x80, 500, sample),
                ScriptedDevice.acknack(77, 0),
                XrceWire.message(1, 1001, XrceWire.submessage(7, 1, XrceWire.request(0x95), sample)),
                new byte[3])) {
            assertFalse(HexFormat.of().formatHex(frame), continues(device, frame));
        }
    }

    @Test
    public void aPingProvesNothingWhileAnotherDeviceLacksASession() {
        ScriptedDevice device = rig.readyDevice("a:1");
        rig.device("b:1").send(PING);
        rig.link.advance(MS);
        device.send(PING);
        assertFalse(continues(device, PING));
    }

    private boolean continues(ScriptedDevice device, byte[] frame) {
        return rig.engine.continues(
                device.peer, ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), device.peer.address());
    }

    private static boolean isContinued(long beforeNs, String address, long eightSecondsLaterNs) {
        AgentRig rig = new AgentRig();
        ScriptedDevice first = rig.readyDevice("a:1");
        first.send(timestamp(beforeNs));
        first.send(GOODBYE);
        rig.link.advance(8 * SECOND);
        ScriptedDevice second = rig.device(address).hello(1);
        second.send(timestamp(eightSecondsLaterNs));
        second.declare();
        return rig.last().earlier == rig.link.exchange.devices.get(0);
    }
}
