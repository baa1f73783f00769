package org.skybridge.dds.discovery;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.DdsEngine;
import org.skybridge.dds.DdsProtocol;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.FakeExchange.FakeInlet;

public class DiscoveryTest {
    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();

    @Test
    public void theLowestIndexWithBothPortsFreeIsTaken() {
        occupy(7410);
        occupy(7413);
        host.gateway("localhost");
        assertEquals(Set.of(7410, 7413, 7414, 7415), host.ports.keySet());
    }

    @Test
    public void aStartWithNoFreeIndexIsRefused() {
        for (int index = 0; index < 120; index++) {
            occupy(Rtps.unicastPort(0, index));
        }
        String message = assertThrows(RefusedException.class, host::gateway).getMessage();
        assertTrue(message, message.startsWith("DDS domain 0 has no free participant index: UDP ports 7410 to 7649"));
    }

    @Test
    public void anotherDomainIsJoinedOnlyWhileItIsUsedAndNeverMixes() {
        Gateway gateway = host.gateway();
        Gateway other = host.gateway();
        Outlet outlet = gateway.outlet(new Topic(Topic.MAX_DOMAIN, "/a", Gateway.TYPE, RELIABLE));
        FakeInlet wrong = other.subscribe("/a", RELIABLE);
        FakeInlet right = other.subscribe(new Topic(Topic.MAX_DOMAIN, "/a", Gateway.TYPE, RELIABLE));
        network.run(SECOND);
        gateway.write(outlet, 1, 8);
        outlet.close();
        network.run(4 * SECOND);
        assertEquals(List.of(0L, 1L), List.of(wrong.count, right.count));
        assertFalse(host.ports.containsKey(Rtps.unicastPort(Topic.MAX_DOMAIN, 0)));
        assertEquals(1, other.engine.sessions().size());
    }

    @Test
    public void whatCannotBeOpenedIsRefused() {
        Gateway gateway = host.gateway("localhost");
        for (Topic bad : List.of(
                new Topic(233, "/a", "T", RELIABLE),
                new Topic(0, "/a", "", RELIABLE),
                new Topic(0, "/" + "a".repeat(Topic.MAX_NAME), "T", RELIABLE))) {
            assertThrows(RefusedException.class, () -> gateway.outlet(bad));
        }
        for (int domain = 1; domain < DdsEngine.MAX_DOMAINS; domain++) {
            gateway.outlet(new Topic(domain, "/a", "T", RELIABLE));
        }
        assertThrows(RefusedException.class, () -> gateway.outlet(new Topic(200, "/a", "T", RELIABLE)));
    }

    @Test
    public void oneGatewayNeverHearsItself() {
        Protocol protocol = new DdsProtocol();
        Gateway first = host.unstarted().start(protocol, Map.of(), Map.of());
        Gateway second = host.unstarted().start(protocol, Map.of(), Map.of());
        Outlet outlet = first.outlet("/a", RELIABLE);
        first.subscribe("/a", RELIABLE);
        second.subscribe("/a", RELIABLE);
        network.run(SECOND);
        assertFalse(outlet.wanted());
        assertEquals(List.of(), second.engine.sessions());
        assertEquals(List.of(), first.link.exchange.offers);
    }

    @Test
    public void topicsAreOfferedWithTheirHashAndQosUntilTheyClose() {
        Gateway gateway = host.gateway();
        Gateway other = host.gateway();
        Topic topic = new Topic(0, "/a", Gateway.TYPE, "RIHS01_" + "5c".repeat(32), new Qos(true, true, 7));
        Outlet outlet = other.outlet(topic);
        List.of("rq/aRequest", "rr/aReply", "ros_discovery_info").forEach(name -> other.outlet(name, RELIABLE));
        network.run(SECOND);
        assertEquals(List.of(topic), gateway.link.exchange.offers);
        SessionInfo session = gateway.engine.sessions().get(0);
        assertEquals(List.of("skybridge", "127.0.0.1:7412"), List.of(session.name(), session.address()));
        assertEquals(List.of(4, 0), List.of(session.writers(), session.readers()));
        outlet.close();
        network.settle();
        assertEquals(List.of(), gateway.link.exchange.offers);
    }

