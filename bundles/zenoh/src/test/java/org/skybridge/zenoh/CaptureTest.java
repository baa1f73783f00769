package org.skybridge.zenoh;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.Test;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.wire.Medium;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.Transcript;

/** Replays what real zenoh-pico nodes sent. */
public class CaptureTest {
    private static final Map<String, Integer> PUSHES = new TreeMap<>(Map.of(
            "tcp-peer-pubsub", 11,
            "tcp-peer-batch-fragment", 125,
            "tcp-peer-fragment-flag", 6,
            "tcp-client-to-peer", 3,
            "tcp-client-session", 15,
            "udp-client-session", 15,
            "tcp-client-write-filter", 4,
            "tcp-client-close-reconnect", 12,
            "tcp-client-pico-1.0.0", 3,
            "tcp-client-pico-1.4.0", 3));

    /** One direction's batches, without a stream's length prefixes. */
    static List<byte[]> batches(String name, boolean fromOpener) {
        List<byte[]> reads = Transcript.read("zenoh/" + name + ".txt").stream()
                .filter(line -> line.fromDevice() == fromOpener)
                .map(Transcript.Line::bytes)
                .toList();
        if (name.startsWith("udp")) {
            return reads;
        }
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        reads.forEach(joined::writeBytes);
        ByteBuffer stream = ByteBuffer.wrap(joined.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        List<byte[]> batches = new ArrayList<>();
        while (stream.hasRemaining()) {
            byte[] batch = new byte[stream.getChar()];
            stream.get(batch);
            batches.add(batch);
        }
        return batches;
    }

    private static ScriptedPeer replay(Rig rig, String name) {
        ScriptedPeer device = rig.unopened();
        device.peer.medium = name.startsWith("udp") ? Medium.DATAGRAM : Medium.STREAM;
        batches(name, true).forEach(batch -> rig.link.deliver(rig.engine, device.peer, batch));
        return device;
    }

    @Test
    public void routesEveryPushOfEveryCapture() {
        PUSHES.forEach((name, pushes) -> {
            Rig rig = new Rig();
            ScriptedPeer listener = rig.pico().subscribe("**");
            replay(rig, name).take();
            assertEquals(name, (int) pushes, listener.take().size());
            for (ScriptedPeer.Put put : listener.puts) {
                for (int i = 0; i < put.value().length; i++) {
                    assertEquals(name, (byte) i, put.value()[i]);
                }
            }
            Map<String, Long> dropped = rig.link.health.dropped();
            // The captured replies are to another router's queries.
            dropped.remove("late_reply");
            assertEquals(name, Map.of(), dropped);
            rig.engine.close();
            assertEquals(name, 0, rig.link.buffers.used.get());
        });
    }

    @Test
    public void keepsBothChannelsThroughInvertedFragmentFlags() {
        Rig rig = new Rig();
        ScriptedPeer listener = rig.pico().subscribe("**");
        ScriptedPeer device = rig.unopened();
        device.peer.medium = Medium.DATAGRAM;
        batches("tcp-peer-fragment-flag", true).forEach(batch -> rig.link.deliver(rig.engine, device.peer, batch));
        assertEquals(
                List.of(1, 2, 3000, 3, 4, 3001),
                listener.takePuts().stream().map(put -> put.value().length).toList());
    }

    @Test
    public void answersARealClientsInterestsAndQuery() {
        Rig rig = new Rig();
        rig.pico().subscribe("demo/**").declare(ScriptedPeer.TOKEN, 1, "demo/alive/remote");
        replay(rig, "tcp-client-session")
                .expect(
                        "init",
                        "open",
                        "token demo/alive/remote for 4",
                        "final for 4",
                        "sub demo/out for 6",
                        "final for 6",
                        "end 1",
                        "token demo/alive/remote for 1",
                        "final for 1",
                        "unsub demo/out");
    }

    @Test
    public void learnsARosPublisherFromItsToken() {
        Rig rig = new Rig();
        replay(rig, "tcp-client-ros-keys");
        assertEquals(List.of(Rig.rosTopic("/chatter", Rig.HASH, new Qos(true, false, 7))), rig.link.exchange.offers);
        SessionInfo session = rig.engine.sessions().get(0);
        assertEquals(List.of("/demo", 1, 1), List.of(session.name(), session.writers(), session.readers()));
    }

    @Test
    public void endsEveryQueryOfARealPeer() {
        for (String name : List.of("tcp-peer-query-liveliness", "tcp-peer-transient-local")) {
            Rig rig = new Rig();
            List<String> answers = replay(rig, name).take();
            assertEquals(
                    name,
                    name.contains("query") ? 3 : 2,
                    answers.stream().filter(line -> line.startsWith("end ")).count());
            assertEquals(name, Map.of(), rig.link.health.dropped());
        }
    }

    @Test
    public void asAClientReadsAListeningPeer() {
        Rig rig = new Rig(new ZenohClientProtocol(), Map.of());
        FakeExchange.FakeInlet down = rig.tap(new Topic(0, "demo/down", "", Qos.DEFAULT));
        Outlet up = rig.outlet(new Topic(0, "demo/up", "", Qos.DEFAULT));
        ScriptedPeer listener = rig.unopened();
        rig.engine.onPeerUp(listener.peer);
        batches("tcp-client-to-peer", false).forEach(batch -> rig.link.deliver(rig.engine, listener.peer, batch));
        assertEquals(3, down.samples.size());
        assertArrayEquals(
                new byte[] {0, 1, 2, 3, 4, 5, 6, 7}, down.samples.get(2).toBytes());
        assertTrue(up.wanted());
        assertTrue(listener.take().contains("sub demo/down"));
    }

    @Test
    public void takesARealCachesHistoryOnce() {
        Rig rig = new Rig(new ZenohClientProtocol(), Map.of());
        FakeExchange.FakeInlet latched = rig.tap(new Topic(0, "demo/latched", "", new Qos(true, true, 2)));
        ScriptedPeer listener = rig.unopened();
        for (int connection = 0; connection < 2; connection++) {
            rig.engine.onPeerUp(listener.peer);
            batches("tcp-peer-transient-local", false)
                    .forEach(batch -> rig.link.deliver(rig.engine, listener.peer, batch));
        }
        assertEquals(List.of(5, 6), latched.samples.stream().map(Sample::length).toList());
        assertEquals(2, rig.dropped("repeated_sample"));
    }

    @Test
    public void mutatedInputDisturbsNoOtherSessionAndLeaksNothing() {
        List<List<byte[]>> sessions = java.util.stream.Stream.of(
                        "tcp-client-session",
                        "tcp-client-ros-keys",
                        "tcp-peer-query-liveliness",
                        "tcp-peer-transient-local",
                        "tcp-peer-pubsub")
                .map(name -> batches(name, true))
                .toList();
        for (int seed = 0; seed < 1500; seed++) {
            Random random = new Random(seed);
            Rig rig = new Rig();
            ScriptedPeer listener = rig.pico()
                    .subscribe("**")
                    .declare(ScriptedPeer.QUERYABLE, 1, "**")
                    .interest(0x79, 1, 0x3f, "**");
            ScriptedPeer talker = rig.pico();
            rig.tap(Rig.rosTopic("/chatter", "", new Qos(true, true, 2)));
            rig.write(rig.outlet(new Topic(0, "demo/latched", "", new Qos(true, true, 2))), (byte) 1);
            FakePeer noisy = new FakePeer("noisy");
            noisy.medium = List.of(Medium.values()).get(seed % 3);
            try {
                for (byte[] batch : sessions.get(seed % sessions.size())) {
                    rig.link.deliver(rig.engine, noisy, random.nextInt(6) == 0 ? mutate(batch, random) : batch);
                }
                listener.take();
                talker.put("still", "here");
                listener.expect("still here");
                rig.engine.close();
                assertEquals(0, rig.link.buffers.used.get());
                assertEquals(List.of(), rig.link.exchange.offers);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static byte[] mutate(byte[] batch, Random random) {
        byte[] changed =
                Arrays.copyOf(batch, random.nextInt(4) == 0 ? 1 + random.nextInt(batch.length + 4) : batch.length);
        for (int flips = random.nextInt(3); flips >= 0; flips--) {
            changed[random.nextInt(Math.min(changed.length, random.nextBoolean() ? 12 : 300))] ^=
                    (byte) (1 << random.nextInt(8));
        }
        return changed;
    }
}
