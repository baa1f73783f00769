package org.skybridge.dds.reader;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.numbers;
import static org.skybridge.dds.fixture.ScriptedParticipant.WRITER;

import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Qos;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.remote.EarlyMessages;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;
import org.skybridge.testkit.FakeExchange.FakeInlet;

/** A new writer's first sample arrives, whatever it races with, and its history does not. */
public class FirstSampleTest {
    private static final Qos DURABLE = new Qos(true, true, 10);

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private final Gateway gateway = host.gateway("subnet");

    @Test
    public void aSampleAheadOfItsAnnouncementIsDeliveredWithItsOwnTime() {
        for (Qos ours : List.of(BEST_EFFORT, RELIABLE)) {
            for (Qos theirs : List.of(RELIABLE, DURABLE)) {
                String topic = "/a" + ours.reliable() + theirs.durable();
                FakeInlet inlet = gateway.subscribe(topic, ours);
                ScriptedParticipant writer = new ScriptedParticipant(network, host, topic.hashCode()).hello();
                network.run(10 * MS);
                long writtenNs = network.nowNs();
                writer.data(1);
                network.run(30 * MS);
                writer.announce(WRITER, topic, theirs);
                assertEquals(topic, List.of(1), numbers(inlet));
                assertEquals(writtenNs, inlet.samples.get(0).receivedNs());
            }
        }
        assertEquals(Map.of(), gateway.link.health.dropped());
    }

    @Test
    public void anEarlySampleFromBeforeTheSubscriptionIsNotDelivered() {
        ScriptedParticipant writer = far(Rtps.VENDOR_FAST_DDS);
        writer.data(1);
        network.run(30 * MS);
        FakeInlet inlet = gateway.subscribe("/a", BEST_EFFORT);
        writer.announce(WRITER, "/a", RELIABLE).data(2);
        assertEquals(List.of(2), numbers(inlet));
    }

    @Test
    public void aGoodbyeDoesNotOvertakeTheSampleBeforeIt() {
        FakeInlet inlet = gateway.subscribe("/a", BEST_EFFORT);
        network.delays = packet -> packet.isFor(host, Rtps.unicastPort(0, 0) + 1);
        for (int sequence = 1; sequence <= 2; sequence++) {
            ScriptedParticipant writer =
                    new ScriptedParticipant(network, host, sequence).hello().announce(WRITER, "/a", RELIABLE);
            InetSocketAddress discoveryPort = writer.target;
            writer.target = new InetSocketAddress(HostAddresses.LOOPBACK, discoveryPort.getPort() + 1);
            writer.data(sequence);
            writer.target = discoveryPort;
            if (sequence == 1) {
                writer.withdraw(WRITER);
            } else {
                writer.goodbye();
            }
        }
        assertEquals(List.of(1, 2), numbers(inlet));
    }

    @Test
    public void aGoodbyeDoesNotOvertakeTheAnnouncementThatASampleWaitsFor() {
        FakeInlet inlet = gateway.subscribe("/a", BEST_EFFORT);
        ScriptedParticipant writer = new ScriptedParticipant(network, host, 1).hello();
        writer.data(1);
        writer.goodbye();
        writer.announce(WRITER, "/a", RELIABLE);
        network.run(3 * SECOND);
        assertEquals(List.of(1), numbers(inlet));
        assertEquals(List.of(), gateway.engine.sessions());
    }

    @Test
    public void samplesOfAWriterThatIsNeverAnnouncedRaiseAFinding() {
        long usedBefore = gateway.link.buffers.used.get();
        ScriptedParticipant writer = new ScriptedParticipant(network, host, 1).hello();
        writer.data(1);
        network.run(7 * SECOND);
        assertEquals(List.of("unknown_writer"), gateway.link.health.codes());
        assertEquals(1, gateway.dropped("unknown_writer"));
        writer.goodbye();
        assertEquals(usedBefore, gateway.link.buffers.used.get());
    }

    @Test
    public void earlySamplesThatFindNoRoomAreReportedForTheirTopic() {
        FakeInlet inlet = gateway.subscribe("/a", BEST_EFFORT);
        ScriptedParticipant writer = new ScriptedParticipant(network, host, 1).hello();
        for (int sequence = 1; sequence <= EarlyMessages.MAX_MESSAGES + 3; sequence++) {
            writer.data(sequence);
        }
        writer.announce(WRITER, "/a", RELIABLE);
        assertEquals(EarlyMessages.MAX_MESSAGES, inlet.count);
        assertEquals(Map.of(DropReason.LOST_UPSTREAM, 3L), inlet.drops);
    }

