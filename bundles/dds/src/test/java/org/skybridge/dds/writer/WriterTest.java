package org.skybridge.dds.writer;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.assertNumbered;
import static org.skybridge.dds.fixture.Gateway.bodies;
import static org.skybridge.dds.fixture.Gateway.numbers;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.FakeNetwork.Packet;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeExchange.FakeInlet;

public class WriterTest {
    private static final Qos DURABLE = new Qos(true, true, 2);

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private final Gateway gateway = host.gateway("subnet");
    private final Gateway other = host.gateway();

    @Test
    public void historyGoesOnlyToDurableReadersEvenIfOthersAreMatched() {
        Outlet latched = gateway.outlet("/latched", new Qos(true, true, 5));
        Gateway node = host.gateway();
        List<FakeInlet> inlets = Stream.of(
                        new Qos(true, true, 5), new Qos(false, true, 5), RELIABLE, Gateway.BEST_EFFORT)
                .map(qos -> node.subscribe("/latched", qos))
                .toList();
        network.run(SECOND);
        latched.offerHistory(Gateway.sample(DdsPeer.numbered(1, 8)));
        latched.offerHistory(Gateway.sample(DdsPeer.numbered(2, 8)));
        network.run(SECOND);
        gateway.write(latched, 3, 8);
        network.run(SECOND);
        assertEquals(
                List.of(List.of(1, 2, 3), List.of(1, 2, 3), List.of(3), List.of(3)),
                inlets.stream().map(Gateway::numbers).toList());
    }

    @Test
    public void demandFollowsTheFirstAndTheLastReader() {
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        ScriptedParticipant readers = new ScriptedParticipant(network, host, 1).hello();
        readers.announce(0x104, "/a", RELIABLE)
                .announce(0x204, "/a", BEST_EFFORT)
                .withdraw(0x104);
        assertTrue(outlet.wanted());
        readers.withdraw(0x204);
        assertFalse(outlet.wanted());
        assertEquals(2, gateway.demandChanges);
    }

    @Test
    public void oneTurnsSamplesLeaveOnceInOneDatagramAtItsEnd() {
        List<Outlet> outlets = List.of(gateway.outlet("/a", RELIABLE), gateway.outlet("/b", RELIABLE));
        List<FakeInlet> inlets = List.of(
                other.subscribe("/a", RELIABLE), other.subscribe("/a", BEST_EFFORT), other.subscribe("/b", RELIABLE));
        network.run(SECOND);
        network.sent.clear();
        outlets.forEach(outlet -> gateway.write(outlet, 7, 100));
        gateway.link.endTurn();
        assertEquals(1, network.sent.size());
        assertEquals(2, network.sent.get(0).user(Rtps.DATA).size());
        network.settle();
        inlets.forEach(inlet -> assertEquals(List.of(7), numbers(inlet)));
    }

    @Test
    public void aSteadyStreamCostsOneSendASampleAndFewAnswers() {
        Outlet outlet = matched(RELIABLE, other.subscribe("/a", RELIABLE));
        network.sent.clear();
        for (int i = 0; i < 1000; i++) {
            gateway.write(outlet, i, 64);
            network.run(MS);
        }
        assertEquals(1000, network.sent.stream().filter(Packet::hasSample).count());
        assertTrue(network.sent.size() + " datagrams", network.sent.size() < 1025);
    }

    @Test
    public void anIdleWriterSendsNoHeartbeats() {
        gateway.write(matched(RELIABLE, other.subscribe("/a", RELIABLE)), 0, 8);
        network.run(SECOND);
        network.sent.clear();
        network.run(10 * SECOND);
        assertEquals(0, count(Rtps.HEARTBEAT));
    }

    @Test
    public void datagramsToAnotherHostFitThePath() {
        FakeInlet inlet = network.host().gateway("subnet").subscribe("/a", RELIABLE);
        Outlet outlet = matched(RELIABLE, inlet);
        for (int bytes = 1200; bytes < 1400; bytes++) {
            gateway.write(outlet, bytes, bytes);
        }
        network.run(10 * MS);
        assertEquals(200, inlet.count);
        bodies(inlet).forEach(body -> assertArrayEquals(DdsPeer.numbered(body.length, body.length), body));
        assertTrue(network.sent.stream().allMatch(packet -> packet.bytes.length <= Outbox.NETWORK_BYTES));
    }