    @Test
    public void aLateParticipantLearnsJustTheOpenEndpoints() {
        Gateway gateway = host.gateway();
        for (int i = 0; i < 2000; i++) {
            Outlet outlet = gateway.outlet("/t" + i, RELIABLE);
            if (i % 500 != 0) {
                outlet.close();
            }
        }
        Gateway late = host.gateway();
        network.run(SECOND);
        assertEquals(
                List.of("/t0", "/t500", "/t1000", "/t1500"),
                late.link.exchange.offers.stream().map(Topic::name).toList());
    }

    @Test
    public void aPartitionEndsMatchesAndItsHealingRestoresThem() {
        Outlet outlet = host.gateway().outlet("/a", RELIABLE);
        host.gateway().subscribe("/a", RELIABLE);
        network.run(60 * SECOND);
        network.loses = packet -> true;
        network.run(16 * SECOND);
        assertTrue(outlet.wanted());
        network.run(6 * SECOND);
        assertFalse(outlet.wanted());
        network.loses = packet -> false;
        network.run(4 * SECOND);
        assertTrue(outlet.wanted());
    }

    @Test
    public void aLeaseOutlastsASweepThatRunsBeforeTheWaitingAnnouncementIsRead() {
        Gateway gateway = host.gateway();
        ScriptedParticipant node = new ScriptedParticipant(network, host, 1).hello();
        node.announce(ScriptedParticipant.WRITER, "/a", RELIABLE);
        gateway.link.advance(101 * SECOND);
        node.hello();
        gateway.link.advance(5 * SECOND);
        assertEquals(1, gateway.link.exchange.offers.size());
    }

    @Test
    public void oneHostCannotTakeEveryPlace() {
        Gateway gateway = host.gateway("subnet");
        FakeNetwork.Host crowded = network.host();
        for (int i = 0; i <= ParticipantDiscovery.MAX_PER_PEER; i++) {
            ScriptedParticipant stranger = new ScriptedParticipant(network, crowded, i);
            stranger.target = new InetSocketAddress(host.addresses.get(0), stranger.target.getPort());
            stranger.hello();
        }
        new ScriptedParticipant(network, host, -1).hello();
        assertEquals(
                ParticipantDiscovery.MAX_PER_PEER + 1, gateway.engine.sessions().size());
        assertEquals(List.of("discovery_full"), gateway.link.health.codes());
    }

    @Test
    public void oneFastDdsProcessCannotTakeEveryPlace() {
        assertCrowdIsBounded(Rtps.VENDOR_FAST_DDS, i -> new Guid(0x010f_1111_2222_3333L, i, Rtps.PARTICIPANT));
    }

    @Test
    public void oneCycloneProcessCannotTakeEveryPlace() {
        assertCrowdIsBounded(Rtps.VENDOR_CYCLONE, i -> new Guid(0x0110_1111_0000_0000L + i, i, Rtps.PARTICIPANT));
    }

    private void assertCrowdIsBounded(int vendor, IntFunction<Guid> guids) {
        Gateway gateway = host.gateway();
        for (int i = 0; i <= ParticipantDiscovery.MAX_PER_PEER; i++) {
            ScriptedParticipant stranger = new ScriptedParticipant(network, host, guids.apply(i));
            stranger.vendor = vendor;
            stranger.hello();
        }
        new ScriptedParticipant(network, host, 1).hello();
        assertEquals(
                ParticipantDiscovery.MAX_PER_PEER + 1, gateway.engine.sessions().size());
        assertEquals(List.of("discovery_full"), gateway.link.health.codes());
    }

    @Test
    public void aRepeatedAnnouncementAllocatesNothing() {
        new ScriptedParticipant(network, host, 1).hello();
        ByteBuffer hello = FakeNetwork.little(network.sent.get(0).bytes);
        Gateway gateway = host.gateway();
        Datagrams.Receiver port = host.ports.get(Rtps.unicastPort(0, 0));
        InetSocketAddress from = new InetSocketAddress(HostAddresses.LOOPBACK, ScriptedParticipant.PORT);
        assertEquals(0, Allocation.bytesPerRun(5000, () -> port.onDatagram(hello, from, gateway.nowNs())));
        assertEquals(1, gateway.engine.sessions().size());
    }

    @Test
    public void aRoundReachesEachParticipantAndProbesOnlyWhereNewcomersMayMissUs() {
        host.gateway();
        host.lacksMulticast = true;
        host.gateway();
        network.run(2 * SECOND);
        network.sent.clear();
        network.run(30 * SECOND);
        assertEquals(List.of(10L + 1, 1L), List.of(announcements(0, 1), announcements(0, 32)));
        assertEquals(List.of(10L + 10, 10L), List.of(announcements(1, 0), announcements(1, 32)));
    }