    @Test
    public void aFarWritersLostFirstSampleIsAskedForAndLooksNoYoungerThanItIs() {
        FakeInlet inlet = gateway.subscribe("/a", RELIABLE);
        ScriptedParticipant writer = far(Rtps.VENDOR_FAST_DDS).announce(WRITER, "/a", DURABLE);
        long announcedNs = network.nowNs();
        network.run(200 * MS);
        network.sent.clear();
        writer.heartbeat(1, 1);
        assertEquals(1, Rtps.sequence(network.sent.get(1).user(Rtps.ACKNACK).get(0), 8, true));
        writer.data(1);
        assertEquals(List.of(1), numbers(inlet));
        assertEquals(announcedNs, inlet.samples.get(0).receivedNs());
    }

    @Test
    public void aFarWriterThatKeptItsMatchThroughAnOutageDeliversNothingFromIt() {
        FakeInlet inlet = gateway.subscribe("/a", RELIABLE);
        ScriptedParticipant before = far(Rtps.VENDOR_FAST_DDS).announce(WRITER, "/a", RELIABLE);
        network.run(102 * SECOND);
        ScriptedParticipant writer = new ScriptedParticipant(network, before.host, before.guid);
        writer.vendor = before.vendor;
        writer.target = before.target;
        writer.hello().announce(WRITER, "/a", RELIABLE).heartbeat(1, 2);
        List.of(1, 2, 3).forEach(writer::data);
        assertEquals(List.of(3), numbers(inlet));
        assertEquals(Map.of(DropReason.LOST_UPSTREAM, 2L), inlet.drops);
    }

    @Test
    public void aFarCycloneWritersFirstTransmissionIsToldFromItsHistory() {
        FakeInlet inlet = gateway.subscribe("/a", RELIABLE);
        ScriptedParticipant writer = far(Rtps.VENDOR_CYCLONE).announce(WRITER, "/a", DURABLE);
        writer.heartbeat(1, 2);
        writer.data(2);
        int reader = 0x100 | Rtps.KEYLESS_READER;
        writer.send(out -> Submessages.data(out, reader, WRITER, ScriptedParticipant.numbered(1, writer.wallNs(), 5)));
        assertEquals(List.of(2), numbers(inlet));
    }

    @Test
    public void aNearWritersPushedHistoryShowsItsAge() {
        FakeInlet inlet = gateway.subscribe("/a", BEST_EFFORT);
        ScriptedParticipant writer = new ScriptedParticipant(network, host, 1).hello();
        long writtenWallNs = writer.wallNs();
        network.run(2 * SECOND);
        writer.announce(WRITER, "/a", DURABLE).data(1, writtenWallNs);
        assertEquals(2 * SECOND, network.nowNs() - inlet.samples.get(0).receivedNs());
    }

    @Test
    public void aNewWriterThatLeavesWithItsSampleUndeliveredIsReported() {
        FakeInlet inlet = gateway.subscribe("/a", RELIABLE);
        network.run(MS);
        ScriptedParticipant writer =
                new ScriptedParticipant(network, host, 1).hello().announce(WRITER, "/a", RELIABLE);
        writer.heartbeat(1, 1);
        writer.goodbye();
        assertTrue(inlet.samples.isEmpty());
        assertEquals(Map.of(DropReason.LOST_UPSTREAM, 1L), inlet.drops);
    }

    @Test
    public void aNodeLearnsOfOurReadersOnlyOnceWeKnowItsWriters() {
        gateway.subscribe("/a", RELIABLE);
        ScriptedParticipant node = new ScriptedParticipant(network, host, 1).hello();
        node.send(out -> Submessages.heartbeat(out, 0, Rtps.PUBLICATIONS_WRITER, 1, 1, 1, true));
        network.run(SECOND);
        assertFalse(wasOfferedReaders());
        node.announce(WRITER, "/a", RELIABLE);
        assertTrue(wasOfferedReaders());
    }

    private boolean wasOfferedReaders() {
        String heartbeat = "07011c00000004c7000004c2";
        return network.sent.stream()
                .anyMatch(packet -> HexFormat.of().formatHex(packet.bytes).contains(heartbeat));
    }

    private ScriptedParticipant far(int vendor) {
        ScriptedParticipant writer = new ScriptedParticipant(network, network.host(), 1);
        writer.vendor = vendor;
        writer.target = new InetSocketAddress(host.addresses.get(0), writer.target.getPort());
        return writer.hello();
    }
}
