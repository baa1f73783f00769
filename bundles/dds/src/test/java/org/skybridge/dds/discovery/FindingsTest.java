package org.skybridge.dds.discovery;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;
import static org.skybridge.dds.fixture.Gateway.RELIABLE;
import static org.skybridge.dds.fixture.Gateway.TYPE;
import static org.skybridge.dds.fixture.ScriptedParticipant.READER;
import static org.skybridge.dds.fixture.ScriptedParticipant.WRITER;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Finding;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Timing;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.testkit.FakeExchange;

public class FindingsTest {
    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private Gateway gateway = host.gateway();
    private final ScriptedParticipant stranger = new ScriptedParticipant(network, host, 1);

    @Test
    public void eachIncompatibleReaderPolicyIsNamedUntilTheReaderGoes() {
        Outlet outlet = gateway.outlet("/a", BEST_EFFORT);
        stranger.hello();
        Map<String, ParameterWriter> cases = Map.of(
                "durability", reader().numbers(ParameterReader.DURABILITY, 1),
                "deadline", reader().numbers(ParameterReader.DEADLINE, 1, 0),
                "liveliness", reader().numbers(ParameterReader.LIVELINESS, 0, 1, 0),
                "ownership", reader().numbers(ParameterReader.OWNERSHIP, 1),
                "partition", reader().numbers(ParameterReader.PARTITION, 1, 2, 'p'),
                "source time", reader().numbers(ParameterReader.DESTINATION_ORDER, 1),
                "XCDR1", reader().numbers(ParameterReader.REPRESENTATION, 1, 2),
                "0x4abc", reader().numbers(0x4abc, 0));
        cases.forEach((word, announcement) -> {
            stranger.announce(READER, announcement);
            assertFinding("incompatible_qos", "the reader of /a", stranger.guid.prefixText(), "stranger", word);
            assertFalse(outlet.wanted());
            stranger.withdraw(READER);
            assertNoFinding();
        });
    }

    @Test
    public void aReaderMatchesIfTheRoutePromisesAtLeastWhatItAsksFor() {
        Outlet outlet = gateway.outlet("/a", new Qos(true, false, 1, new Timing(2 * SECOND, 2 * SECOND, false)));
        stranger.hello()
                .announce(
                        READER,
                        reader().numbers(ParameterReader.DEADLINE, 2, 0).numbers(ParameterReader.LIVELINESS, 0, 3, 0));
        assertNoFinding();
        assertTrue(outlet.wanted());
        stranger.announce(
                READER,
                reader().numbers(ParameterReader.DEADLINE, 0, 1 << 31).numbers(ParameterReader.LIVELINESS, 2, 1, 0));
        assertFinding("incompatible_qos", "deadline");
        assertFalse(outlet.wanted());
        String advice = gateway.link.health.findings.get(0).advice();
        assertTrue(advice, advice.contains("qos: {deadline: 500ms, liveliness: manual_by_topic, lease: 1000ms}"));
    }

    @Test
    public void whatFastDdsWouldHaveFollowedIsNamedInPlaceOfTheDomain() {
        gateway.engine.close();
        gateway = host.gateway(
                Map.of(),
                Map.of(
                        "FASTRTPS_DEFAULT_PROFILES_FILE", "/etc/dds.xml",
                        "FASTDDS_BUILTIN_TRANSPORTS", "LARGE_DATA",
                        "ROS_SECURITY_ENABLE", "true",
                        "ROS_DISCOVERY_SERVER", "TCPv4:[192.0.2.9]:42100"));
        gateway.outlet("/a", RELIABLE);
        network.run(12 * SECOND);
        List<Finding> findings = gateway.link.health.findings;
        assertEquals(
                4,
                findings.stream()
                        .filter(finding -> finding.code().equals("ignored_setting"))
                        .count());
        assertEquals(
                "the nodes may depend on what the gateway ignores: FASTRTPS_DEFAULT_PROFILES_FILE, FASTDDS_BUILTIN_TRANSPORTS,"
                        + " ROS_SECURITY_ENABLE, ROS_DISCOVERY_SERVER TCPv4:[192.0.2.9]:42100",
                findings.get(4).advice());
    }

    @Test
    public void settingsThatChangeNothingAreNoFinding() {
        gateway = host.gateway(
                Map.of(),
                Map.of(
                        "FASTDDS_BUILTIN_TRANSPORTS",
                        "UDPv4?max_msg_size=1400",
                        "ROS_SECURITY_ENABLE",
                        "false",
                        "ROS_DISCOVERY_SERVER",
                        " "));
        assertNoFinding();
    }

