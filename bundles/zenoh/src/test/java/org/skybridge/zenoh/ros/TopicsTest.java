package org.skybridge.zenoh.ros;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.rosKey;
import static org.skybridge.zenoh.Rig.rosTopic;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeLink;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;

public class TopicsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String HUMBLE = "TypeHashNotSupported";
    private static final String OTHER_HASH = "RIHS01_" + "1".repeat(64);
    private static final Qos DURABLE = new Qos(true, true, 2);

    private final Rig rig = new Rig();
    private final ScriptedPeer node = rig.rust();

    private static List<String> keys(List<ScriptedPeer.Put> puts) {
        return puts.stream().map(ScriptedPeer.Put::key).toList();
    }

    @Test
    public void anOutletShowsInTheGraphAndItsSamplesCarryItsAttachment() {
        Outlet outlet = rig.outlet(rosTopic("/ns/chatter", HASH, new Qos(false, false, 5)));
        List<String> graph = node.interest(0x79, 1, 0x39, "@ros2_lv/0/**").take();
        assertTrue(graph.get(0), graph.get(0).matches("token @ros2_lv/0/\\w{32}/0/0/NN/%/%/skybridge_\\w{8} for 1"));
        String token = graph.get(1).split(" ", -1)[1];
        assertTrue(
                token,
                token.matches(
                        "@ros2_lv/0/\\w{32}/0/\\d+/MP/%/%/skybridge_\\w{8}/%ns%chatter/std_msgs::msg::dds_::String_/"
                                + HASH + "/2::,5:,:,:,,"));
        node.subscribe(rosKey("/ns/chatter", HASH));
        rig.write(outlet, (byte) 7);
        ScriptedPeer.Put put = node.takePuts().get(0);
        assertEquals("0001000007", HEX.formatHex(put.value()));
        assertFalse(put.reliable());
        ByteBuffer attachment = ByteBuffer.allocate(33)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(1)
                .putLong(FakeLink.EPOCH_NS + rig.link.nowNs())
                .put((byte) 16)
                .put(LivelinessTokens.gid(KeyExpr.of(token)));
        assertArrayEquals(attachment.array(), put.attachment());
        outlet.close();
        assertEquals(
                2,
                node.take().stream().filter(line -> line.startsWith("untoken")).count());
    }

    @Test
    public void aGidIsTheTokensXxh3LowHalfFirst() {
        // xxHash prints this digest as a96faf705af16834e6c632b61e964e1f.
        assertEquals("1f4e961eb632c6e63468f15a70af6fa9", HEX.formatHex(LivelinessTokens.gid(KeyExpr.of("a"))));
    }

    @Test
    public void anUnknownHashIsLearntFromSubscribers() {
        Outlet outlet = rig.outlet(rosTopic("/t", "", Qos.DEFAULT));
        node.subscribe(rosKey("/t", HASH));
        rig.write(outlet);
        assertEquals(List.of(rosKey("/t", HASH)), keys(node.takePuts()));
    }

    @Test
    public void humbleIsServedBesideAKnownHashAndAWrongOneIsNamed() {
        Outlet outlet = rig.outlet(rosTopic("/t", HASH, Qos.DEFAULT));
        node.subscribe(rosKey("/t", HASH));
        ScriptedPeer humble = rig.rust().subscribe(rosKey("/t", HUMBLE));
        ScriptedPeer wrong = rig.rust().subscribe(rosKey("/t", OTHER_HASH));
        ScriptedPeer logger = rig.pico().subscribe("0/**");
        rig.write(outlet);
        assertEquals(List.of(rosKey("/t", HASH)), keys(node.takePuts()));
        assertEquals(List.of(rosKey("/t", HUMBLE)), keys(humble.takePuts()));
        assertEquals(1, logger.takePuts().size());
        wrong.expect();
        assertEquals(List.of("type_hash_mismatch"), rig.link.health.codes());
    }

    @Test
    public void twoLayoutsShareATopicAndEachSubscriberGetsOne() {
        Topic plain = rosTopic("/t", HASH, Qos.DEFAULT);
        Outlet first = rig.outlet(new Topic(0, "/t", plain.type(), HASH, Qos.DEFAULT, HashMatch.SAME_OR_NONE));
        Outlet second = rig.outlet(new Topic(0, "/t", plain.type(), OTHER_HASH, Qos.DEFAULT, HashMatch.SAME));
        node.subscribe(rosKey("/t", OTHER_HASH));
        ScriptedPeer humble = rig.rust().subscribe(rosKey("/t", HUMBLE));
        ScriptedPeer logger = rig.pico().subscribe("0/**");
        rig.write(first);
        node.expect();
        assertEquals(
                List.of(1, 1),
                List.of(humble.takePuts().size(), logger.takePuts().size()));
        rig.write(second);
        assertEquals(List.of(rosKey("/t", OTHER_HASH)), keys(node.takePuts()));
        assertEquals(
                List.of(0, 0),
                List.of(humble.takePuts().size(), logger.takePuts().size()));
        assertEquals(List.of(), rig.link.health.codes());

        rig.rust().subscribe(rosKey("/t", "RIHS01_" + "7".repeat(64)));
        rig.write(first);
        assertEquals(List.of("type_hash_mismatch"), rig.link.health.codes());
    }

    @Test
    public void demandFollowsSessionsSubscribersOnly() {
        List<Boolean> demand = new ArrayList<>();
        AtomicReference<Outlet> outlet = new AtomicReference<>();
        Topic topic = rosTopic("/t", HASH, Qos.DEFAULT);
        outlet.set(rig.network()
                .openOutlet(topic, Mark.NONE, () -> demand.add(outlet.get().wanted())));
        FakeExchange.FakeInlet own = rig.tap(topic);
        node.declare(ScriptedPeer.SUBSCRIBER, 1, rosKey("/t", HASH));
        rig.write(outlet.get());
        node.undeclare(ScriptedPeer.SUBSCRIBER, 1);
        assertEquals(List.of(true, false), demand);
        assertEquals(0, own.count);
    }

    @Test
    public void anOutletRefusesWhileNoSubscriberHasRoomAndThenResumes() {
        Outlet outlet = rig.outlet(rosTopic("/t", HASH, Qos.DEFAULT));
        node.subscribe("0/**").peer.room = 0;
        assertFalse(outlet.offer(rig.sample(), Long.MAX_VALUE));
        rig.link.advance(Rig.SECOND);
        assertEquals(0, rig.link.exchange.resumes);
        node.peer.room = 100;
        rig.link.advance(Rig.SECOND);
        assertEquals(1, rig.link.exchange.resumes);
    }

    @Test
    public void noExpiredOrEarlierSampleIsSent() {
        Outlet outlet = rig.outlet(rosTopic("/t", HASH, Qos.DEFAULT));
        Sample early = rig.sample();
        rig.link.advance(Rig.MILLISECOND);
        ScriptedPeer device = rig.pico().subscribe(rosKey("/t", HASH));
        outlet.offer(early, Long.MAX_VALUE);
        outlet.offer(rig.sample(), rig.link.nowNs() - 1);
        device.expect();
        assertEquals(Map.of("before_subscription", 1L, "too_old", 1L), rig.link.health.dropped());
        assertEquals(List.of("/t before_subscription 1", "/t too_old 1"), rig.link.exchange.drops);
    }

    @Test
    public void aDurableOutletAnswersWithItsHistoryUnlessWithheld() {
        Outlet outlet = rig.outlet(rosTopic("/t", HASH, DURABLE));
        for (byte i = 1; i <= 3; i++) {
            rig.write(outlet, i);
        }
        String key = rosKey("/t", HASH);
        String token = node.interest(0x79, 1, 0x39, key + "/@adv/pub/**").take().get(0);
        assertTrue(token, token.matches("token .*/@adv/pub/[1-9a-f][0-9a-f]*/uhlc/_ for 1"));
        List<ScriptedPeer.Put> history =
                node.query(1, key + "/@adv/**", 1, "_anyke;_max=10").takePuts();
        assertEquals(
                List.of("0001000002", "0001000003"),
                history.stream().map(put -> HEX.formatHex(put.value())).toList());
        assertEquals(List.of(key, key), keys(history));
        assertEquals(1_700_003_600L, history.get(0).timestamp() >>> 32);
        assertTrue(history.get(0).timestamp() < history.get(1).timestamp());
        outlet.withhold();
        node.query(2, key + "/@adv/**", 1, "_anyke").expect("end 2");
        outlet.restore();
        assertEquals(
                1,
                node.query(3, key + "/@adv/**", 1, "_max=1;_anyke").takePuts().size());
    }

    @Test
    public void aTapSwitchesThePublisherOnAndTakesOnlyItsType() {
        ScriptedPeer device = rig.pico().publisher(1, rosKey("/t", HASH));
        device.expect("final for 1");
        assertEquals(List.of(rosTopic("/t", HASH, Qos.DEFAULT)), rig.link.exchange.offers);
        FakeExchange.FakeInlet inlet = new FakeExchange.FakeInlet(rig.link.exchange.offers.get(0));
        Handle tap = rig.network().subscribe(inlet.topic, inlet);
        device.expect("sub " + rosKey("/t", HASH));
        device.put(rosKey("/t", HASH), HEX.parseHex("0001000007"))
                .put(rosKey("/t", HUMBLE), HEX.parseHex("0000000008"));
        device.put(rosKey("/t", OTHER_HASH), HEX.parseHex("0001000009")).put(rosKey("/t", HASH), "text");
        assertEquals(
                List.of("CDR_LE 07", "CDR_BE 08"),
                inlet.samples.stream()
                        .map(s -> s.encoding() + " " + HEX.formatHex(s.toBytes()))
                        .toList());
        assertEquals(Map.of("not_cdr", 1L, "type_hash_mismatch", 1L), rig.link.health.dropped());
        tap.close();
        device.expect("unsub " + rosKey("/t", HASH));
    }

    @Test
    public void aTokensQosReplacesTheGuessFromAnInterest() {
        node.publisher(1, rosKey("/t", HUMBLE));
        node.declare(
                ScriptedPeer.TOKEN,
                1,
                "@ros2_lv/0/ab/0/11/MP/%/%/n/%t/std_msgs::msg::dds_::String_/" + HUMBLE + "/2:1:,:,:,:,,");
        assertEquals(List.of(rosTopic("/t", "", new Qos(false, true, 42))), rig.link.exchange.offers);
        rig.engine.onPeerLost(node.peer);
        assertEquals(List.of(), rig.link.exchange.offers);
    }

    @Test
    public void aPlainKeyHoldsBareCdrOrTextByItsType() {
        FakeExchange.FakeInlet number = rig.tap(new Topic(0, "n", "std_msgs/msg/Float32", Qos.DEFAULT));
        FakeExchange.FakeInlet text = rig.tap(new Topic(0, "s", Rig.STRING, Qos.DEFAULT));
        ScriptedPeer device =
                rig.pico().put("n", HEX.parseHex("00010000")).put("s", "hi").subscribe("back");
        device.send(
                out -> ScriptedPeer.key(out.u8(0x3d), "n").u8(0x41).u8(7 << 1).sized(HEX.parseHex("000100000000803f")));
        assertEquals(
                List.of("00010000", "0000803f"),
                number.samples.stream().map(s -> HEX.formatHex(s.toBytes())).toList());
        assertEquals("03000000686900", HEX.formatHex(text.samples.get(0).toBytes()));
        Outlet back = rig.outlet(new Topic(0, "back", Rig.STRING, Qos.DEFAULT));
        rig.write(back, text.samples.get(0).toBytes());
        rig.write(back, HEX.parseHex("ff00000068"));
        device.expect("back hi");
        assertEquals(1, rig.dropped("not_cdr"));
    }

    @Test
    public void theSamplesThatMakeAKeyKnownReachItsRouteOnceAndInOrder() {
        Topic plain = new Topic(0, "k", "", Qos.DEFAULT);
        ScriptedPeer oneShot = rig.pico().put("k", "1").put("k", "2");
        rig.engine.onPeerLost(oneShot.peer);
        ScriptedPeer next = rig.pico().put("k", "3");
        rig.link.advance(100 * Rig.MILLISECOND);
        assertEquals(List.of(plain), rig.link.exchange.offers);

        FakeExchange.FakeInlet inlet = new FakeExchange.FakeInlet(plain);
        rig.network().subscribe(plain, inlet);
        next.put("k", "4");
        assertEquals(
                100 * Rig.MILLISECOND, rig.link.nowNs() - inlet.samples.get(0).receivedNs());
        assertEquals(0, rig.tap(plain).count);
        rig.link.advance(Rig.SECOND);
        assertEquals(
                List.of('1', '2', '3', '4'),
                inlet.samples.stream().map(sample -> (char) sample.toBytes()[0]).toList());
        assertEquals(Map.of(), rig.link.health.dropped());
    }

    @Test
    public void firstSamplesThatNoRouteTakesAreCountedAndFreed() {
        long usedBefore = rig.link.buffers.used.get();
        ScriptedPeer device = rig.pico();
        for (int i = 0; i < 300; i++) {
            device.put("k", "v");
        }
        rig.engine.onPeerLost(device.peer);
        rig.link.advance(Rig.SECOND);
        assertEquals(Map.of("no_subscriber", 300L), rig.link.health.dropped());
        assertEquals(List.of(), rig.link.exchange.offers);
        assertEquals(usedBefore, rig.link.buffers.used.get());
        assertEquals(0, rig.tap(new Topic(0, "k", "", Qos.DEFAULT)).count);
    }

    @Test
    public void aTextThatFindsNoMemoryIsNotBlamedOnItsForm() {
        rig.tap(new Topic(0, "s", Rig.STRING, Qos.DEFAULT));
        ScriptedPeer device = rig.pico().put("s", "short");
        rig.link.buffers.limit = rig.link.buffers.used.get();
        device.put("s", new byte[1000]);
        assertEquals(Map.of("no_memory", 1L), rig.link.health.dropped());
    }

    @Test
    public void aNameThatIsNoKeyIsRefusedAndLeavesNothing() {
        node.interest(0x59, 1, 0x39, "@ros2_lv/**");
        for (Topic topic :
                List.of(rosTopic("/a#b", "", DURABLE), rosTopic("/*", "", DURABLE), new Topic(0, "/t", "", DURABLE))) {
            assertThrows(RefusedException.class, () -> rig.outlet(topic));
        }
        node.expect();
    }

    @Test
    public void nothingIsAllocatedForAMessage() {
        ScriptedPeer reader = rig.pico().subscribe("0/**").subscribe("text").declare(ScriptedPeer.QUERYABLE, 1, "svc");
        // As a vehicle, it is also reported to the router for each batch. Its probe takes the first request id.
        reader.subscribe("uav/fmu/in/command").answerProbes();
        String key = rosKey("/t", HASH);
        node.send(out -> ScriptedPeer.key(out.u8(0x1e).u8(0x20).u8(1), key));
        FakeExchange.FakeInlet tap = rig.tap(rosTopic("/t", HASH, Qos.DEFAULT));
        FakeExchange.FakeInlet text = rig.tap(new Topic(0, "text", Rig.STRING, Qos.DEFAULT));
        Outlet outlet = rig.outlet(rosTopic("/u", HASH, DURABLE));
        tap.keeps = text.keeps = reader.peer.keeps = node.peer.keeps = false;
        ByteBuffer batch = ByteBuffer.wrap(node.frame(out -> {
            out.u8(0x5d).u8(1).u8(0x81).u8(0x43).sized(new byte[33]).sized(new byte[64]);
            ScriptedPeer.key(out.u8(0x3d), "text").u8(1).sized(new byte[3000]);
            ScriptedPeer.key(out.u8(0x3c).u8(1), "svc").u8(3);
        }));
        ByteBuffer answer = ByteBuffer.allocate(16);
        Sample sample = rig.sample(new byte[100]);
        int[] request = {1};
        long bytes = Allocation.bytesPerRun(2500, () -> {
            rig.engine.onFrame(node.peer, batch, rig.link.nowNs());
            rig.link.endTurn();
            outlet.offer(sample, Long.MAX_VALUE);
            request[0]++;
            answer.clear()
                    .put((byte) 0x25)
                    .put((byte) 0)
                    .put((byte) 0x1a)
                    .put((byte) (request[0] | 0x80))
                    .put((byte) (request[0] >> 7));
            rig.engine.onFrame(reader.peer, answer.flip(), rig.link.nowNs());
            rig.link.endTurn();
        });
        assertEquals(0, bytes);
        assertEquals(List.of(10_000L, 10_000L), List.of(tap.count, text.count));
        assertEquals(Map.of(), rig.link.health.dropped());
    }
}
