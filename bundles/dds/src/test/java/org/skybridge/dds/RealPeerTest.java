package org.skybridge.dds;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.TYPE;
import static org.skybridge.dds.fixture.Gateway.assertNumbered;
import static org.skybridge.dds.fixture.Gateway.bodies;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.LoopbackNetwork;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.FakeExchange.FakeInlet;

/** The engine against real Cyclone DDS and Fast DDS processes, over loopback sockets. */
@RunWith(Parameterized.class)
public class RealPeerTest {
    private static final String HASH = "RIHS01_" + "ab".repeat(32);

    @Parameterized.Parameter
    public DdsVendor vendor;

    private DdsDomain domain;
    private DdsPeer peer;
    private LoopbackNetwork network;
    private Gateway gateway;

    @Parameterized.Parameters(name = "{0}")
    public static Object[] vendors() {
        return DdsVendor.values();
    }

    @Before
    public void start() throws IOException {
        domain = DdsDomain.free();
        peer = DdsPeer.start(vendor, domain.id);
        network = new LoopbackNetwork(domain.id);
        gateway = network.gateway;
    }

    @After
    public void stop() throws IOException {
        if (network != null) {
            network.close();
            peer.close();
            assertEquals(0, gateway.link.buffers.used.get());
        }
        domain.close();
    }

    @Test
    public void bestEffortSamplesCrossBothWays() {
        Outlet outlet = gateway.outlet("/up", BEST_EFFORT);
        Endpoint reader = matched(outlet, peer.reader("/up", TYPE, Policy.BEST_EFFORT));
        // Cyclone DDS reports a match just before its reader takes samples. It ends one match before it begins the
        // next.
        matched(gateway.outlet("/next", BEST_EFFORT), peer.reader("/next", TYPE, Policy.BEST_EFFORT));
        for (int i = 0; i < 20; i++) {
            gateway.write(outlet, i, 13);
        }
        network.until("samples", () -> reader.sampleCount() >= 20);
        assertNumbered(reader.samples(), 0, 20, 13);

        FakeInlet inlet = gateway.subscribe("/down", BEST_EFFORT);
        matched(peer.writer("/down", TYPE, Policy.BEST_EFFORT)).stream(20, 1000, 16);
        network.until("samples", () -> inlet.count >= 20);
        assertNumbered(bodies(inlet), 0, 20, 16);
    }

    @Test
    public void reliableReadersOfABestEffortTopicLoseNothingOnALossyPath() {
        Outlet outlet = gateway.outlet("/up", new Qos(false, true, 1));
        Endpoint reader = matched(outlet, peer.reader("/up", TYPE, Policy.RELIABLE));
        network.loss = 0.1;
        for (int i = 0; i < 1000; i++) {
            gateway.write(outlet, i, 61);
            network.turn();
        }
        network.until("samples", () -> reader.sampleCount() >= 1000);
        assertNumbered(reader.samples(), 0, 1000, 61);
    }

    @Test
    public void aReliableSubscriptionLosesNothingOnALossyPath() {
        FakeInlet inlet = gateway.subscribe("/down", RELIABLE);
        Endpoint writer = matched(peer.writer("/down", TYPE, Policy.RELIABLE));
        network.loss = 0.1;
        writer.stream(1000, 2000, 64);
        network.until("most samples", () -> inlet.count >= 900);
        network.loss = 0;
        network.until("samples", () -> inlet.count >= 1000);
        assertNumbered(bodies(inlet), 0, 1000, 64);
    }

    @Test
    public void aDevicesReaderFindsALostLastSampleBeforeTheWritersOwnHeartbeat() {
        FakeInlet inlet = gateway.subscribe("/down", RELIABLE);
        inlet.feedsDevice = true;
        Endpoint writer = matched(peer.writer("/down", TYPE, Policy.RELIABLE));
        network.loss = 0.25;
        writer.stream(200, 2000, 8);
        network.until("samples", () -> inlet.count == 200);
        long startNs = gateway.nowNs();
        for (int i = 1; i <= 40; i++) {
            int count = 200 + i;
            writer.write(DdsPeer.numbered(count - 1, 8));
            network.until("a sample", () -> inlet.count == count);
        }
        // About ten of them are lost, and Fast DDS alone would take 3 s or more for each.
        assertTrue(gateway.nowNs() - startNs < 15 * Rtps.SECOND_NS);
        assertNumbered(bodies(inlet), 0, 240, 8);
    }

    @Test
    public void restoredHistoryReachesOnlyTheDurableOfTwoMatchedReaders() {
        Outlet outlet = gateway.outlet("/up", new Qos(true, true, 3));
        Endpoint durable = matched(outlet, peer.reader("/up", TYPE, Policy.RELIABLE.transientLocal()));
        try (DdsPeer second = DdsPeer.start(vendor, domain.id)) {
            Endpoint plain = second.reader("/up", TYPE, Policy.RELIABLE);
            network.until("its match", () -> plain.matches() == 1);
            network.until(
                    "both",
                    () -> gateway.engine.sessions().stream()
                                    .mapToInt(s -> s.readers())
                                    .sum()
                            == 2);
            outlet.offerHistory(Gateway.sample(DdsPeer.numbered(0, 8)));
            gateway.write(outlet, 1, 8);
            network.until("the durable reader", () -> durable.sampleCount() == 2);
            network.until("the volatile reader", () -> plain.sampleCount() > 0);
            assertNumbered(durable.samples(), 0, 2, 8);
            assertNumbered(plain.samples(), 1, 1, 8);
        }
    }

