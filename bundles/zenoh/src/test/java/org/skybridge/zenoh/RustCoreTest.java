package org.skybridge.zenoh;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.MILLISECOND;
import static org.skybridge.zenoh.Rig.SECOND;
import static org.skybridge.zenoh.Rig.rosKey;
import static org.skybridge.zenoh.ScriptedPeer.QUERYABLE;
import static org.skybridge.zenoh.ScriptedPeer.TOKEN;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeLink;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zid;

/** Nodes and routers that are scripted from the sources of Zenoh's Rust core and of rmw_zenoh. */
public class RustCoreTest {
    private static final int DATA = 5;
    private static final int BLOCK = 8;

    private final Rig rig = new Rig();
    private final ScriptedPeer a = rig.rust();
    private final ScriptedPeer b = rig.rust();

    private List<String> keysOnceUnblocked(ScriptedPeer slow) {
        slow.peer.room = 1 << 20;
        rig.link.advance(50 * MILLISECOND);
        return slow.takePuts().stream().map(ScriptedPeer.Put::key).toList();
    }

    @Test
    public void smallMessagesAndCallsPassALargeOne() {
        b.subscribe("*").declare(QUERYABLE, 1, "svc").peer.room = 0;
        a.put("image", DATA, new byte[3 << 20]).put("info", "i").query(1, "svc", 0, "");
        assertEquals(Set.of("image", "info"), Set.copyOf(keysOnceUnblocked(b)));
        assertEquals("svc", b.lastQuery.key());
        assertEquals(Map.of(), rig.link.health.dropped());
    }

    @Test
    public void aLargeSampleThatHasBegunToLeaveIsFinished() {
        Outlet outlet = rig.outlet(new Topic(0, "image", "", Qos.DEFAULT));
        b.subscribe("image");
        outlet.offer(rig.sample(new byte[200_000]), rig.link.nowNs() + MILLISECOND);
        rig.link.endTurn();
        b.peer.room = 0;
        rig.link.advance(SECOND);
        assertEquals(List.of("image"), keysOnceUnblocked(b));
    }

    @Test
    public void commandsGoFirstAndThenEachPriority() {
        b.subscribe("**").peer.room = 0;
        a.put("low", 6, new byte[1])
                .put("data", "d")
                .put("high", 2, new byte[1])
                .put("fmu/in/command", 7, new byte[1]);
        assertEquals(List.of("fmu/in/command", "high", "data", "low"), keysOnceUnblocked(b));
    }

    @Test
    public void aPublisherThatWantsToBlockIsPausedAloneAndLosesNothing() {
        ScriptedPeer other = rig.rust();
        b.subscribe("*").peer.room = 0;
        int sent = 0;
        for (; sent < 100 && !a.peer.paused; sent++) {
            a.put("log", DATA | BLOCK, new byte[50_000]);
        }
        other.put("else", "e");
        assertTrue(a.peer.paused);
        assertFalse(other.peer.paused);
        rig.pass(59, b);
        assertEquals(sent, keysOnceUnblocked(b).size());
        assertFalse(a.peer.paused);
        rig.pass(30, b);
        a.expect();
    }

    @Test
    public void aPausedPublisherGoesOnWhenItsSubscriberLeaves() {
        b.subscribe("*").peer.room = 0;
        a.put("log", DATA | BLOCK, new byte[3 << 20]);
        assertTrue(a.peer.paused);
        rig.engine.onPeerLost(b.peer);
        assertFalse(a.peer.paused);
    }

    @Test
    public void aNodeMayStallForItsLeaseAndThenGetsCallsAndDurableSamples() {
        a.declare(QUERYABLE, 1, "tf_static/@adv/pub/1/uhlc/_");
        b.subscribe("*").declare(QUERYABLE, 1, "svc").peer.room = 0;
        a.put("tf_static", "t").put("scan", "s");
        a.send(out ->
                ScriptedPeer.key(out.u8(0xbc).u8(1), "svc").u8(0x26).varint(-1).u8(3));
        rig.pass(58, a);
        assertEquals(List.of("tf_static"), keysOnceUnblocked(b));
        assertEquals("svc", b.lastQuery.key());
        assertEquals(List.of(60L, 60 * SECOND), List.of(b.leaseSeconds, b.peer.stallNs));
    }

