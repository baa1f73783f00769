package org.skybridge.dds.reader;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.numbers;
import static org.skybridge.dds.fixture.ScriptedParticipant.WRITER;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeExchange.FakeInlet;

public class ReaderTest {
    private static final Qos DURABLE = new Qos(true, true, 10);

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private final Gateway gateway = host.gateway("subnet");
    private ScriptedParticipant writer = new ScriptedParticipant(network, host, 1).hello();

    @Test
    public void bestEffortDropsWhatIsLateAndCountsWhatIsMissing() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        List.of(7, 8, 11, 9, 11, 12).forEach(writer::data);
        assertEquals(List.of(7, 8, 11, 12), numbers(inlet));
        assertEquals(Map.of("lost_in_transit", 2L, "duplicate", 2L), gateway.link.health.dropped());
        assertEquals(Map.of(DropReason.LOST_UPSTREAM, 2L), inlet.drops);
    }

    @Test
    public void aSampleHasItsWriterAndNumberAndNoPadding() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        writer.data(3);
        Sample sample = inlet.samples.get(0);
        assertArrayEquals(DdsPeer.numbered(3, 5), sample.toBytes());
        assertEquals(3, sample.sequence());
        assertEquals(writer.guid.with(WRITER).origin(), sample.origin());
    }

    @Test
    public void aNewGapIsAskedForWithoutWaitingForAHeartbeat() {
        subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        writer.data(1);
        network.sent.clear();
        writer.data(4);
        ByteBuffer request = network.sent.get(1).user(Rtps.ACKNACK).get(0);
        assertEquals(2, Rtps.sequence(request, 8, true));
        assertEquals(List.of(2, 0xc0000000), List.of(request.getInt(16), request.getInt(20)));
    }

    @Test
    public void aQuietFarWriterIsAskedForHeartbeatsOnlyWhileADeviceReads() {
        moveWriterToAnotherHost();
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        assertEquals(0, requestsWithin(2 * SECOND));
        inlet.feedsDevice = true;
        network.run(SECOND);
        writer.heartbeat(1, 0);
        assertEquals(0, requestsWithin(90 * MS));
        assertTrue(requestsWithin(50 * MS) > 0);
    }

    @Test
    public void aQuietNearWriterIsAskedOnlyOnceItHasLostSomething() {
        subscribe(RELIABLE, RELIABLE).feedsDevice = true;
        writer.heartbeat(1, 0);
        assertEquals(0, requestsWithin(2 * SECOND));
        List.of(2, 1).forEach(writer::data);
        assertTrue(requestsWithin(150 * MS) > 0);
    }

    private long requestsWithin(long nanos) {
        network.sent.clear();
        network.run(nanos);
        return network.sent.stream()
                .mapToLong(packet -> packet.user(Rtps.ACKNACK).size())
                .sum();
    }

    @Test
    public void heldAndRepairedSamplesShowTheirAge() {
        assertAges(0);
    }

    @Test
    public void agesHoldForAWriterOnAnotherHostWhoseClockIsWrong() {
        moveWriterToAnotherHost();
        assertAges(500 * SECOND);
    }

    @Test
    public void afterAStallEachSampleShowsItsOwnAge() {
        assertAgesAfterAStall(0);
    }

    @Test
    public void afterAStallAgesHoldForAWriterOnAnotherHostWhoseClockIsWrong() {
        moveWriterToAnotherHost();
        assertAgesAfterAStall(500 * SECOND);
    }

    @Test
    public void aSampleThatWaitedInItsPublisherOnThisHostShowsItsAge() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        long startNs = network.nowNs();
        long startWallNs = writer.wallNs();
        writer.data(1, startWallNs);
        network.run(3 * SECOND);
        writer.data(2, startWallNs + SECOND);
        assertEquals(List.of(0L, SECOND), stampsSince(startNs, inlet));
    }

    @Test
    public void aSampleThatWaitedInTheNetworkShowsItsAgeWhateverTheWritersClockDoes() {
        moveWriterToAnotherHost();
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        long skewNs = 500 * SECOND;
        int sequence = 0;
        for (long stepNs : List.of(-3600 * SECOND, 700 * MS, -700 * MS, 7200 * SECOND, 0L)) {
            for (int i = 0; i < 10; i++) {
                network.run(50 * MS);
                assertEquals(0, ageOf(++sequence, skewNs, inlet));
            }
            network.run(2050 * MS - 10 * MS);
            long stalledNs = network.nowNs() - inlet.samples.get(sequence - 1).receivedNs() - 50 * MS;
            for (; stalledNs > 50 * MS; stalledNs -= 50 * MS) {
                assertEquals(stalledNs, ageOf(++sequence, skewNs - stalledNs, inlet));
            }
            assertEquals(0, ageOf(++sequence, skewNs, inlet));
            for (int i = 0; i < 10; i++) {
                network.run(50 * MS);
                assertEquals(0, ageOf(++sequence, skewNs, inlet));
            }
            skewNs += stepNs;
        }
    }

    @Test
    public void samplesOfSeveralPublishersInTurnsAllocateNothing() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        inlet.keeps = false;
        List<ScriptedParticipant> writers = new ArrayList<>(List.of(
                writer, new ScriptedParticipant(network, host, 3).hello().announce(WRITER, "/a", RELIABLE)));
        moveWriterToAnotherHost();
        writers.add(writer.announce(WRITER, "/a", RELIABLE));
        writers.forEach(each -> each.heartbeat(1, 0));
        network.sent.clear();
        writers.forEach(each -> each.data(1));
        List<FakeNetwork.Packet> packets =
                network.sent.stream().filter(FakeNetwork.Packet::hasSample).toList();
        List<ByteBuffer> datagrams =
                packets.stream().map(packet -> FakeNetwork.little(packet.bytes)).toList();
        Datagrams.Receiver port = host.ports.get(Rtps.unicastPort(0, 0) + 1);
        int sequenceAt = Rtps.HEADER_BYTES + Submessages.INFO_TS_BYTES + 20;
        long allocated = Allocation.bytesPerRun(5000, () -> {
            for (int i = 0; i < datagrams.size(); i++) {
                ByteBuffer datagram = datagrams.get(i);
                datagram.putInt(sequenceAt, datagram.getInt(sequenceAt) + 1);
                port.onDatagram(datagram, packets.get(i).from, gateway.nowNs());
            }
        });
        assertEquals(0, allocated);
        assertEquals(3L * datagrams.get(0).getInt(sequenceAt), inlet.count);
    }

    @Test
    public void aWriterOnThisHostWhoseClockIsBehindDoesNotLookOld() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        long startNs = network.nowNs();
        writer.data(1, writer.wallNs() - 5 * SECOND);
        network.run(SECOND);
        writer.data(2, writer.wallNs() - 5 * SECOND);
        assertEquals(List.of(0L, SECOND), stampsSince(startNs, inlet));
    }

    @Test
    public void noStepOfThisHostsClockMakesAFreshSampleLookOld() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        long skewNs = 0;
        int sequence = 0;
        for (long stepNs : List.of(0L, -700 * MS, 700 * MS, -3600 * SECOND, 7200 * SECOND)) {
            gateway.unseenStepNs += stepNs;
            // The first was on its way during the step.
            assertEquals(0, ageOf(++sequence, skewNs, inlet));
            skewNs += stepNs;
            for (int i = 0; i < 2; i++) {
                network.run(SECOND);
                assertEquals(0, ageOf(++sequence, skewNs, inlet));
            }
            network.run(3 * SECOND);
            assertEquals(2 * SECOND, ageOf(++sequence, skewNs - 2 * SECOND, inlet));
        }
    }

    @Test
    public void noStepDuringAStallMakesAnOldSampleLookFresh() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        long skewNs = 0;
        int sequence = 0;
        for (long stepNs : List.of(-1700 * MS, 1700 * MS, -60 * SECOND, 60 * SECOND)) {
            network.stalledNs = 0;
            assertEquals(0, ageOf(++sequence, skewNs, inlet));
            network.run(2 * SECOND);
            network.stalledNs = 1900 * MS;
            gateway.unseenStepNs += stepNs;
            assertTrue(ageOf(++sequence, skewNs - 1800 * MS, inlet) >= 1800 * MS);
            skewNs += stepNs;
            assertTrue(ageOf(++sequence, skewNs - 1700 * MS, inlet) >= 1700 * MS);
            network.run(SECOND);
        }
    }

    @Test
    public void aWriterWhoseOwnClockStepsBackLosesNothing() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        for (int sequence = 1; sequence < 10; sequence++) {
            assertEquals(0, ageOf(sequence, sequence < 4 ? 0 : -5 * SECOND, inlet));
            network.run(20 * MS);
        }
    }

    @Test
    public void aClockThatStoodStillIsFollowedButABacklogIsNot() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        assertEquals(0, ageOf(1, 0, inlet));
        network.run(5 * SECOND);
        for (int i = 0; i < 20; i++) {
            long waitedNs = 4 * SECOND - 100 * MS * i;
            assertEquals(waitedNs, ageOf(2 + i, -waitedNs, inlet));
            network.run(100 * MS);
        }
        network.run(5 * SECOND);
        for (int i = 0; i < 5; i++) {
            assertEquals(i < 2 ? 5 * SECOND : 0, ageOf(22 + i, -5 * SECOND, inlet));
            network.run(100 * MS);
        }
    }

    @Test
    public void historyFromBeforeTheClockWentBackStaysHistory() {
        FakeInlet inlet = subscribe(RELIABLE, DURABLE);
        gateway.unseenStepNs = -60 * SECOND;
        writer.heartbeat(1, 2);
        writer.data(1, writer.wallNs() - 10 * SECOND);
        writer.data(2, writer.wallNs() - 60 * SECOND);
        assertEquals(List.of(2), numbers(inlet));
    }

    private long ageOf(int sequence, long skewNs, FakeInlet inlet) {
        writer.data(sequence, writer.wallNs() + skewNs);
        return network.nowNs() - inlet.samples.get(sequence - 1).receivedNs();
    }

    private void assertAgesAfterAStall(long skewNs) {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        long startNs = network.nowNs();
        long startWallNs = writer.wallNs() + skewNs;
        writer.data(1, startWallNs);
        network.run(2 * SECOND);
        network.stalledNs = 1900 * MS;
        writer.data(2, startWallNs + 200 * MS);
        writer.data(3, startWallNs + 1800 * MS);
        writer.data(4, startWallNs + 9 * SECOND);
        writer.data(5, CacheChange.NO_TIME);
        assertEquals(List.of(0L, 200 * MS, 1800 * MS, 100 * MS, 100 * MS), stampsSince(startNs, inlet));
    }

    @Test
    public void commandsAreRepairedWithinTheDefaultAgeWhenAQuarterOfAllDatagramsIsLost() {
        Gateway far = network.host().gateway("subnet");
        Outlet outlet = far.outlet("/b", RELIABLE);
        FakeInlet inlet = gateway.subscribe("/b", RELIABLE);
        inlet.feedsDevice = true;
        network.run(SECOND);
        Random random = new Random(1);
        network.loses = packet -> random.nextInt(4) == 0;
        for (int i = 0; i < 200; i++) {
            far.write(outlet, i, 8);
            network.run(500 * MS);
            assertEquals(i + 1, inlet.count);
        }
    }

    private void assertAges(long skewNs) {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        long startNs = network.nowNs();
        long startWallNs = writer.wallNs() + skewNs;
        writer.data(1, startWallNs);
        network.run(300 * MS);
        writer.data(3, startWallNs + 300 * MS);
        network.run(2 * SECOND);
        writer.data(2, startWallNs + 200 * MS);
        assertEquals(List.of(0L, 200 * MS, 300 * MS), stampsSince(startNs, inlet));
    }

    @Test
    public void aRepairedSampleWithNoTimeIsAsOldAsItCouldBe() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        long startNs = network.nowNs();
        writer.data(1, CacheChange.NO_TIME);
        network.run(SECOND);
        writer.heartbeat(1, 2);
        writer.data(2, CacheChange.NO_TIME);
        assertEquals(List.of(0L, 0L), stampsSince(startNs, inlet));
    }

    @Test
    public void aRepairedSampleIsNoYoungerThanItsGapWhateverItsTimeSays() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        long startNs = network.nowNs();
        writer.heartbeat(1, 1);
        network.run(SECOND);
        writer.data(1);
        assertEquals(List.of(0L), stampsSince(startNs, inlet));
    }

    @Test
    public void aVolatileReaderTakesOnlyWhatWasWrittenAfterTheMatch() {
        long earlyWallNs = writer.wallNs();
        network.run(10 * MS);
        FakeInlet inlet = subscribe(RELIABLE, DURABLE);
        network.run(10 * MS);
        writer.heartbeat(1, 3);
        writer.data(1, earlyWallNs);
        writer.data(2, earlyWallNs);
        writer.data(3);
        assertEquals(List.of(3), numbers(inlet));
        assertEquals(Map.of("before_match", 2L), gateway.link.health.dropped());
    }

    @Test
    public void aDurableReadersHistoryShowsItsAge() {
        FakeInlet inlet = subscribe(DURABLE, DURABLE);
        writer.heartbeat(1, 1);
        writer.data(1, writer.wallNs() - 11 * SECOND);
        writer.data(2);
        moveWriterToAnotherHost();
        writer.announce(WRITER, "/a", DURABLE).heartbeat(1, 1);
        writer.data(1, writer.wallNs() - 11 * SECOND);
        writer.data(2);
        assertEquals(List.of(-11 * SECOND, 0L, -60 * SECOND, 0L), stampsSince(network.nowNs(), inlet));
    }

    @Test
    public void aVolatileReaderTakesNoHistoryFromAnotherHost() {
        moveWriterToAnotherHost();
        FakeInlet inlet = subscribe(RELIABLE, DURABLE);
        writer.heartbeat(1, 3);
        List.of(1, 2, 3, 4).forEach(writer::data);
        assertEquals(List.of(4), numbers(inlet));
    }

    @Test
    public void aGapAheadOfAHoleIsRemembered() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        writer.data(5);
        writer.send(out -> Submessages.gap(out, 0, WRITER, 2, 5));
        writer.data(1);
        assertEquals(List.of(1, 5), numbers(inlet));
        assertEquals(Map.of("lost_in_transit", 3L), gateway.link.health.dropped());
    }

    @Test
    public void bigEndianMessagesAreRead() {
        writer = new ScriptedParticipant(network, host, 2);
        FakeInlet inlet = gateway.subscribe(new Topic(0, "/a", "T", RELIABLE));
        writer.sendHex("""
                1504 0044 0000 0010 00000000 000100c2 00000000 00000001 00020000
                0032 0018 00000001 00009c41 00000000 00000000 00000000 7f000001
                0002 0008 0000000a 00000000 0001 0000""");
        writer.sendHex("""
                1504 004c 0000 0010 00000000 000003c2 00000000 00000001 00020000
                005a 0010 77770000 00000002 00000001 00000103
                0005 000c 00000005 72742f61 00000000 0007 0008 00000002 54000000 0001 0000""");
        writer.sendHex("0700 001c 00000000 00000103 00000000 00000002 00000000 00000001 00000001");
        writer.sendHex("1504 0000 0000 0010 00000000 00000103 00000000 00000002 00000002 abcd0000");
        assertEquals(Map.of(), gateway.link.health.dropped());
        assertEquals("abcd", HexFormat.of().formatHex(inlet.samples.get(0).toBytes()));
        assertEquals(Sample.Encoding.CDR_BE, inlet.samples.get(0).encoding());
        assertEquals("127.0.0.1:40001", gateway.engine.sessions().get(1).address());
    }

    @Test
    public void otherEncodingsAndMessagesForOthersAreNotDelivered() {
        FakeInlet inlet = subscribe(BEST_EFFORT, RELIABLE);
        writer.sendHex("1505 0000 0000 1000 00000000 00000103 00000000 01000000 00070000 01020304");
        writer.send(out -> {
            Submessages.destination(out, new Guid(5, 5, 0));
            Submessages.data(out, 0, WRITER, ScriptedParticipant.numbered(2, writer.wallNs(), 4));
        });
        assertEquals(0, inlet.count);
        assertEquals(Map.of("not_cdr", 1L, "other_participant", 1L), gateway.link.health.dropped());
        assertEquals(Map.of(DropReason.UNREADABLE, 1L), inlet.drops);
    }

    @Test
    public void anOversizedSampleIsSkippedAndTheStreamGoesOn() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        fragment(1, Sample.MAX_BYTES + 4);
        writer.data(2);
        assertEquals(List.of(2), numbers(inlet));
        assertEquals(Map.of("too_large", 1L), gateway.link.health.dropped());
        assertEquals(Map.of(DropReason.UNREADABLE, 1L), inlet.drops);
    }

    @Test
    public void oneParticipantsUnfinishedSamplesLeaveMemoryForOthers() {
        FakeInlet inlet = subscribe(RELIABLE, RELIABLE);
        writer.heartbeat(1, 0);
        for (int sequence = 2; sequence < 40; sequence++) {
            fragment(sequence, 1 << 20);
        }
        assertTrue(gateway.dropped("no_memory") > 0);
        writer = new ScriptedParticipant(network, host, 2).hello().announce(WRITER, "/a", RELIABLE);
        CacheChange large = ScriptedParticipant.numbered(1, writer.wallNs(), 2 << 20);
        for (int i = 0; i * 1024 < large.payloadBytes(); i++) {
            int index = i;
            writer.send(out -> Submessages.fragment(out, 0, WRITER, large, index, 1024));
        }
        assertEquals(List.of(1), numbers(inlet));
    }

    @Test
    public void anUnfinishedBestEffortSampleGivesItsMemoryBack() {
        subscribe(BEST_EFFORT, RELIABLE);
        long usedBefore = gateway.link.buffers.used.get();
        writer.data(1);
        fragment(2, 1 << 20);
        network.run(31 * SECOND);
        assertEquals(usedBefore, gateway.link.buffers.used.get());
        assertEquals(1, gateway.dropped("lost_in_transit"));
    }

    @Test
    public void aSubscriptionMayCloseFromWithinItsOwnDelivery() {
        List<Handle> subscription = new ArrayList<>();
        List<Long> seen = new ArrayList<>();
        subscription.add(gateway.link.exchange.network.subscribe(gateway.topic("/a", RELIABLE), new Inlet() {
            @Override
            public void publish(Sample sample) {
                seen.add(sample.sequence());
                if (sample.sequence() == 2) {
                    subscription.get(0).close();
                }
            }

            @Override
            public void close() {}
        }));
        writer.announce(WRITER, "/a", RELIABLE).heartbeat(1, 0);
        List.of(2, 3, 1, 4).forEach(writer::data);
        assertEquals(List.of(1L, 2L), seen);
        gateway.engine.close();
        assertEquals(0, gateway.link.buffers.used.get());
    }

    private void fragment(int sequence, int sampleBytes) {
        CacheChange change = new CacheChange()
                .reset(sequence, writer.wallNs())
                .body(Rtps.CDR_LE, ByteBuffer.allocate(1024), 0, sampleBytes);
        writer.send(out -> Submessages.fragment(out, 0, WRITER, change, 0, 1024));
    }

    private void moveWriterToAnotherHost() {
        writer = new ScriptedParticipant(network, network.host(), 2);
        writer.target = new InetSocketAddress(host.addresses.get(0), writer.target.getPort());
        writer.hello();
    }

    private FakeInlet subscribe(Qos ours, Qos theirs) {
        FakeInlet inlet = gateway.subscribe("/a", ours);
        writer.announce(WRITER, "/a", theirs);
        return inlet;
    }

    private static List<Long> stampsSince(long startNs, FakeInlet inlet) {
        return inlet.samples.stream()
                .map(sample -> sample.receivedNs() - startNs)
                .toList();
    }
}
