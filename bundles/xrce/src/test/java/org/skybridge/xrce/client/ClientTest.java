package org.skybridge.xrce.client;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Engine;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.agent.AgentRig;
import org.skybridge.xrce.agent.StreamTest;

/** Our client against our agent, over a line that a seed disturbs. */
public class ClientTest {
    private static final Topic TOPIC = new Topic(3, "/a", "p/msg/T", new Qos(true, false, 10));

    private final FakeLink link = new FakeLink();
    private final Engine client = new ClientProtocol()
            .prepare(
                    new LinkSpec("test", "xrce-client", List.of(), null, "", Map.of("key", "7", "mtu", "508")),
                    Map.of())
            .apply(link);
    private final Network network = link.exchange.network;
    private final FakePeer toAgent = new FakePeer("agent");
    private final FakeExchange.FakeInlet inlet = new FakeExchange.FakeInlet(TOPIC);
    private AgentRig agent = new AgentRig();
    private FakePeer toClient = new FakePeer("client:1");
    private Random random = new Random(0);
    private int faultPercent;
    private UnaryOperator<byte[]> damage = message -> message;

    @Test
    public void endpointsAreCreatedOnConnectionAndAgainAfterTheAgentRestarts() {
        Outlet outlet = network.openOutlet(TOPIC, Mark.NONE, () -> {});
        network.subscribe(TOPIC, inlet);
        client.onPeerUp(toAgent);
        assertFalse(outlet.offer(XrceWire.sample(new byte[1]), Long.MAX_VALUE));
        for (int life = 1; life <= 2; life++) {
            agent = new AgentRig();
            toClient = new FakePeer("client:1");
            long resumes = link.exchange.resumes;
            run(2 * SECOND);
            assertTrue(link.exchange.resumes > resumes);
            assertTrue(outlet.offer(XrceWire.sample(new byte[1]), Long.MAX_VALUE));
            agent.offer(new byte[2]);
            run(10 * MS);
            assertEquals(TOPIC, agent.last().writers.get(0).topic);
            assertEquals(TOPIC, agent.last().readers.get(0).topic());
            assertEquals(1, agent.last().writers.get(0).count);
            assertEquals(life, inlet.count);
        }
        assertTrue(client.sessions().get(0).details().containsKey("round_trip_us"));
        client.close();
        run(10 * MS);
        assertTrue(agent.last().closed);
        assertEquals(0, link.buffers.used.get());
    }

    @Test
    public void aLateDatagramOfOneSessionDoesNotTouchTheNext() {
        network.subscribe(TOPIC, inlet);
        client.onPeerUp(toAgent);
        run(SECOND);
        byte[] noSession = Bytes.hex("81000000 06010600 000afffd 0000");
        link.deliver(client, toAgent, noSession);
        assertEquals(List.of(), client.sessions());
        run(100 * MS);
        link.deliver(client, toAgent, noSession);
        assertEquals(1, client.sessions().get(0).readers());
    }

    @Test
    public void aSilentAgentIsNamedUntilItAnswers() {
        client.onPeerUp(toAgent);
        run(SECOND);
        link.advance(12 * SECOND);
        assertEquals(List.of(), client.sessions());
        assertEquals(List.of("agent_silent"), link.health.codes());
        run(2 * SECOND);
        assertEquals(List.of(), link.health.codes());
        assertEquals(1, client.sessions().size());
    }

    @Test
    public void aRefusedEndpointIsNamedAndTriedAgain() {
        Handle first = network.subscribe(TOPIC, inlet);
        Outlet clash = network.openOutlet(new Topic(3, "/a", "p/msg/Other", TOPIC.qos()), Mark.NONE, () -> {});
        client.onPeerUp(toAgent);
        run(SECOND);
        assertEquals(List.of("entity_refused"), link.health.codes());
        assertFalse(clash.offer(XrceWire.sample(new byte[1]), Long.MAX_VALUE));
        first.close();
        run(5 * SECOND);
        assertEquals(List.of(), agent.last().readers);
        assertTrue(clash.offer(XrceWire.sample(new byte[1]), Long.MAX_VALUE));
    }