    @Test
    public void theLinksLeaseIsAnnounced() {
        assertEquals(3, new Rig(new ZenohRouterProtocol(), Map.of("lease", "3s")).rust().leaseSeconds);
        assertEquals(10, rig.pico().leaseSeconds);
    }

    @Test
    public void aCallThatIsDroppedIsAnsweredWithAnErrorAndNamed() {
        rig.pico().declare(QUERYABLE, 1, "svc").peer.room = 0;
        a.query(7, "svc", 0, "");
        rig.link.advance(600 * MILLISECOND);
        a.expect("reply 7  no value", "end 7");
        assertEquals(List.of("call_dropped"), rig.link.health.codes());
    }

    @Test
    public void requestsAndRepliesAskNotToBeDropped() {
        b.declare(QUERYABLE, 1, "svc");
        a.query(7, "svc", 0, "");
        b.take();
        b.reply(b.lastRequestId, "svc", "yes").finish(b.lastRequestId);
        a.expect("reply 7 svc yes", "end 7");
        assertEquals(List.of(10L), b.qos);
        assertEquals(List.of(10L, 10L), a.qos);
    }

    @Test
    public void endpointsComeAndGoWithoutEndOrGrowth() {
        long usedBefore = 0;
        for (int id = 1; id <= 12_000; id++) {
            int number = id;
            String token = "@ros2_lv/0/1/0/" + id + "/SC/%/%/n/%trigger/std_srvs::srv::dds_::Trigger_/" + HASH
                    + "/::,10:,:,:,,";
            a.send(out -> ScriptedPeer.key(out.u8(0x1e).u8(0x20).varint(number), token)
                    .u8(0x1e)
                    .u8(0x46)
                    .varint(number)
                    .varint(number));
            a.undeclare(TOKEN, id);
            usedBefore = id == 9000 ? rig.link.buffers.used.get() : usedBefore;
        }
        a.expect();
        assertTrue(rig.link.buffers.used.get() - usedBefore < 4096);
    }

    @Test
    public void peersAreToldOfEachOtherAndRelayedOnlyUntilTheyAreLinked() {
        a.gossip(1, "tcp/127.0.0.1:40001").interest(0x79, 1, 0x33, "k").take();

        ScriptedPeer late = rig.rust().subscribe("k");
        a.expect("sub k");
        a.put("k", "relayed");
        late.expect("k relayed");

        late.gossip(3, "tcp/10.0.0.3:40003", 1);
        a.expect("unsub k", "gossip");
        assertEquals(
                List.of(new LinkState(3, new Zid("3"), false, List.of("tcp/10.0.0.3:40003"), List.of())), a.gossip);
        a.put("k", "direct");
        late.expect();

        late.gossip(3, "tcp/10.0.0.3:40003");
        a.expect("sub k");
    }

    @Test
    public void aLoopbackLocatorIsOnlyForTheSameHost() {
        Rig local = new Rig();
        local.at("127.0.0.1:1").openAsRust(1).gossip(1, "tcp/[::1]:40001");
        assertEquals(2, local.at("127.0.0.1:2").openAsRust(2).gossip.size());
        assertEquals(1, local.at("10.0.0.9:2").openAsRust(3).gossip.size());
    }

    @Test
    public void aRouterIsALeafThatIsToldAllAndNotJoinedToAnother() {
        a.subscribe("up");
        ScriptedPeer router = rig.unopened().openAsRouter(9);
        assertEquals("the gateway's mode is client", 2, router.peer.sent.element()[2] & 3);
        List<String> told = router.take();
        assertTrue(told.toString(), told.containsAll(List.of("interest all", "sub up")));
        ScriptedPeer second = rig.unopened().openAsRouter(10).subscribe("*");
        second.take();
        router.subscribe("down").put("up", "u");
        b.put("down", "d");
        a.expect("up u");
        assertTrue(router.take().contains("down d"));
        second.expect("down d");
    }

