package org.skybridge.zenoh.routing;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.ScriptedPeer.QUERYABLE;
import static org.skybridge.zenoh.ScriptedPeer.SUBSCRIBER;
import static org.skybridge.zenoh.ScriptedPeer.TOKEN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.codec.KeyExpr;

public class RoutingTest {
    /** As the manual gives it. */
    private static final int MAX_SAMPLED_KEYS = 1024;

    private final Rig rig = new Rig();
    private final ScriptedPeer a = rig.pico();
    private final ScriptedPeer b = rig.pico();
    private final ScriptedPeer c = rig.pico();

    @Test
    public void aSampleReachesEachSubscribingSessionOnceAndNeverItsSender() {
        a.subscribe("demo/**");
        b.subscribe("demo/*").subscribe("demo/x");
        c.subscribe("other");
        a.put("demo/x", "1").expect();
        b.expect("demo/x 1");
        c.expect();
    }

    @Test
    public void aTurnsSamplesLeaveInOneBatch() {
        b.subscribe("k");
        // The first one declares the key, in a batch that never expires.
        a.put("k", "first");
        b.expect("k first");
        for (int i = 0; i < 20; i++) {
            byte[] batch =
                    a.frame(out -> ScriptedPeer.key(out.u8(0x3d), "k").u8(1).sized(new byte[8]));
            rig.engine.onFrame(a.peer, ByteBuffer.wrap(batch), rig.link.nowNs());
        }
        rig.link.endTurn();
        assertEquals(1, b.peer.sent.size());
        assertEquals(20, b.take().size());
    }

    @Test
    public void aBatchIsReadWhereverInWhateverBufferItLies() {
        b.subscribe("k");
        for (ByteBuffer buffer :
                List.of(ByteBuffer.allocate(64), ByteBuffer.allocate(64).slice(3, 61), ByteBuffer.allocateDirect(64))) {
            byte[] batch =
                    a.frame(out -> ScriptedPeer.key(out.u8(0x3d), "k").u8(1).sized(ScriptedPeer.utf8("text")));
            buffer.put(5, batch).position(5).limit(5 + batch.length);
            rig.engine.onFrame(a.peer, buffer, rig.link.nowNs());
            b.expect("k text");
        }
    }

    @Test
    public void aPublisherIsSwitchedOnItsOwnKeyWhileAnyoneSubscribes() {
        a.publisher(1, "demo/x").expect("final for 1");
        b.declare(SUBSCRIBER, 1, "demo/**");
        c.declare(SUBSCRIBER, 1, "demo/x");
        a.expect("sub demo/x");
        b.undeclare(SUBSCRIBER, 1);
        a.expect();
        rig.engine.onPeerLost(c.peer);
        a.expect("unsub demo/x");
    }

    @Test
    public void anInterestInThePresentLeavesAStandingOneOfTheSameId() {
        a.publisher(1, "demo/x").interest(0x39, 1, 0x79, "alive/**").expect("final for 1", "final for 1");
        b.subscribe("demo/x");
        a.expect("sub demo/x");
    }

    @Test
    public void aTokenLivesAsLongAsAnySessionHoldsIt() {
        b.declare(TOKEN, 1, "alive/x");
        a.interest(0x79, 1, 0x39, "alive/**").expect("token alive/x for 1", "final for 1");
        c.declare(TOKEN, 1, "alive/x");
        b.undeclare(TOKEN, 1);
        a.expect();
        rig.pass(11, a, b);
        a.expect("untoken alive/x");
        c.expect("close 5");
    }

    @Test
    public void theEndOfAnOlderTokenGoesByKeyToThoseWhoUnderstandIt() {
        b.declare(TOKEN, 1, "alive/x");
        ScriptedPeer rust = rig.rust().interest(0x59, 1, 0x39, "alive/**");
        a.interest(0x59, 1, 0x39, "alive/**");
        b.undeclare(TOKEN, 1);
        rust.expect("untoken alive/x");
        a.expect();
    }

    @Test
    public void aQueryEndsOnceWhenAllHaveAnsweredOrGone() {
        b.declare(QUERYABLE, 1, "svc/**");
        c.declare(QUERYABLE, 1, "svc/x");
        a.query(77, "svc/x", 0, "p=1");
        b.expect("query svc/x?p=1");
        c.expect("query svc/x?p=1");
        b.reply(b.lastRequestId, "another/key", "yes").finish(b.lastRequestId).finish(b.lastRequestId);
        a.expect("reply 77 another/key yes");
        rig.engine.onPeerLost(c.peer);
        a.expect("end 77");
    }

