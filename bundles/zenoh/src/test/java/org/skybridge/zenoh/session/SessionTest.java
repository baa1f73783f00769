package org.skybridge.zenoh.session;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.MILLISECOND;
import static org.skybridge.zenoh.Rig.SECOND;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.Engine;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.ZenohClientProtocol;
import org.skybridge.zenoh.ZenohRouterProtocol;

public class SessionTest {
    /** As the manual gives it. */
    private static final int MAX_HANDSHAKES = 256;

    private final Rig rig = new Rig();

    @Test
    public void agreesOnTheLesserSizesAndDeclinesExtensions() {
        ScriptedPeer serial = rig.unopened();
        serial.peer.medium = Medium.SERIAL;
        String ack = HexFormat.of()
                .formatHex(serial.raw("c109020700000801").peer.sent.remove());
        assertTrue(ack, ack.matches("6109f0.{32}00dc050100"));
    }

    @Test
    public void onlyARustPeerGetsGossip() {
        rig.unopened().raw("c10901070a000801").raw("420a000100").expect("init", "open", "gossip");
        rig.unopened().raw("c10901080a00082701").raw("420a000100").expect("init", "open");
    }

    @Test
    public void refusesAnotherVersion() {
        rig.unopened().raw("01080207").expect("close 1");
        assertEquals(List.of("unsupported_peer"), rig.link.health.codes());
    }

    @Test
    public void aMalformedMessageClosesOnlyItsSessionWithTheReason() {
        ScriptedPeer good = rig.pico().subscribe("k");
        ScriptedPeer bad = rig.pico().send(out -> out.u8(0x5d).u8(9).u8(1).u8(0));
        bad.expect("close 2");
        assertTrue(bad.peer.hungUp);
        assertEquals(
                "2 at client2 was dropped: key 9 was never declared",
                rig.link.health.findings.get(0).problem());
        rig.pico().put("k", "v");
        good.expect("k v");
    }

    @Test
    public void aSessionMayNotDeclareWithoutBound() {
        ScriptedPeer greedy = rig.pico();
        for (int id = 0; id < 1000 && !greedy.peer.hungUp; id++) {
            greedy.declare(ScriptedPeer.TOKEN, id, "k".repeat(2000) + id);
        }
        greedy.expect("close 2");
    }

    @Test
    public void keepsAliveWithinTheShorterLeaseAndIsPatientOnASerialLine() {
        ScriptedPeer serial = rig.unopened();
        serial.peer.medium = Medium.SERIAL;
        serial.raw("c10902070a00082701").raw("4202000100").take();
        rig.link.advance(5 * SECOND);
        assertEquals(10, serial.peer.sent.size());
        rig.link.advance(SECOND);
        serial.expect("close 5");
    }

    @Test
    public void theLeaseCanBeSet() {
        Rig patient = new Rig(new ZenohRouterProtocol(), Map.of("lease", "60s"));
        ScriptedPeer client = patient.pico();
        patient.link.advance(59 * SECOND);
        client.expect();
        patient.link.advance(2 * SECOND);
        client.expect("close 5");
        assertThrows(RefusedException.class, () -> new ZenohRouterProtocol().checkOption("lease", "soon"));
    }

    @Test
    public void aReturningIdentityReplacesItsOldSession() {
        ScriptedPeer old = rig.unopened().openAsPico(9).subscribe("k");
        rig.unopened().openAsPico(9);
        old.expect("close 0");
        assertEquals(1, rig.engine.sessions().size());
    }

    @Test
    public void aPicoOnUdpIsClosedByTheNextEngineAndNotByTheOneThatStops() {
        ScriptedPeer device = rig.unopened();
        device.peer.medium = Medium.DATAGRAM;
        device.openAsPico(1);
        rig.engine.close();
        device.expect();
        Engine unused = new ZenohRouterProtocol()
                .prepare(new LinkSpec("test", "", List.of(), null, "", Map.of()), Map.of())
                .apply(rig.link);
        device.expect("close 0");
    }

    @Test
    public void aForgottenSerialDeviceGetsOneCloseAtATime() {
        ScriptedPeer serial = rig.unopened();
        serial.peer.medium = Medium.SERIAL;
        serial.raw("04").raw("04").raw("04").expect("close 2");
    }

    @Test
    public void unfinishedHandshakesNeitherStayNorKeepOthersOut() {
        for (int i = 0; i < 2 * MAX_HANDSHAKES; i++) {
            rig.unopened().raw("01090207");
        }
        rig.unopened().openAsPico(1);
        ScriptedPeer slow = rig.unopened().raw("01090208");
        rig.link.advance(11 * SECOND);
        slow.expect("init", "close 5");
    }