    @Test
    public void aLiveSampleWaitsForItsWritersHistory() {
        String key = rosKey("/t", HASH);
        FakeExchange.FakeInlet inlet = rig.tap(Rig.rosTopic("/t", HASH, new Qos(true, true, 5)));
        a.declare(TOKEN, 1, key + "/@adv/pub/a1/uhlc/_").take();
        a.send(out -> timestamped(ScriptedPeer.key(out.u8(0x3d), key), 3));
        for (int number : List.of(1, 2, 3)) {
            a.send(out -> timestamped(
                    ScriptedPeer.key(out.u8(0x3b).varint(a.lastRequestId), key).u8(4), number));
        }
        a.finish(a.lastRequestId);
        a.send(out -> timestamped(ScriptedPeer.key(out.u8(0x3d), key), 4));
        assertEquals(
                List.of(1, 2, 3, 4),
                inlet.samples.stream().map(sample -> (int) sample.toBytes()[0]).toList());
        assertTrue(
                "history counts as old", rig.link.nowNs() - inlet.samples.get(0).receivedNs() > SECOND);
    }

    /** zenohd replaces a live sample's timestamp if that is ahead of its own clock, and leaves a cache's alone. */
    @Test
    public void historyFromAClockThatIsAheadHidesNoLiveSample() {
        String key = rosKey("/t", HASH);
        FakeExchange.FakeInlet inlet = rig.tap(Rig.rosTopic("/t", HASH, new Qos(true, true, 5)));
        a.declare(TOKEN, 1, key + "/@adv/pub/a1/uhlc/_").take();

        a.send(out -> numbered(
                ScriptedPeer.key(out.u8(0x3b).varint(a.lastRequestId), key).u8(4), 0xa1, 9001, 1));
        a.finish(a.lastRequestId);
        for (int number : List.of(1, 2, 3)) {
            a.send(out -> numbered(ScriptedPeer.key(out.u8(0x3d), key), 0xd0, number, number));
        }
        // PX4 keeps its GID when it restarts together with its router.
        a.send(out -> numbered(ScriptedPeer.key(out.u8(0x3d), key), 0xd1, 1, 1));

        assertEquals(
                List.of(1, 2, 3, 1),
                inlet.samples.stream().map(sample -> (int) sample.toBytes()[0]).toList());
    }

    private static void numbered(WireWriter out, int clock, int timestamp, int number) {
        out.u8(0xa1).varint(timestamp).u8(1).u8(clock);
        out.u8(0x43).u8(33).u64(number).u64(0).sized(new byte[16]);
        out.sized(new byte[] {0, 1, 0, 0, (byte) number});
    }

    @Test
    public void onlyAPeersLastWordOnItselfIsPassedOn() {
        List<LinkState> states = IntStream.range(0, 1000)
                .mapToObj(
                        port -> new LinkState(0, new Zid("1"), false, List.of("tcp/10.0.0.1:" + port), List.<Long>of()))
                .toList();
        b.take();

        a.send(out -> out.u8(0x5f).varint(LinkState.OAM_ID).sized(LinkState.writeAll(states)));

        b.expect("gossip");
        assertEquals(List.of("tcp/10.0.0.1:999"), b.gossip.get(0).locators());
    }

    private static void timestamped(WireWriter out, int number) {
        out.u8(0x21).varint(number).u8(1).u8(0xa1).sized(new byte[] {0, 1, 0, 0, (byte) number});
    }

    @Test
    public void aCommandThatRmwZenohStampedLongAgoIsDroppedWhateverItsClockSays() {
        String key = rosKey("/fmu/in/command", HASH);
        ScriptedPeer vehicle = rig.pico().subscribe(key);
        long offsetNs = FakeLink.EPOCH_NS - 7200 * SECOND;
        List<Integer> obeyed = new ArrayList<>();
        for (int n = 0; n < 40; n++) {
            // The numbers 10 to 19 are held up together, and the clock steps back at 30.
            long writtenNs = 3601 * SECOND + n * 100L * MILLISECOND;
            rig.link.advance(Math.max(0, (n >= 10 && n < 20 ? 3603 * SECOND : writtenNs) - rig.link.nowNs()));
            long stampNs = writtenNs + offsetNs - (n >= 30 ? 60 * SECOND : 0);
            byte[] value = {0, 1, 0, 0, (byte) n};
            a.send(out -> ScriptedPeer.key(out.u8(0x3d), key)
                    .u8(0x81)
                    .u8(0x43)
                    .u8(33)
                    .u64(1)
                    .u64(stampNs)
                    .sized(new byte[16])
                    .sized(value));
            vehicle.takePuts().forEach(put -> obeyed.add((int) put.value()[4]));
        }
        assertEquals(
                IntStream.range(0, 40).filter(n -> n < 10 || n > 15).boxed().toList(), obeyed);
    }
}