    @Test
    public void aQueryGoesToCompleteQueryablesAsItsTargetSays() {
        ScriptedPeer d = rig.pico().declareComplete(1, "svc/*");
        b.declare(QUERYABLE, 1, "svc/x");
        c.declareComplete(1, "svc/x");
        for (int target = 0; target < 3; target++) {
            a.query(target, "svc/x", target, "");
            assertEquals(
                    List.of(1, 3, 2).get(target).intValue(),
                    b.take().size() + c.take().size() + d.take().size());
        }
    }

    @Test
    public void aQueryThatNobodyFinishesEndsAtItsTimeout() {
        b.declare(QUERYABLE, 1, "svc");
        a.query(1, "svc", 0, "").query(2, "none", 0, "").expect("end 2");
        rig.pass(11, a, b);
        a.expect("end 1");
        b.take();
        b.reply(b.lastRequestId, "svc", "late");
        a.expect();
        assertEquals(1, rig.dropped("late_reply"));
    }

    @Test
    public void oneSessionsQueriesLeaveRoomForOthers() {
        b.declare(QUERYABLE, 1, "svc");
        for (int id = 0; id <= QueryTable.MAX_ASKED; id++) {
            a.query(id, "svc", 0, "");
        }
        a.expect("reply " + QueryTable.MAX_ASKED + "  no value", "end " + QueryTable.MAX_ASKED);
        b.take();
        c.query(1, "svc", 0, "mine");
        b.expect("query svc?mine");
    }

    @Test
    public void deliveriesFollowRandomDeclarations() {
        List<String> patterns = List.of("a/**", "a/*", "a/b", "*/b", "**", "c/$*x");
        List<String> keys = List.of("a", "a/b", "a/b/c", "c/b", "c/xx", "@a/b");
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            Rig fresh = new Rig();
            List<ScriptedPeer> clients = List.of(fresh.pico(), fresh.pico(), fresh.rust());
            List<Map<Integer, String>> held = List.of(new HashMap<>(), new HashMap<>(), new HashMap<>());
            for (int step = 0; step < 100; step++) {
                int who = random.nextInt(3);
                int id = random.nextInt(3);
                if (random.nextBoolean()) {
                    held.get(who).put(id, patterns.get(random.nextInt(patterns.size())));
                    clients.get(who).declare(SUBSCRIBER, id, held.get(who).get(id));
                } else {
                    held.get(who).remove(id);
                    clients.get(who).undeclare(SUBSCRIBER, id);
                }
                int sender = random.nextInt(3);
                String key = keys.get(random.nextInt(keys.size()));
                byte[] value = new byte[random.nextInt(5000)];
                random.nextBytes(value);
                clients.get(sender).put(key, value);
                for (int i = 0; i < 3; i++) {
                    boolean due = i != sender
                            && held.get(i).values().stream()
                                    .anyMatch(p -> KeyExpr.of(p).intersects(KeyExpr.of(key)));
                    List<ScriptedPeer.Put> puts = clients.get(i).takePuts();
                    assertEquals("seed " + seed, due ? 1 : 0, puts.size());
                    assertTrue(
                            "seed " + seed,
                            !due || Arrays.equals(value, puts.get(0).value()));
                }
            }
        }
    }

    @Test
    public void keysPastTheCachesAndAliasesBoundsStillArrive() {
        b.subscribe("k/**");
        for (int i = 0; i < 12_000; i++) {
            a.put("k/" + i, "v");
            b.expect("k/" + i + " v");
        }
        assertEquals(MAX_SAMPLED_KEYS, rig.link.exchange.offers.size());
    }

    @Test
    public void aPicosLivelinessGetIsAnsweredWithAnIdForEachToken() {
        rig.pico().declare(ScriptedPeer.TOKEN, 1, "g/a").declare(ScriptedPeer.TOKEN, 2, "g/b");
        rig.pico().interest(0x39, 5, 0x39, "g/**").expect("token g/a for 5", "token g/b for 5", "final for 5");
    }
}
