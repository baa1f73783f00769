package org.skybridge.dds.writer;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.assertNumbered;
import static org.skybridge.dds.fixture.Gateway.bodies;
import static org.skybridge.dds.fixture.Gateway.numbers;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.fixture.SocketBuffer;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeExchange.FakeInlet;

/** Samples that are larger than the reader's socket buffer. */
public class LargeSampleTest {
    private static final int MEBIBYTE = 1 << 20;
    private static final long MAX_AGE_NS = 500 * MS;

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private final Gateway gateway = host.gateway("subnet");
    private final Gateway other = host.gateway();
    private final Outlet outlet = gateway.outlet("/a", RELIABLE);
    private int written;

    @Test
    public void aReaderThatKeepsUpNeedsNoRepairEvenIfItIsBestEffort() {
        FakeInlet inlet = subscribe(other, BEST_EFFORT);
        SocketBuffer socket = socket(500);
        stream(10);
        assertNumbered(bodies(inlet), 0, 10, MEBIBYTE);
        assertEquals(0, socket.overflows);
    }

    @Test
    public void aBurstFitsTheSocketOfAnotherHost() {
        FakeNetwork.Host far = network.host();
        FakeInlet inlet = subscribe(far.gateway("subnet"), RELIABLE);
        SocketBuffer socket = new SocketBuffer(network, far, Rtps.unicastPort(0, 0) + 1, 500);
        stream(3);
        assertNumbered(bodies(inlet), 0, 3, MEBIBYTE);
        assertEquals(0, socket.overflows);
    }

    @Test
    public void aReaderThatIsSlowerThanThePaceLosesNothing() {
        FakeInlet inlet = subscribe(other, RELIABLE);
        SocketBuffer socket = socket(40);
        stream(20);
        assertNumbered(bodies(inlet), 0, 20, MEBIBYTE);
        assertTrue(socket.overflows > 0);
    }

    @Test
    public void aReaderThatStallsWithinTheMaximumAgeLosesNothing() {
        FakeInlet inlet = subscribe(other, RELIABLE);
        socket(500).stall(400 * MS);
        stream(15);
        assertNumbered(bodies(inlet), 0, 15, MEBIBYTE);
        assertEquals(Map.of(), gateway.link.health.dropped());
    }

    @Test
    public void aReaderThatCannotKeepUpStillGetsWholeSamplesAndDelaysNoOther() {
        FakeNetwork.Host far = network.host();
        FakeInlet slow = subscribe(far.gateway("subnet"), RELIABLE);
        FakeInlet quick = subscribe(other, RELIABLE);
        quick.keeps = false;
        slow.keeps = false;
        SocketBuffer socket = new SocketBuffer(network, far, Rtps.unicastPort(0, 0) + 1, 10);
        stream(40);
        long before = slow.count;
        stream(40);
        assertEquals(80, quick.count);
        assertTrue(socket.overflows > 0);
        assertTrue(slow.count - before + " of the 19 that it could read", slow.count - before >= 12);
        network.run(SECOND);
        assertTrue(slow.count + gateway.dropped("reader_overrun") + gateway.dropped("expired") >= 80);
    }

    @Test
    public void aSmallSampleWaitsForNoOtherTopicsLargeOne() {
        Outlet commands = gateway.outlet("/b", RELIABLE);
        FakeInlet small = other.subscribe("/b", RELIABLE);
        FakeInlet large = subscribe(other, RELIABLE);
        gateway.write(outlet, 0, MEBIBYTE);
        gateway.write(outlet, 1, 8);
        gateway.write(commands, 7, 8);
        network.settle();
        assertEquals(List.of(1L, 0L), List.of(small.count, large.count));
        network.run(10 * MS);
        assertEquals(List.of(0, 1), numbers(large));
    }

    @Test
    public void aNewReaderGetsNothingThatWaitedFromBeforeItsMatch() {
        FakeInlet early = subscribe(other, BEST_EFFORT);
        for (int i = 0; i < 3; i++) {
            gateway.write(outlet, i, MEBIBYTE);
        }
        FakeInlet late = subscribe(other, BEST_EFFORT);
        gateway.write(outlet, 3, 8);
        network.settle();
        assertEquals(List.of(0, 1, 2, 3), numbers(early));
        assertEquals(List.of(3), numbers(late));
    }

    @Test
    public void whatWaitsIsCountedIfItExpiresOrItsWriterCloses() {
        FakeInlet inlet = subscribe(other, BEST_EFFORT);
        outlet.offer(Gateway.sample(new byte[MEBIBYTE]), network.nowNs() + 2 * MS);
        network.run(10 * MS);
        gateway.write(outlet, 1, MEBIBYTE);
        gateway.engine.close();
        network.run(10 * MS);
        assertEquals(0, inlet.count);
        assertEquals(Map.of("expired", 1L, "reader_closed", 1L), gateway.link.health.dropped());
        assertEquals(0, gateway.link.buffers.used.get());
    }

    @Test
    public void ourReaderSoonAsksForFragmentsThatWereLostWithTheirHeartbeat() {
        other.subscribe("/b", RELIABLE);
        ScriptedParticipant writer = new ScriptedParticipant(network, host, 1);
        writer.target = new InetSocketAddress(HostAddresses.LOOPBACK, Rtps.unicastPort(0, 1));
        writer.hello().announce(ScriptedParticipant.WRITER, "/b", RELIABLE).heartbeat(1, 0);
        CacheChange large = ScriptedParticipant.numbered(1, writer.wallNs(), MEBIBYTE);
        writer.send(out -> Submessages.fragment(out, 0, ScriptedParticipant.WRITER, large, 0, 1024));
        network.sent.clear();
        network.run(6 * MS);
        assertEquals(
                1,
                network.sent.stream()
                        .mapToInt(packet -> packet.user(Rtps.NACK_FRAG).size())
                        .sum());
    }

    private FakeInlet subscribe(Gateway reader, Qos qos) {
        FakeInlet inlet = reader.subscribe("/a", qos);
        network.run(SECOND);
        return inlet;
    }

    private SocketBuffer socket(int megabytesPerSecond) {
        return new SocketBuffer(network, host, Rtps.unicastPort(0, 1) + 1, megabytesPerSecond);
    }

    /** At 20 a second. */
    private void stream(int count) {
        for (int i = 0; i < count; i++) {
            outlet.offer(Gateway.sample(DdsPeer.numbered(written++, MEBIBYTE)), network.nowNs() + MAX_AGE_NS);
            network.run(50 * MS);
            network.sent.clear();
        }
    }
}
