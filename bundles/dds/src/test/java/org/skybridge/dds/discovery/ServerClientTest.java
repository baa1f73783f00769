package org.skybridge.dds.discovery;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.ScriptedParticipant.READER;
import static org.skybridge.dds.fixture.ScriptedParticipant.WRITER;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.remote.UnintroducedClients;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;
import org.skybridge.testkit.FakeExchange.FakeInlet;

public class ServerClientTest {
    private static final int SERVER_PORT = 11811;
    private static final Map<String, String> ENVIRONMENT = Map.of("ROS_DISCOVERY_SERVER", "127.0.0.1");
    private static final InetAddress HERE = HostAddresses.LOOPBACK;

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private Gateway gateway = host.gateway(Map.of(), ENVIRONMENT);
    private final ScriptedParticipant server = new ScriptedParticipant(network, host, 1);
    private final ScriptedParticipant node = new ScriptedParticipant(network, host, 2);
    private long sequence;

    @Test
    public void onlyTheServerIsAskedAndItsSilenceIsAFinding() {
        gateway.outlet("/a", RELIABLE);
        network.run(12 * SECOND);
        assertEquals(
                List.of(new InetSocketAddress(HERE, SERVER_PORT)),
                network.sent.stream().map(packet -> packet.to).distinct().toList());
        assertEquals(List.of(), host.members);
        assertEquals(List.of("no_discovery_server"), gateway.link.health.codes());
        node.hello();
        assertEquals(List.of(), names());
    }

    @Test
    public void anIntroducedNodeNeedsNeitherALeaseNorTheServerUntilItsGoodbye() {
        FakeInlet inlet = gateway.subscribe("/a", Gateway.BEST_EFFORT);
        startServer();
        introduce(node, "node", 0, HERE);
        server.announce(WRITER, node.describe(WRITER, "/a", Gateway.TYPE, RELIABLE));
        network.run(60 * SECOND);
        node.data(1);
        assertEquals(List.of(1), Gateway.numbers(inlet));
        relay(ParameterWriter.goodbye(node.guid, ++sequence, server.wallNs()));
        assertEquals(List.of("server"), names());
    }

    @Test
    public void aSampleAheadOfItsNodesIntroductionIsDeliveredWithItsOwnTime() {
        FakeInlet inlet = gateway.subscribe("/a", Gateway.BEST_EFFORT);
        startServer();
        network.run(SECOND);
        long writtenNs = network.nowNs();
        node.data(1);
        network.run(SECOND / 4);
        introduce(node, "node", 0, HERE);
        server.announce(WRITER, node.describe(WRITER, "/a", Gateway.TYPE, RELIABLE));
        assertEquals(List.of(1), Gateway.numbers(inlet));
        assertEquals(writtenNs, inlet.samples.get(0).receivedNs());
        assertEquals(Map.of(), gateway.link.health.dropped());
    }

    @Test
    public void aServerThatIgnoresARequestIsAskedForTheHeartbeatThatShowsTheGap() {
        startServer();
        server.send(out -> Submessages.heartbeat(out, Rtps.SPDP_READER, Rtps.SPDP_WRITER, 1, sequence, 1, true));
        // The server has replaced this announcement before it was sent.
        sequence++;
        introduce(node, "node", 0, HERE);
        network.sent.clear();
        network.run(SECOND / 25);
        assertEquals(List.of(2L, 0L), basesAskedOfTheServer());

        network.sent.clear();
        server.send(out -> {
            Submessages.gap(out, Rtps.SPDP_READER, Rtps.SPDP_WRITER, 2, 3);
            Submessages.heartbeat(out, Rtps.SPDP_READER, Rtps.SPDP_WRITER, 1, sequence, 2, true);
        });
        assertEquals(List.of(4L), basesAskedOfTheServer());
        assertEquals(List.of("node", "server"), names());
    }

    private List<Long> basesAskedOfTheServer() {
        return network.sent.stream()
                .flatMap(packet -> packet.submessages(Rtps.ACKNACK).stream())
                .filter(ackNack -> Rtps.octets(ackNack, 4) == Rtps.SPDP_WRITER)
                .map(ackNack -> Rtps.sequence(ackNack, 8, true))
                .toList();
    }