    @Test
    public void aBestEffortWriterFailsAReliableTopicUntilTheTopicCloses() {
        Topic topic = gateway.topic("/a", RELIABLE);
        Handle subscription = gateway.link.exchange.network.subscribe(topic, new FakeExchange.FakeInlet(topic));
        stranger.hello()
                .announce(
                        WRITER,
                        stranger.describe(WRITER, "/a", TYPE, RELIABLE).numbers(ParameterReader.RELIABILITY, 1, 0, 0));
        assertFinding("incompatible_qos", "the writer of /a", "best effort");
        subscription.close();
        assertNoFinding();
    }

    @Test
    public void aVolatileWriterFailsADurableTopic() {
        gateway.subscribe("/a", new Qos(false, true, 1));
        stranger.hello().announce(WRITER, "/a", RELIABLE);
        assertFinding("incompatible_qos", "is volatile");
    }

    @Test
    public void anotherTypeIsNamedAndEscaped() {
        Outlet outlet = gateway.outlet("/a", RELIABLE);
        stranger.hello().announce(READER, stranger.describe(READER, "/a", "Other\n", RELIABLE));
        assertFinding("type_mismatch", "Other\\u000a", TYPE);
        assertFalse(outlet.wanted());
    }

    @Test
    public void anotherHashIsNamedAndStillMatches() {
        Outlet outlet = gateway.outlet(new Topic(0, "/a", TYPE, "RIHS01_" + "11".repeat(32), RELIABLE));
        stranger.hello()
                .announce(
                        READER,
                        reader().bytes(
                                        ParameterReader.USER_DATA,
                                        "sertypehash=x;typehash=RIHS01_" + "22".repeat(32) + ";"));
        assertFinding("type_mismatch", "RIHS01_1111", "RIHS01_2222");
        assertTrue(outlet.wanted());
    }

    @Test
    public void anotherVersionOfANameIsNamedUntilSomeoneTranslates() {
        gateway.outlet("/fmu/out/vehicle_status_v1", BEST_EFFORT);
        stranger.hello().announce(READER, "/fmu/out/vehicle_status", BEST_EFFORT);
        assertFinding("version_mismatch", "the reader of /fmu/out/vehicle_status ", "/fmu/out/vehicle_status_v1");
        stranger.announce(WRITER, "/fmu/out/vehicle_status", BEST_EFFORT);
        assertNoFinding();
    }

    @Test
    public void aCommandWrittenUnderAnotherVersionIsNamed() {
        gateway.subscribe("/fmu/in/goto", BEST_EFFORT);
        stranger.hello().announce(WRITER, "/fmu/in/goto_v2", BEST_EFFORT);
        assertFinding("version_mismatch", "the writer of /fmu/in/goto_v2");
    }

    @Test
    public void aParticipantOfAnotherDomainOrTagIsIgnored() {
        InetSocketAddress locator = new InetSocketAddress(HostAddresses.LOOPBACK, ScriptedParticipant.PORT);
        stranger.hello(7, "", locator);
        assertFinding("domain_mismatch", "is in domain 7");
        network.run(61 * SECOND);
        assertNoFinding();
        stranger.hello(0, "private", locator);
        assertFinding("domain_mismatch", "'private'");
        assertEquals(List.of(), gateway.engine.sessions());
    }

    @Test
    public void aDeviceOutsideRosDomainIdIsNamed() {
        gateway = host.gateway(Map.of(), Map.of("ROS_DOMAIN_ID", "0"));
        Outlet outlet = gateway.outlet(new Topic(5, "/a", TYPE, RELIABLE));
        assertFinding("domain_mismatch", "domain 5", "ROS_DOMAIN_ID is 0");
        outlet.close();
        assertNoFinding();
    }

    @Test
    public void aDeviceInAnEmptyDomainIsNamedUntilSomeoneJoins() {
        Topic topic = new Topic(5, "/a", TYPE, RELIABLE);
        gateway.outlet(topic);
        assertNoFinding();
        network.run(10 * SECOND);
        assertFinding("domain_mismatch", "domain 5", "no other participant");
        host.gateway().subscribe(topic);
        assertNoFinding();
    }

    @Test
    public void anEmptyDefaultDomainIsNamedOnlyWhileItHasTopics() {
        network.run(12 * SECOND);
        assertNoFinding();
        gateway.outlet("/a", RELIABLE);
        network.run(10 * SECOND);
        assertFinding("no_participants", "domain 0", "range host");
    }

    private ParameterWriter reader() {
        return stranger.describe(READER, "/a", TYPE, RELIABLE);
    }

    private void assertFinding(String code, String... words) {
        network.run(2 * SECOND);
        assertEquals(List.of(code), gateway.link.health.codes());
        String problem = gateway.link.health.findings.get(0).problem();
        Arrays.stream(words).forEach(word -> assertTrue(problem + " lacks " + word, problem.contains(word)));
    }

    private void assertNoFinding() {
        network.run(2 * SECOND);
        assertEquals(List.of(), gateway.link.health.findings);
    }
}
