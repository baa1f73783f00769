package org.skybridge.dds.context;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.FakeNetwork.address;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Outlet;
import org.skybridge.dds.DdsProtocol;
import org.skybridge.dds.context.DiscoveryScope.Range;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.FakeExchange.FakeInlet;

public class DiscoveryScopeTest {
    private static final String RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE";

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host here = network.host();
    private final FakeNetwork.Host there = network.host();

    @Test
    public void rosVariablesNarrowTheRangeAndNeverWidenIt() {
        Map<String, String> subnet = Map.of("range", "Subnet", "peers", "192.0.2.9");
        assertEquals(
                Range.HOST,
                DiscoveryScope.of(Map.of(), Map.of(RANGE, "SUBNET", "ROS_LOCALHOST_ONLY", "0"))
                        .range());
        assertEquals(
                Range.SUBNET,
                DiscoveryScope.of(subnet, Map.of(RANGE, "SYSTEM_DEFAULT")).range());
        assertEquals(
                new DiscoveryScope(Range.LOCALHOST, Set.of(address(9))),
                DiscoveryScope.of(subnet, Map.of(RANGE, " localhost")));
        assertEquals(
                new DiscoveryScope(Range.LOCALHOST, Set.of()),
                DiscoveryScope.of(subnet, Map.of("ROS_LOCALHOST_ONLY", "1")));
        assertEquals(new DiscoveryScope(Range.OFF, Set.of()), DiscoveryScope.of(subnet, Map.of(RANGE, "OFF")));
    }

    @Test
    public void staticPeersAddToTheFilesPeers() {
        DiscoveryScope reach = DiscoveryScope.of(
                Map.of("peers", "192.0.2.7"), Map.of("ROS_STATIC_PEERS", "192.0.2.8; 192.0.2.9;127.0.0.1;"));
        assertEquals(new DiscoveryScope(Range.HOST, Set.of(address(7), address(8), address(9))), reach);
    }

    @Test
    public void aBadValueIsRefusedByName() {
        for (List<String> bad : List.of(
                List.of(RANGE, "LAN"),
                List.of("ROS_LOCALHOST_ONLY", "yes"),
                List.of("ROS_STATIC_PEERS", "192.0.2.1:7410"),
                List.of("ROS_STATIC_PEERS", "192.0.2"),
                List.of("ROS_STATIC_PEERS", "239.255.0.1"))) {
            String message = assertThrows(
                            RefusedException.class, () -> DiscoveryScope.of(Map.of(), Map.of(bad.get(0), bad.get(1))))
                    .getMessage();
            assertTrue(message, message.contains(bad.get(0)) && message.contains(bad.get(1)));
        }
        assertEquals(
                "unknown range 'subent'; did you mean 'subnet'?",
                assertThrows(RefusedException.class, () -> new DdsProtocol().checkOption("range", "subent"))
                        .getMessage());
    }

    @Test
    public void byDefaultAnotherHostIsIgnoredCountedAndNamed() {
        Gateway gateway = here.gateway();
        Gateway far = there.gateway("subnet");
        network.run(2 * SECOND);
        assertEquals(List.of(), gateway.engine.sessions());
        assertEquals(List.of(), far.engine.sessions());
        assertTrue(gateway.dropped("other_host") > 0);
        assertEquals(List.of("other_host"), gateway.link.health.codes());
        assertEquals("192.0.2.2", gateway.link.health.findings.get(0).subject());
        assertNothingLeftThisHost();
        far.engine.close();
        network.run(62 * SECOND);
        assertEquals(List.of(), gateway.link.health.codes());
    }

    @Test
    public void localhostUsesOnlyLoopback() {
        assertFlows(here.gateway("localhost"), here.gateway("localhost"));
        assertEquals(
                List.of(List.of(HostAddresses.LOOPBACK)),
                here.members.stream().map(FakeNetwork.Member::via).distinct().toList());
        assertEquals(Set.of(HostAddresses.LOOPBACK), Set.copyOf(here.boundTo.values()));
        for (FakeNetwork.Packet packet : network.sent) {
            assertTrue(packet.from.getAddress().isLoopbackAddress());
            assertTrue(packet.to.getAddress().isLoopbackAddress() || packet.ttl == 0);
        }
    }

    @Test
    public void localhostHearsALocalParticipantThatSpeaksFromARealAddress() {
        Gateway gateway = here.gateway("localhost");
        new ScriptedParticipant(network, here, 1).hello();
        byte[] hello = network.sent.get(0).bytes;
        Gateway second = here.gateway("localhost");
        here.ports
                .get(Rtps.unicastPort(0, 1))
                .onDatagram(FakeNetwork.little(hello), new InetSocketAddress(address(1), 1), network.nowNs());
        assertEquals(
                gateway.engine.sessions().get(0).id(),
                second.engine.sessions().get(0).id());
    }