    @Test
    public void anotherHostCannotWriteAheadOfALocalNodesIntroduction() {
        gateway.engine.close();
        gateway = host.gateway(Map.of("range", "subnet"), ENVIRONMENT);
        FakeInlet inlet = gateway.subscribe("/a", Gateway.BEST_EFFORT);
        startServer();
        ScriptedParticipant other = new ScriptedParticipant(network, network.host(), node.guid);
        other.target = new InetSocketAddress(host.addresses.get(0), Rtps.unicastPort(0, 0));
        other.data(1);
        introduce(node, "node", 0, HERE);
        server.announce(WRITER, node.describe(WRITER, "/a", Gateway.TYPE, RELIABLE));
        node.data(2);
        network.run(7 * SECOND);
        assertEquals(List.of(2), Gateway.numbers(inlet));
        assertEquals(Map.of("unknown_writer", 1L), gateway.link.health.dropped());
    }

    @Test
    public void anUpdateKeepsASampleThatWaitsForItsNodesIntroduction() {
        gateway.subscribe("/a", Gateway.BEST_EFFORT);
        startServer();
        network.run(SECOND);
        node.data(1);
        gateway = host.update(gateway, ENVIRONMENT);
        FakeInlet inlet = gateway.subscribe("/a", Gateway.BEST_EFFORT);
        introduce(node, "node", 0, HERE);
        server.announce(WRITER, node.describe(WRITER, "/a", Gateway.TYPE, RELIABLE));
        assertEquals(List.of(1), Gateway.numbers(inlet));
    }

    @Test
    public void samplesOfARefusedNodeAreCountedAndNotKeptAlsoAfterAnUpdate() {
        startServer();
        introduce(node, "other domain", 1, HERE);
        node.data(1);
        assertEquals(1, gateway.dropped("unknown_writer"));
        gateway = host.update(gateway, ENVIRONMENT);
        long usedBefore = gateway.link.buffers.used.get();
        node.data(2);
        assertEquals(usedBefore, gateway.link.buffers.used.get());
    }

    @Test
    public void samplesOfNodesThatAreNeverIntroducedAreCountedAndFreed() {
        startServer();
        long usedBefore = gateway.link.buffers.used.get();
        for (int number = 0; number < UnintroducedClients.MAX_SENDERS + 3; number++) {
            new ScriptedParticipant(network, host, 10 + number).data(1);
        }
        assertEquals(3, gateway.dropped("unknown_writer"));
        network.run(7 * SECOND);
        assertEquals(UnintroducedClients.MAX_SENDERS + 3, gateway.dropped("unknown_writer"));
        assertEquals(usedBefore, gateway.link.buffers.used.get());
    }

    @Test
    public void aNodeThatARestartedServerDoesNotKnowRunsOutOfItsLease() {
        ScriptedParticipant gone = new ScriptedParticipant(network, host, 3);
        startServer();
        introduce(node, "node", 0, HERE);
        introduce(gone, "gone", 0, HERE);
        network.run(2 * SECOND);
        ackNack(0, true);
        sequence = 0;
        startServer();
        introduce(node, "node", 0, HERE);
        network.run(30 * SECOND);
        assertEquals(List.of("node", "server"), names());
    }

    @Test
    public void theRangeAndTheDomainHoldForWhomTheServerIntroduces() {
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        host.addresses.add(FakeNetwork.address(100));
        network.run(4 * SECOND);
        startServer();
        // Both hosts have a container bridge with one address.
        introduce(node, "far", 0, FakeNetwork.address(100), FakeNetwork.address(9));
        server.announce(READER, node.describe(READER, "/a", Gateway.TYPE, RELIABLE));
        introduce(new ScriptedParticipant(network, host, 3), "other domain", 1, HERE);
        introduce(
                new ScriptedParticipant(network, host, 4), "near", 0, FakeNetwork.address(100), FakeNetwork.address(1));
        assertEquals(List.of("near", "server"), names());
        assertFalse(outlet.wanted());
        assertEquals(Map.of("other_host", 1L, "other_domain", 1L), gateway.link.health.dropped());
        assertEquals("192.0.2.9", gateway.link.health.findings.get(0).subject());
    }