    @Test
    public void aLostLastSampleIsRepairedWellWithinTheDefaultAge() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        Outlet outlet = matched(RELIABLE, inlet);
        writeUnheard(outlet, 0, Long.MAX_VALUE);
        network.run(200 * MS);
        assertEquals(List.of(0), numbers(inlet));
    }

    @Test
    public void anExpiredSampleIsNotSentAgain() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        Outlet outlet = matched(RELIABLE, inlet);
        writeUnheard(outlet, 0, network.nowNs() + 50 * MS);
        network.sent.clear();
        network.run(SECOND);
        assertEquals(0, count(Rtps.DATA));
        gateway.write(outlet, 1, 8);
        network.settle();
        assertEquals(List.of(1), numbers(inlet));
        assertEquals(Map.of("expired", 1L), gateway.link.health.dropped());
    }

    @Test
    public void samplesThatExpireOutOfOrderAreAllCounted() {
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        ScriptedParticipant reader =
                new ScriptedParticipant(network, host, 1).hello().announce(ScriptedParticipant.READER, "/a", RELIABLE);
        writeUnheard(outlet, 0, network.nowNs() + 500 * MS);
        writeUnheard(outlet, 1, network.nowNs() + 50 * MS);
        for (int i = 0; i < 4; i++) {
            network.run(200 * MS);
            reader.ackNack(1, 1, 2);
        }
        assertEquals(2, gateway.dropped("expired"));
    }

    @Test
    public void samplesForThePortsEarlierParticipantAreCounted() {
        Outlet outlet = matched(BEST_EFFORT, other.subscribe("/a", BEST_EFFORT));
        network.loses = packet -> true;
        other.engine.close();
        Gateway restarted = host.gateway();
        network.settle();
        network.loses = packet -> false;
        gateway.write(outlet, 0, 8);
        network.settle();
        assertEquals(1, restarted.dropped("other_participant"));
    }

    @Test
    public void aSampleThatWaitedForTheReadersFirstAnswerShowsItsAge() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        network.run(SECOND);
        network.loses = packet -> true;
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        long writtenNs = network.nowNs();
        gateway.write(outlet, 0, 8);
        network.run(SECOND);
        network.loses = packet -> false;
        network.run(SECOND);
        assertEquals(List.of(0), numbers(inlet));
        assertTrue(inlet.samples.get(0).receivedNs() <= writtenNs);
    }

    @Test
    public void samplesThatWaitBehindAGapAreCountedWhenTheirReaderCloses() {
        Outlet outlet = matched(RELIABLE, other.subscribe("/a", RELIABLE));
        writeUnheard(outlet, 0, Long.MAX_VALUE);
        network.loses = packet -> !packet.user(Rtps.ACKNACK).isEmpty();
        gateway.write(outlet, 1, 8);
        network.settle();
        other.engine.close();
        assertEquals(1, other.dropped("reader_closed"));
    }

    @Test
    public void aThreeSecondHiccupAtAThousandASecondLosesNothingAndItsMemoryComesBack() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        Outlet outlet = matched(new Qos(false, false, 1), inlet);
        long usedBefore = gateway.link.buffers.used.get();
        for (int i = 0; i < 4000; i++) {
            boolean out = i >= 500 && i < 3500;
            network.loses = packet -> out;
            gateway.write(outlet, i, 200);
            network.run(MS);
        }
        assertNumbered(bodies(inlet), 0, 4000, 200);
        network.run(31 * SECOND);
        assertTrue(gateway.link.buffers.used.get() <= usedBefore + 64_000);
    }

    @Test
    public void aStuckReaderDelaysNobodyAndItsLossIsCounted() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        Outlet outlet = matched(RELIABLE, inlet);
        new ScriptedParticipant(network, host, 1)
                .hello()
                .announce(ScriptedParticipant.READER, "/a", RELIABLE)
                .ackNack(1);
        for (int i = 0; i < 5000; i++) {
            gateway.write(outlet, i, 100);
            network.settle();
        }
        assertNumbered(bodies(inlet), 0, 5000, 100);
        network.run(SECOND);
        assertEquals(5000 - TopicHistory.MAX_SAMPLES, gateway.dropped("reader_overrun"));
    }

    @Test
    public void aReaderThatAsksForEverIsAnsweredAtLeisure() {
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        ScriptedParticipant reader =
                new ScriptedParticipant(network, host, 1).hello().announce(ScriptedParticipant.READER, "/a", RELIABLE);
        gateway.write(outlet, 0, 8);
        for (int i = 0; i < 1000; i++) {
            reader.ackNack(1, 1);
            network.run(MS);
        }
        assertTrue(count(Rtps.DATA) + " sends", count(Rtps.DATA) > 5 && count(Rtps.DATA) < 20);
    }

    @Test
    public void aVolatileReaderThatAsksForHistoryGetsAGap() {
        Outlet outlet = gateway.outlet("/a", DURABLE);
        gateway.write(outlet, 0, 8);
        new ScriptedParticipant(network, host, 1)
                .hello()
                .announce(ScriptedParticipant.READER, "/a", RELIABLE)
                .ackNack(1, 1);
        assertEquals(List.of(0L, 1L), List.of(count(Rtps.DATA), count(Rtps.GAP)));
    }

    @Test
    public void withheldSamplesReachLateReadersOnlyOnceRestored() {
        Outlet outlet = withheldOutlet();
        FakeInlet during = other.subscribe("/a", DURABLE);
        network.run(SECOND);
        assertEquals(0, during.count);
        outlet.restore();
        FakeInlet after = host.gateway().subscribe("/a", DURABLE);
        network.run(SECOND);
        assertEquals(List.of(1, 2), numbers(during));
        assertEquals(List.of(1, 2), numbers(after));
    }

    @Test
    public void withheldSamplesStayHiddenOnceANewSourceWrites() {
        Outlet outlet = withheldOutlet();
        FakeInlet during = other.subscribe("/a", DURABLE);
        network.run(SECOND);
        gateway.write(outlet, 3, 8);
        outlet.withhold();
        outlet.restore();
        FakeInlet after = host.gateway().subscribe("/a", DURABLE);
        network.run(SECOND);
        assertEquals(List.of(3), numbers(during));
        assertEquals(List.of(3), numbers(after));
    }

    @Test
    public void severalWritersShareATopic() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        List<Outlet> outlets = List.of(matched(RELIABLE, inlet), matched(RELIABLE, inlet));
        outlets.forEach(outlet -> gateway.write(outlet, 1, 8));
        network.settle();
        assertNotEquals(inlet.samples.get(0).origin(), inlet.samples.get(1).origin());
    }

    @Test
    public void whatCannotBeSentIsCounted() {
        Outlet outlet = matched(RELIABLE, other.subscribe("/a", RELIABLE));
        outlet.offer(Gateway.sample(new byte[4]).stamp(Sample.Encoding.OPAQUE, 0, 0, 0), Long.MAX_VALUE);
        outlet.offer(Gateway.sample(new byte[4]), network.nowNs());
        gateway.link.buffers.limit = 0;
        gateway.write(outlet, 0, 8);
        assertEquals(
                Map.of("not_cdr", 1L, "expired", 1L, "no_memory", 1L, "reader_overrun", 1L),
                gateway.link.health.dropped());
    }

    @Test
    public void aHundredVehiclesOfFiftyTopicsFitInTenMegabytesWithTheirReaders() {
        List<Outlet> outlets = new ArrayList<>();
        List<FakeInlet> inlets = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            String name = "/uav" + i / 50 + "/fmu/out/topic_" + i % 50;
            outlets.add(gateway.outlet(name, new Qos(false, true, 1)));
            inlets.add(other.subscribe(name, RELIABLE));
        }
        network.run(2 * SECOND);
        for (int round = 0; round < 3; round++) {
            outlets.forEach(outlet -> gateway.write(outlet, 0, 100));
            network.run(200 * MS);
        }
        assertTrue(inlets.stream().allMatch(inlet -> inlet.count == 3));
        assertTrue(gateway.link.buffers.used + " bytes", gateway.link.buffers.used.get() < 10 << 20);
    }

    @Test
    public void reliableStreamsSurviveLossDelayAndRepeats() {
        for (int seed = 0; seed < Integer.getInteger("seeds", 30); seed++) {
            try {
                stream(new Random(seed));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static void stream(Random random) {
        FakeNetwork lossy = new FakeNetwork();
        FakeNetwork.Host here = lossy.host();
        Gateway sender = here.gateway("subnet");
        Gateway receiver = (random.nextBoolean() ? here : lossy.host()).gateway("subnet");
        Outlet outlet = sender.outlet("/a", new Qos(true, random.nextBoolean(), 1));
        FakeInlet reliable = receiver.subscribe("/a", RELIABLE);
        FakeInlet casual = receiver.subscribe("/a", BEST_EFFORT);
        double loss = random.nextDouble() * 0.3;
        lossy.loses = packet -> random.nextDouble() < loss;
        lossy.delays = packet -> random.nextInt(4) == 0 || (random.nextInt(20) == 0 && !lossy.post(packet));
        lossy.run(10 * SECOND);
        List<byte[]> written = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            written.add(DdsPeer.numbered(i, 4 + random.nextInt(random.nextInt(20) == 0 ? 100_000 : 300)));
            outlet.offer(Gateway.sample(written.get(i)), Long.MAX_VALUE);
            lossy.run(random.nextInt(4) * MS);
        }
        lossy.run(10 * SECOND);
        assertEquals(written.size(), reliable.count);
        for (int i = 0; i < written.size(); i++) {
            assertTrue(Arrays.equals(written.get(i), reliable.samples.get(i).toBytes()));
        }
        assertEquals(numbers(casual).stream().distinct().sorted().toList(), numbers(casual));
        bodies(casual).forEach(body -> assertTrue(Arrays.equals(written.get(DdsPeer.numberOf(body)), body)));
        for (Gateway end : List.of(sender, receiver)) {
            end.engine.close();
            assertEquals(0, end.link.buffers.used.get());
        }
    }

    @Test
    public void aSampleAllocatesNothingOnEitherSide() {
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        inlet.keeps = false;
        Outlet outlet = matched(new Qos(false, true, 1), inlet);
        Datagrams.Receiver[] ends = {host.ports.get(Rtps.unicastPort(0, 0)), host.ports.get(Rtps.unicastPort(0, 1))};
        network.tap = (datagram, to) -> {
            int index = (to.getPort() - Rtps.unicastPort(0, 0)) / 2;
            if (index < ends.length) {
                ends[index].onDatagram(datagram, to, gateway.nowNs());
            }
        };
        for (int bytes : new int[] {64, 100_000, 200_000}) {
            Sample sample = Gateway.sample(new byte[bytes]);
            long stepNs = 10_000 + 10L * bytes;
            inlet.count = 0;
            // Discovery goes on meanwhile. An object for each sample would make 16 bytes or more.
            assertEquals(
                    0,
                    Allocation.bytesPerRun(5000, () -> {
                                outlet.offer(sample, Long.MAX_VALUE);
                                gateway.link.advance(stepNs);
                                other.link.advance(stepNs);
                            })
                            / Long.BYTES);
            assertEquals(20_000, inlet.count);
        }
    }

    private Outlet withheldOutlet() {
        Outlet outlet = gateway.outlet("/a", DURABLE);
        for (int i = 0; i < 3; i++) {
            gateway.write(outlet, i, 8);
        }
        outlet.withhold();
        return outlet;
    }

    private void writeUnheard(Outlet outlet, int number, long expiresNs) {
        network.loses = packet -> true;
        outlet.offer(Gateway.sample(DdsPeer.numbered(number, 8)), expiresNs);
        network.settle();
        network.loses = packet -> false;
    }

    private Outlet matched(Qos qos, FakeInlet inlet) {
        Outlet outlet = gateway.outlet(inlet.topic.name(), qos);
        network.run(SECOND);
        assertTrue(outlet.wanted());
        return outlet;
    }

    private long count(int submessage) {
        return network.sent.stream()
                .mapToLong(packet -> packet.user(submessage).size())
                .sum();
    }
}