    @Test
    public void noLocatorTurnsTrafficToAnotherHost() {
        Outlet outlet = here.gateway().outlet("/a", RELIABLE);
        ScriptedParticipant stranger =
                new ScriptedParticipant(network, here, 1).hello(0, "", new InetSocketAddress(address(2), 7410));
        stranger.announce(
                ScriptedParticipant.READER,
                stranger.describe(ScriptedParticipant.READER, "/a", Gateway.TYPE, RELIABLE)
                        .locator(ParameterReader.ENDPOINT_UNICAST, new InetSocketAddress(Rtps.ipv4(0xefff0001), 7401)));
        outlet.offer(Gateway.sample(new byte[4]), Long.MAX_VALUE);
        network.run(4 * SECOND);
        assertTrue(network.sent.stream().anyMatch(FakeNetwork.Packet::hasSample));
        assertNothingLeftThisHost();
    }

    @Test
    public void subnetReachesOtherHosts() {
        assertFlows(here.gateway("subnet"), there.gateway("subnet"));
    }

    @Test
    public void aStaticPeerIsReachedAndNoOtherHostIs() {
        Gateway gateway = here.gateway(Map.of("range", "localhost"), Map.of("ROS_STATIC_PEERS", "192.0.2.2"));
        network.host().gateway(Map.of("peers", "192.0.2.1"), Map.of());
        assertFlows(gateway, there.gateway("subnet"));
        assertEquals(1, gateway.engine.sessions().size());
        assertTrue(gateway.dropped("other_host") > 0);
    }

    @Test
    public void offFindsNobodyAndSaysWhy() {
        Gateway gateway = here.gateway(Map.of(), Map.of(RANGE, "OFF"));
        gateway.outlet("/a", RELIABLE);
        Gateway other = here.gateway();
        network.run(2 * SECOND);
        assertEquals(List.of(), gateway.engine.sessions());
        assertEquals(List.of(), other.engine.sessions());
        assertTrue(gateway.link.health.findings.get(0).problem().contains(RANGE));
    }

    @Test
    public void aLocalParticipantIsFollowedWhenItsAddressGoes() {
        Gateway gateway = here.gateway();
        new ScriptedParticipant(network, here, 1).hello(0, "", new InetSocketAddress(address(1), 40_000));
        assertEquals("192.0.2.1:40000", gateway.engine.sessions().get(0).address());
        here.addresses.set(0, address(50));
        network.run(4 * SECOND);
        assertEquals("127.0.0.1:40000", gateway.engine.sessions().get(0).address());
        assertEquals(
                Set.of(List.of(HostAddresses.LOOPBACK), List.of(address(50))),
                here.members.stream().map(FakeNetwork.Member::via).collect(Collectors.toSet()));
    }

    @Test
    public void aMatchOutlivesAChangeOfAddress() {
        Gateway gateway = here.gateway("subnet");
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        FakeInlet inlet = there.gateway("subnet").subscribe("/a", RELIABLE);
        network.run(SECOND);
        there.addresses.set(0, address(50));
        gateway.write(outlet, 1, 8);
        network.run(6 * SECOND);
        assertEquals(List.of(1), Gateway.numbers(inlet));
        assertEquals(1, gateway.demandChanges);
    }

    @Test
    public void anotherHostIsToldOnlyOfTheAddressThatReachesIt() {
        Stream.of(101, 102, 103, 104, 105).map(FakeNetwork::address).forEach(here.addresses::add);
        assertFlows(there.gateway("subnet"), here.gateway(Map.of("range", "subnet", "peers", "192.0.2.2"), Map.of()));
        int told = 0;
        for (FakeNetwork.Packet packet : network.sent) {
            ParticipantData data = FakeNetwork.announcedBy(packet);
            if (data != null
                    && packet.host == here
                    && (packet.ttl > 0 || packet.to.getAddress().equals(address(2)))) {
                InetAddress via = packet.from.getAddress();
                assertEquals(List.of(new InetSocketAddress(via, 7410)), data.discoveryLocators());
                assertEquals(List.of(new InetSocketAddress(via, 7411)), data.userLocators());
                told++;
            }
        }
        assertTrue(told > 0);
    }

    @Test
    public void aParticipantThatSpeaksFromLoopbackIsToldOfNoOtherAddress() {
        here.gateway();
        new ScriptedParticipant(network, here, 1).hello();
        FakeNetwork.Packet greeting = network.sent.stream()
                .filter(packet -> packet.to.getPort() == ScriptedParticipant.PORT)
                .findFirst()
                .orElseThrow();
        assertEquals(
                List.of(new InetSocketAddress(HostAddresses.LOOPBACK, 7411)),
                FakeNetwork.announcedBy(greeting).userLocators());
    }

    private void assertFlows(Gateway from, Gateway to) {
        Outlet outlet = from.outlet("/a", RELIABLE);
        FakeInlet inlet = to.subscribe("/a", RELIABLE);
        network.run(SECOND);
        from.write(outlet, 1, 8);
        network.settle();
        assertEquals(List.of(1), Gateway.numbers(inlet));
    }

    private void assertNothingLeftThisHost() {
        for (FakeNetwork.Packet packet : network.sent) {
            boolean stays = packet.ttl == 0
                    || (here.owns(packet.to.getAddress())
                            && packet.from.getAddress().isLoopbackAddress());
            assertTrue("sent to " + packet.to, packet.host != here || stays);
        }
    }
}