    @Test
    public void aRepeatedDatagramIsDroppedAndALostFragmentSpoilsOneMessage() {
        ScriptedPeer listener = rig.pico().subscribe("k");
        ScriptedPeer sender = rig.rust();
        sender.peer.medium = Medium.DATAGRAM;
        String put = "3d00016b010176";
        sender.raw("2500" + put)
                .raw("2500" + put)
                .raw("e601023d00")
                .raw("26030176")
                .raw("e604023d00016b")
                .raw("2605010177");
        listener.expect("k v", "k w");
        assertEquals(Map.of("repeated_frame", 1L, "lost_frame", 1L, "broken_fragments", 1L), rig.link.health.dropped());
    }

    @Test
    public void onlyTheNextBatchesContinueASession() {
        ScriptedPeer client = rig.pico().put("k", "v");
        Map.of(
                        "2501",
                        true,
                        "2503",
                        true,
                        "04",
                        true,
                        "2500",
                        false,
                        "25ff7f",
                        false,
                        "c10902010a00082701",
                        false,
                        "25",
                        false)
                .forEach((hex, expected) -> {
                    ByteBuffer frame = ByteBuffer.wrap(HexFormat.of().parseHex(hex));
                    assertEquals(hex, expected, rig.engine.continues(client.peer, frame, client.peer.address()));
                    assertEquals(0, frame.position());
                });
    }

    @Test
    public void declarationsOvertakeWaitingSamplesAndOldSamplesNeverLeave() {
        ScriptedPeer slow = rig.pico().subscribe("k").publisher(1, "mine");
        ScriptedPeer other = rig.pico();
        slow.take();
        slow.peer.room = 0;
        other.put("k", "old");
        rig.link.advance(400 * MILLISECOND);
        other.put("k", "new").subscribe("mine");
        rig.link.advance(200 * MILLISECOND);
        slow.peer.room = 1000;
        rig.link.advance(50 * MILLISECOND);
        slow.expect("sub mine", "k new");
        assertEquals(Map.of("too_old", 1L), rig.link.health.dropped());
        assertEquals(List.of("k too_old 1"), rig.link.exchange.drops);
    }

    @Test
    public void aDevicesSamplesLeaveInFramesThatTheLinkCanTakeBackWithoutADeclaration() {
        ScriptedPeer device = rig.pico().subscribe("k").publisher(1, "mine");
        ScriptedPeer other = rig.pico();
        device.take();
        device.peer.medium = Medium.STREAM;

        other.put("k", "v");
        assertEquals(rig.link.nowNs() + 500 * MILLISECOND, device.peer.expiresNs);
        device.peer.report.dropped(DropReason.LINE_STOPPED, 1);
        assertEquals(List.of("k line_stopped 1"), rig.link.exchange.drops);

        device.peer.room = 0;
        other.put("k", "w").put("k", "x").subscribe("mine");
        device.peer.room = 1000;
        rig.link.advance(50 * MILLISECOND);
        device.expect("k v", "sub mine", "k w", "k x");
        assertEquals(2, device.peer.samples);
        assertNotEquals(Expiry.NEVER, device.peer.expiresNs);
    }

    @Test
    public void aSampleThatLayInASocketIsNotForALaterSubscriberOrAnyoneOnceOld() {
        ScriptedPeer early = rig.pico().subscribe("k");
        ScriptedPeer sender = rig.pico();
        rig.link.advance(SECOND);
        ScriptedPeer late = rig.pico().subscribe("k");
        for (long ageNs : new long[] {600 * MILLISECOND, MILLISECOND}) {
            byte[] batch = sender.frame(
                    out -> ScriptedPeer.key(out.u8(0x3d), "k").u8(1).sized(ScriptedPeer.utf8("v")));
            rig.engine.onFrame(sender.peer, ByteBuffer.wrap(batch), rig.link.nowNs() - ageNs);
        }
        early.expect("k v");
        late.expect();
    }

    @Test
    public void aSubscriberThatStopsReadingIsDroppedAndNamedWhileOthersGetEverything() {
        ScriptedPeer stuck = rig.pico().subscribe("k");
        ScriptedPeer fine = rig.pico().subscribe("k");
        ScriptedPeer sender = rig.pico();
        stuck.peer.room = 0;
        for (int i = 0; i < 3000; i++) {
            sender.put("k", new byte[1000]);
        }
        assertTrue(rig.link.buffers.used.get() < 2 * SessionSender.MAX_DATA_BYTES);
        rig.pass(11, stuck, fine, sender);
        assertEquals(3000, fine.take().size());
        assertEquals(3000, rig.dropped("queue_full") + rig.dropped("too_old"));
        assertEquals(
                "1 at client1 was dropped: it has read nothing for 10 s",
                rig.link.health.findings.get(0).problem());
        assertEquals(2, rig.engine.sessions().size());
    }