    @Test
    public void fastDdsIsToldThatTheLivelinessWriterHasNothing() {
        host.gateway();
        ScriptedParticipant fastDds = new ScriptedParticipant(network, host, 1).hello();
        network.sent.clear();
        fastDds.sendHex("0601 1800 000200c7 000200c2 00000000 00000000 00000000 5d000000");
        String answer = HexFormat.of().formatHex(network.sent.get(1).bytes);
        assertTrue(
                answer,
                answer.contains("07031c00 000200c7 000200c2 0000000001000000 0000000000000000".replace(" ", "")));
    }

    private long announcements(int fromIndex, int toIndex) {
        return network.sent.stream()
                .filter(packet -> FakeNetwork.announcedBy(packet) != null)
                .filter(packet -> FakeNetwork.announcedBy(packet)
                                .discoveryLocators()
                                .get(0)
                                .getPort()
                        == Rtps.unicastPort(0, fromIndex))
                .filter(packet -> packet.isFor(host, Rtps.unicastPort(0, toIndex)))
                .count();
    }

    @Test
    public void closingSendsWhatIsGatheredSaysGoodbyeAndFreesAll() {
        Gateway gateway = host.gateway();
        Gateway other = host.gateway();
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        FakeInlet inlet = other.subscribe("/a", RELIABLE);
        network.run(SECOND);
        gateway.write(outlet, 1, 8);
        gateway.engine.close();
        outlet.close();
        network.settle();
        assertEquals(1, inlet.count);
        assertEquals(List.of(), other.engine.sessions());
        assertEquals(0, gateway.link.buffers.used.get());
        other.engine.close();
        assertEquals(Set.of(), host.ports.keySet());
    }

    @Test
    public void samplesFlowWhileDiscoveryGetsNoTime() {
        Gateway gateway = host.gateway();
        Gateway talker = host.gateway();
        FakeInlet inlet = gateway.subscribe("/a", RELIABLE);
        Outlet outlet = talker.outlet("/a", RELIABLE);
        network.run(SECOND);
        gateway.link.backgroundWaits = true;
        for (int i = 0; i < 50; i++) {
            new ScriptedParticipant(network, host, i).hello().announce(ScriptedParticipant.WRITER, "/n" + i, RELIABLE);
        }
        network.sent.clear();
        talker.write(outlet, 1, 8);
        network.settle();
        assertEquals(List.of(1), Gateway.numbers(inlet));
        assertEquals(Rtps.unicastPort(0, 0) + 1, network.sent.get(0).to.getPort());
        assertEquals(1, gateway.link.exchange.offers.size());

        gateway.link.backgroundWaits = false;
        network.settle();
        assertEquals(51, gateway.link.exchange.offers.size());
    }

    @Test
    public void aBacklogThatGetsNoTimeIsBoundedAndLosesNothing() {
        Gateway gateway = host.gateway();
        ScriptedParticipant stranger = new ScriptedParticipant(network, host, 1).hello();
        gateway.link.backgroundWaits = true;
        for (int i = 1; i <= 15_000; i++) {
            stranger.announce(
                    i << 8 | Rtps.KEYLESS_WRITER, "/a_topic_with_a_name_of_some_length/number_" + i, RELIABLE);
        }
        assertFalse(gateway.link.exchange.offers.isEmpty());
        gateway.link.backgroundWaits = false;
        network.settle();
        assertEquals(15_000, gateway.link.exchange.offers.size());
    }

    @Test
    public void theNextProcessSaysGoodbyeForOneThatWasKilled() {
        Gateway node = host.gateway();
        Gateway killed = host.gateway();
        Topic inOtherDomain = new Topic(7, "/b", Gateway.TYPE, RELIABLE);
        node.subscribe(inOtherDomain);
        killed.outlet(inOtherDomain);
        killed.outlet("/a", RELIABLE);
        network.run(SECOND);
        assertEquals(2, node.link.exchange.offers.size());

        Gateway next = host.restart(host.restart(killed));
        network.run(10 * MS);
        assertEquals(List.of(), node.link.exchange.offers);
        network.run(25 * SECOND);
        assertEquals(1, next.link.store.slots.size());
        next.engine.close();
        assertEquals(List.of(), next.link.store.slots);
    }

    private void occupy(int port) {
        host.bind(new InetSocketAddress(HostAddresses.LOOPBACK, port), (datagram, from, receivedNs) -> {});
    }
}