    @Test
    public void eachNewWritersOnlySampleArrives() {
        FakeInlet inlet = gateway.subscribe("/down", BEST_EFFORT);
        network.until("the peer", () -> !gateway.engine.sessions().isEmpty());
        for (int i = 0; i < 20; i++) {
            int count = i + 1;
            Policy policy = i % 2 == 0 ? Policy.RELIABLE : Policy.RELIABLE.transientLocal();
            Endpoint writer = peer.writer("/down", TYPE, policy);
            if (i == 0) {
                matched(writer);
            }
            // The gateway does not run meanwhile, so it finds the sample and the announcement side by side.
            writer.awaitMatches(1).write(DdsPeer.numbered(i, 8));
            network.until("the sample", () -> inlet.count == count);
        }
        assertNumbered(bodies(inlet), 0, 20, 8);
    }

    @Test
    public void whatIsWrittenBeforeTheReaderKnowsTheWriterStillArrives() {
        Endpoint reader = peer.reader("/up", TYPE, Policy.RELIABLE);
        network.until("the reader", () -> gateway.engine.sessions().stream().anyMatch(s -> s.readers() == 1));
        network.loss = 1;
        Outlet outlet = gateway.outlet("/up", RELIABLE);
        gateway.write(outlet, 0, 8);
        network.turn();
        network.loss = 0;
        gateway.write(outlet, 1, 8);
        network.until("samples", () -> reader.sampleCount() >= 2);
        assertNumbered(reader.samples(), 0, 2, 8);
    }

    @Test
    public void lateReadersGetTheRetainedSamplesOnlyIfTheyAreDurable() {
        Outlet outlet = gateway.outlet("/up", new Qos(false, true, 3));
        for (int i = 0; i < 5; i++) {
            gateway.write(outlet, i, 8);
        }
        Endpoint durable = peer.reader("/up", TYPE, Policy.RELIABLE.transientLocal());
        Endpoint fresh = peer.reader("/up", TYPE, Policy.RELIABLE);
        network.until("history", () -> durable.sampleCount() >= 3 && fresh.matches() == 1);
        network.until("both readers", () -> gateway.engine.sessions().get(0).readers() == 2);
        gateway.write(outlet, 5, 8);
        network.until("the new sample", () -> durable.sampleCount() >= 4 && fresh.sampleCount() >= 1);
        assertNumbered(durable.samples(), 2, 4, 8);
        assertNumbered(fresh.samples(), 5, 1, 8);
    }

    @Test
    public void aLateReaderWithPx4sOwnQosGetsTheRetainedSample() {
        Outlet outlet = gateway.outlet("/up", new Qos(false, true, 1));
        gateway.write(outlet, 0, 8);
        gateway.write(outlet, 1, 8);
        Endpoint reader = peer.reader("/up", TYPE, Policy.BEST_EFFORT.transientLocal());
        network.until("history", () -> reader.sampleCount() >= 1);
        gateway.write(outlet, 2, 8);
        network.until("the new sample", () -> reader.sampleCount() >= 2);
        assertNumbered(reader.samples(), 1, 2, 8);
    }

    @Test
    public void lateSubscriptionsGetAWritersHistoryOnlyIfTheyAreDurable() {
        Endpoint writer =
                peer.writer("/down", TYPE, Policy.RELIABLE.transientLocal().keepLast(3));
        writer.stream(5, 0, 8);
        writer.awaitStreamed();
        network.turn();
        FakeInlet fresh = gateway.subscribe("/down", RELIABLE);
        FakeInlet casual = gateway.subscribe("/down", BEST_EFFORT);
        FakeInlet durable = gateway.subscribe("/down", new Qos(true, true, 3));
        network.until("history", () -> durable.count >= 3 && writer.matches() == 3);
        writer.write(DdsPeer.numbered(5, 8));
        network.until("the new sample", () -> durable.count >= 4 && fresh.count >= 1 && casual.count >= 1);
        assertNumbered(bodies(durable), 2, 4, 8);
        assertNumbered(bodies(fresh), 5, 1, 8);
        assertNumbered(bodies(casual), 5, 1, 8);
    }

    @Test
    public void fragmentsAreRepairedBothWays() {
        exchangeLarge(4, 300_000, 0.1);
    }

    @Test
    public void theLargestSampleCrossesBothWays() {
        exchangeLarge(1, Sample.MAX_BYTES, 0);
    }