    @Test
    public void dataOfAnEarlierSessionsReadIsDropped() {
        network.subscribe(TOPIC, inlet);
        client.onPeerUp(toAgent);
        run(SECOND);
        link.deliver(client, toAgent, Bytes.hex("81010000 09010500 77770016 01"));
        assertEquals(0, inlet.count);
        assertEquals(Map.of("unknown_object", 1L), link.health.dropped());
    }

    @Test
    public void withholdingReplacesADurableWriter() {
        Outlet outlet = network.openOutlet(new Topic(0, "/a", "T", new Qos(false, true, 1)), Mark.NONE, () -> {});
        client.onPeerUp(toAgent);
        run(SECOND);
        outlet.offer(XrceWire.sample(new byte[1]), Long.MAX_VALUE);
        run(10 * MS);
        outlet.withhold();
        run(SECOND);
        assertEquals(
                List.of(true, false),
                agent.last().writers.stream().map(writer -> writer.closed).toList());
    }

    @Test
    public void reliableSamplesSurviveLossRepeatsReorderingAndTheWrap() {
        Outlet outlet = network.openOutlet(TOPIC, Mark.NONE, () -> {});
        network.subscribe(TOPIC, inlet);
        client.onPeerUp(toAgent);
        run(SECOND);
        FakeExchange.FakeInlet arrived = agent.last().writers.get(0);
        // Each seed takes some 9,000 messages each way, so together they pass 65,535.
        int total = 4000;
        for (int seed = 1; seed <= 10; seed++) {
            random = new Random(seed);
            faultPercent = seed;
            int up = 0;
            int down = 0;
            for (int step = 0;
                    step < 100 * total && arrived.samples.size() + inlet.samples.size() < 2 * total;
                    step++) {
                while (up < total && outlet.offer(XrceWire.sample(numbered(up)), Long.MAX_VALUE)) {
                    up++;
                }
                while (down < total && agent.sink().offer(XrceWire.sample(numbered(down)), Long.MAX_VALUE)) {
                    down++;
                }
                run(5 * MS);
            }
            for (List<Sample> got : List.of(arrived.samples, inlet.samples)) {
                assertEquals("seed " + seed, total, got.size());
                assertTrue(
                        "seed " + seed,
                        IntStream.range(0, total)
                                .allMatch(i ->
                                        Arrays.equals(numbered(i), got.get(i).toBytes())));
                got.clear();
            }
        }
    }

    @Test
    public void damagedAnswersThrowNothing() {
        network.subscribe(TOPIC, inlet);
        damage = message -> StreamTest.mutate(message, random);
        for (int seed = 0; seed < 200; seed++) {
            random = new Random(seed);
            try {
                client.onPeerUp(toAgent);
                run(3 * SECOND);
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        damage = message -> message;
        client.onPeerUp(toAgent);
        run(3 * SECOND);
        assertEquals(1, client.sessions().get(0).readers());
    }

    @Test
    public void writingAllocatesNothing() {
        Outlet outlet = network.openOutlet(new Topic(0, "/a", "T", new Qos(false, false, 1)), Mark.NONE, () -> {});
        client.onPeerUp(toAgent);
        run(SECOND);
        toAgent.keeps = false;
        Sample sample = XrceWire.sample(new byte[64]);
        assertEquals(0, Allocation.bytesPerRun(20_000, () -> {
            assertTrue(outlet.offer(sample, Long.MAX_VALUE));
            link.endTurn();
        }));
    }

    private static byte[] numbered(int number) {
        byte[] bytes = new byte[1 + number * 37 % 1900];
        Arrays.fill(bytes, (byte) number);
        return bytes;
    }

    private void run(long nanos) {
        for (long passed = 0; passed < nanos; passed += 5 * MS) {
            link.advance(5 * MS);
            agent.link.advance(5 * MS);
            carry(toAgent).forEach(message -> agent.link.deliver(agent.engine, toClient, message));
            carry(toClient).forEach(message -> link.deliver(client, toAgent, damage.apply(message)));
        }
    }

    private List<byte[]> carry(FakePeer from) {
        List<byte[]> arriving = new ArrayList<>();
        for (int left = from.sent.size(); left > 0; left--) {
            byte[] message = from.sent.remove();
            if (random.nextInt(100) < faultPercent) {
                from.sent.add(message);
            }
            if (random.nextInt(100) >= faultPercent) {
                arriving.add(random.nextInt(100) < faultPercent ? 0 : arriving.size(), message);
            }
        }
        return arriving;
    }
}