    @Test
    public void anUpdateKeepsTheServerAndItsClients() {
        startServer();
        introduce(node, "node", 0, HERE);
        server.announce(READER, node.describe(READER, "/a", Gateway.TYPE, RELIABLE));
        gateway = host.update(gateway, ENVIRONMENT);
        network.run(60 * SECOND);
        introduce(new ScriptedParticipant(network, host, 3), "later", 0, HERE);
        assertEquals(List.of("later", "node", "server"), names());
        assertTrue(gateway.outlet("/a", RELIABLE).wanted());
    }

    @Test
    public void serversAreListedAsForFastDds() {
        assertEquals(
                List.of("127.0.0.1:11811", "192.0.2.7:11888", "127.0.0.1:14520", "192.0.2.8:11811"),
                servers(
                        Map.of(),
                        Map.of(
                                "ROS_DISCOVERY_SERVER",
                                ";;127.0.0.1; 192.0.2.7:11888 ;0.0.0.0:14520;UDPv4:[192.0.2.8];[::1]:5;")));
        assertEquals(List.of("192.0.2.7:11811"), servers(Map.of("discovery_server", "192.0.2.7"), ENVIRONMENT));
        assertEquals(List.of(), servers(Map.of("discovery_server", "None"), ENVIRONMENT));
        assertEquals(List.of(), servers(Map.of("discovery_server", "192.0.2.7"), Map.of("ROS_LOCALHOST_ONLY", "1")));
        for (String bad :
                List.of("192.0.2.7:99999", "192.0.2.7:0", "a b", "192.0.2", "TCPv4:[192.0.2.7]:1", "239.255.0.1")) {
            RefusedException refusal =
                    assertThrows(bad, RefusedException.class, () -> servers(Map.of("discovery_server", bad), Map.of()));
            assertTrue(refusal.getMessage(), refusal.getMessage().startsWith("discovery_server: '" + bad + "'"));
        }
    }

    private static List<String> servers(Map<String, String> options, Map<String, String> environment) {
        return DiscoveryScope.of(options, environment).servers().stream()
                .map(address -> address.getAddress().getHostAddress() + ":" + address.getPort())
                .toList();
    }

    private void startServer() {
        announce(server, "server", "server", List.of(new InetSocketAddress(HERE, SERVER_PORT)));
        ackNack(2, false);
    }

    /** As Fast DDS 2.6 does, it leaves its domain to be told from its port. */
    private void introduce(ScriptedParticipant client, String name, int domain, InetAddress... addresses) {
        announce(
                client,
                name,
                "client",
                Arrays.stream(addresses)
                        .map(address -> new InetSocketAddress(address, Rtps.unicastPort(domain, 5)))
                        .toList());
    }

    private void announce(ScriptedParticipant who, String name, String role, List<InetSocketAddress> locators) {
        relay(new ParticipantData(
                        who.guid,
                        ParticipantData.NO_DOMAIN,
                        "",
                        name,
                        20 * SECOND,
                        locators,
                        locators,
                        Map.of(ParticipantData.ROLE, role),
                        Mark.NONE)
                .write()
                .toChange(++sequence, server.wallNs()));
    }

    private void relay(CacheChange change) {
        server.send(out -> Submessages.data(out, Rtps.SPDP_READER, Rtps.SPDP_WRITER, change));
    }

    private void ackNack(long base, boolean asks) {
        server.send(out ->
                Submessages.ackNack(out, Rtps.SPDP_READER, Rtps.SPDP_WRITER, new NumberSet().reset(base), 1, asks));
    }

    private List<String> names() {
        return gateway.engine.sessions().stream()
                .map(SessionInfo::name)
                .sorted()
                .toList();
    }
}