    @Test
    public void writersWithADeadlineAndALeaseMatchAndAreOffered() {
        FakeInlet inlet = gateway.subscribe("/down", BEST_EFFORT);
        Endpoint writer = matched(
                peer.writer("/down", TYPE, Policy.RELIABLE.timed(500, 1000).typeHash(HASH)));
        writer.writePayload(HexFormat.of().parseHex("0000000000000007"));
        network.until("the sample", () -> inlet.count == 1);
        assertEquals(Sample.Encoding.CDR_BE, inlet.samples.get(0).encoding());
        Topic offer = gateway.link.exchange.offers.get(0);
        assertEquals(List.of("/down", TYPE, HASH), List.of(offer.name(), offer.type(), offer.hash()));
    }

    @Test
    public void aReaderThatAsksForADeadlineIsNamedInAFinding() {
        Outlet outlet = gateway.outlet("/up", RELIABLE);
        Endpoint reader = peer.reader("/up", TYPE, Policy.RELIABLE.timed(500, 0));
        network.until("the finding", () -> gateway.link.health.codes().contains("incompatible_qos"));
        String problem = gateway.link.health.findings.get(0).problem();
        assertTrue(
                problem, problem.matches("the reader of /up in participant .* DDS.*pid \\d+.* asks for a deadline.*"));
        assertFalse(outlet.wanted());
        assertEquals(0, reader.matches());
    }

    @Test
    public void goodbyesAreHeardBothWays() {
        Outlet outlet = gateway.outlet("/up", RELIABLE);
        Endpoint reader = matched(outlet, peer.reader("/up", TYPE, Policy.RELIABLE));
        outlet.close();
        network.until("our endpoint's goodbye", () -> reader.matches() == 0);

        gateway.subscribe("/down", RELIABLE);
        matched(peer.writer("/down", TYPE, Policy.RELIABLE)).close();
        network.until("its endpoint's goodbye", gateway.link.exchange.offers::isEmpty);

        long leftNs = gateway.nowNs();
        peer.leave();
        network.until("its goodbye", () -> gateway.engine.sessions().isEmpty());
        assertTrue("it was not the lease", gateway.nowNs() - leftNs < 10 * Rtps.SECOND_NS);
    }

    @Test
    public void ourGoodbyeEndsItsMatchesBeforeTheLeaseWould() {
        Endpoint reader = matched(gateway.outlet("/up", RELIABLE), peer.reader("/up", TYPE, Policy.RELIABLE));
        long leftNs = gateway.nowNs();
        gateway.engine.close();
        network.until("the goodbye", () -> reader.matches() == 0);
        assertTrue("it was not the lease", gateway.nowNs() - leftNs < 19 * Rtps.SECOND_NS);
    }

    @Test
    public void aPeerThatOnlyWeHaveGivenUpIsFoundAgain() {
        FakeInlet inlet = gateway.subscribe("/down", RELIABLE);
        Outlet outlet = gateway.outlet("/up", RELIABLE);
        Endpoint writer = matched(peer.writer("/down", TYPE, Policy.RELIABLE));
        Endpoint reader = matched(outlet, peer.reader("/up", TYPE, Policy.RELIABLE));
        writer.write(DdsPeer.numbered(0, 8));
        gateway.write(outlet, 0, 8);
        network.until("samples", () -> inlet.count == 1 && reader.sampleCount() == 1);
        network.leap(25 * Rtps.SECOND_NS);
        assertFalse(outlet.wanted());
        network.until("rediscovery", () -> outlet.wanted() && !gateway.link.exchange.offers.isEmpty());
        writer.write(DdsPeer.numbered(1, 8));
        gateway.write(outlet, 1, 8);
        network.until("samples", () -> inlet.count >= 2 && reader.sampleCount() >= 2);
        assertNumbered(bodies(inlet), 0, 2, 8);
        assertNumbered(reader.samples(), 0, 2, 8);
    }

    private void exchangeLarge(int count, int bytes, double loss) {
        Outlet outlet = gateway.outlet("/up", RELIABLE);
        FakeInlet inlet = gateway.subscribe("/down", RELIABLE);
        Endpoint reader = matched(outlet, peer.reader("/up", TYPE, Policy.RELIABLE));
        Endpoint writer = matched(peer.writer("/down", TYPE, Policy.RELIABLE));
        network.loss = loss;
        for (int i = 0; i < count; i++) {
            gateway.write(outlet, i, bytes - 1);
        }
        network.until("our samples", () -> reader.sampleCount() >= count);
        assertNumbered(reader.samples(), 0, count, bytes - 1);
        writer.stream(count, 0, bytes);
        network.until("its samples", () -> inlet.count >= count);
        assertNumbered(bodies(inlet), 0, count, bytes);
        network.loss = 0;
    }

    private Endpoint matched(Outlet outlet, Endpoint reader) {
        network.until("the match", () -> outlet.wanted() && reader.matches() == 1);
        return reader;
    }

    private Endpoint matched(Endpoint writer) {
        network.until("the match", () -> writer.matches() == 1 && !gateway.link.exchange.offers.isEmpty());
        return writer;
    }
}