    @Test
    public void aFullButMovingWireIsNotStuck() {
        ScriptedPeer slow = rig.pico().subscribe("k");
        Outlet outlet = rig.outlet(new Topic(0, "k", "", Qos.DEFAULT));
        slow.take();
        for (int second = 0; second < 15; second++) {
            slow.peer.room = 1;
            rig.write(outlet, (byte) 'v');
            slow.peer.room = 0;
            assertFalse(outlet.offer(rig.sample(), Long.MAX_VALUE));
            rig.pass(1, slow);
            slow.expect("k v");
        }
    }

    @Test
    public void aRoutesSampleDoesNotWaitBehindOtherSessionsBacklog() {
        ScriptedPeer slow = rig.pico().subscribe("*");
        ScriptedPeer chatty = rig.pico();
        Outlet outlet = rig.outlet(new Topic(0, "command", "", Qos.DEFAULT));
        slow.peer.room = 0;
        for (int i = 0; i < 100; i++) {
            chatty.put("noise", "n");
        }
        rig.write(outlet, (byte) 'c');
        slow.peer.room = 100;
        rig.link.advance(50 * MILLISECOND);
        assertTrue(slow.take().subList(0, 2).contains("command c"));
    }

    @Test
    public void whatWouldCloseItsReceiverClosesItsSenderInstead() {
        ScriptedPeer listener = rig.pico().subscribe("k");
        rig.pico()
                .send(out ->
                        ScriptedPeer.key(out.u8(0x3d), "k").u8(0x82).u8(0x33).u8(1))
                .expect("close 2");
        rig.pico()
                .send(out ->
                        ScriptedPeer.key(out.u8(0xbd), "k").u8(0x33).u8(1).u8(1).sized(ScriptedPeer.utf8("v")))
                .expect();
        listener.expect("k v");
    }

    @Test
    public void aLargeSampleThatExpiresHalfWayIsAbandoned() {
        ScriptedPeer slow = rig.pico().subscribe("k");
        Outlet outlet = rig.outlet(new Topic(0, "k", "", Qos.DEFAULT));
        outlet.offer(rig.sample(new byte[1 << 20]), rig.link.nowNs() + MILLISECOND);
        rig.link.endTurn();
        slow.peer.room = 0;
        rig.link.advance(SECOND);
        slow.peer.room = 1000;
        rig.link.advance(SECOND);
        rig.write(outlet, (byte) 'v');
        slow.expect("k v");
    }

    @Test
    public void theClientReplaysItsDeclarationsAndSendsOnlyWhatIsSubscribedTo() {
        Rig fleet = new Rig(new ZenohClientProtocol(), Map.of());
        Outlet outlet = fleet.outlet(new Topic(0, "up", "", Qos.DEFAULT));
        fleet.tap(new Topic(0, "down", "", Qos.DEFAULT));
        for (int connection = 0; connection < 2; connection++) {
            ScriptedPeer router = fleet.unopened();
            fleet.engine.onPeerUp(router.peer);
            router.raw("e10930112233440a000806434f4f4b49452701");
            assertTrue(HexFormat.of()
                    .formatHex(List.copyOf(router.peer.sent).get(1))
                    .endsWith("06434f4f4b4945"));
            assertTrue(router.raw("620a00")
                    .take()
                    .containsAll(List.of("interest up", "sub down", "interest @ros2_lv/0/**")));
            fleet.write(outlet, (byte) 'a');
            router.subscribe("**");
            fleet.write(outlet, (byte) 'b');
            router.expect("up b");
            fleet.engine.onPeerLost(router.peer);
            assertFalse(outlet.wanted());
        }
    }

    @Test
    public void theClientTriesADatagramRouterAgainAndSaysWhy() {
        Rig fleet = new Rig(new ZenohClientProtocol(), Map.of());
        ScriptedPeer router = fleet.unopened();
        router.peer.medium = Medium.DATAGRAM;
        fleet.engine.onPeerUp(router.peer);
        fleet.link.advance(12 * SECOND);
        router.expect("init", "close 5", "init");
        assertEquals(List.of("no_session"), fleet.link.health.codes());
    }
}
