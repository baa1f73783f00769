package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.DURABLE;
import static org.skybridge.router.Rig.MS;
import static org.skybridge.router.Rig.VOLATILE;
import static org.skybridge.router.Rig.rule;
import static org.skybridge.router.Rig.topic;

import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.testkit.Allocation;

/** Which samples go where. */
public class RoutingTest extends OnRig {
    @Test
    public void aPublisherThatLeavesDoesNotGiveItsMarkToAnother() {
        Rig.FakeNetwork mcus = rig.network("mcus");
        Topic own = new Topic(0, "/cmd_vel", Rig.TYPE, "RIHS01_a", Rig.VOLATILE);
        Topic other = new Topic(0, "/cmd_vel", Rig.TYPE, "RIHS01_b", Rig.VOLATILE);
        Handle unusedClaim = mcus.exchange.openDevice("vehicle", 1).claim(own);
        Handle unusedGateway = mcus.exchange.offer(own, new Mark(7, 1, 2));
        Handle unusedMismatch = mcus.exchange.offer(other, Mark.NONE);
        mcus.exchange.offer(own, Mark.NONE).close();
        rig.pass(100 * Rig.MS);
        assertEquals(List.of("layout_mismatch"), rig.health.codes());
    }

    private final Rig.FakeNetwork ros = rig.network("ros");
    private final Device device = fc.openDevice("a", 1);

    @Test
    public void byDefaultADeviceGetsWhatItDeclaresBothWays() {
        rig.applyDefault("fc", "ros");
        rig.publish(device.openWriter(topic("/out", DURABLE), ""), 1, 2);
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.publish(ros.inlet("/in"), 3);
        assertEquals(List.of(1, 2), ros.outlet("/out").got);
        assertEquals(topic("/out", DURABLE), ros.outlet("/out").topic);
        assertEquals(List.of(3), in.got);
        assertEquals(Map.of(), rig.health.dropped());
    }

    @Test
    public void devicesOfOneDomainReachEachOtherAndThemselves() {
        rig.applyDefault("fc", "ros");
        Rig.Recorder own = rig.read(device, topic("/t", VOLATILE));
        Rig.Recorder neighbour = rig.read(fc.openDevice("b", 2), topic("/t", VOLATILE));
        Rig.Recorder otherDomain = rig.read(fc.openDevice("c", 3), new Topic(7, "/t", Rig.TYPE, VOLATILE));
        Rig.Recorder otherType = rig.read(fc.openDevice("d", 4), new Topic(0, "/t", "pkg/msg/U", VOLATILE));
        rig.publish(device.openWriter(topic("/t", VOLATILE), ""), 1);
        assertEquals(List.of(1), neighbour.got);
        assertEquals(List.of(List.of(1), List.of(), List.of()), List.of(own.got, otherDomain.got, otherType.got));
        assertEquals(List.of("type_mismatch"), rig.health.codes());
    }

    @Test
    public void aDeviceGetsItsOwnTopicWithNoRouteUnlessItDeclinesOrADenialForbids() {
        rig.apply(
                rule("fc", "ros", "/**"),
                rule("ros", "fc", "/**"),
                Rule.of("fc", "fc", TopicPattern.parse("/denied"), Rule.Kind.DENY, "test"));
        Device declining = fc.openDevice("b", 2);
        declining.ignoreOwnOutput();
        Rig.Recorder own = rig.read(device, topic("/t", VOLATILE));
        Rig.Recorder denied = rig.read(device, topic("/denied", VOLATILE));
        Rig.Recorder declined = rig.read(declining, topic("/t", VOLATILE));
        rig.publish(device.openWriter(topic("/t", VOLATILE), ""), 1);
        rig.publish(device.openWriter(topic("/denied", VOLATILE), ""), 2);
        rig.publish(declining.openWriter(topic("/t", VOLATILE), ""), 3);
        assertEquals(List.of(List.of(1), List.of(), List.of()), List.of(own.got, denied.got, declined.got));
    }

    /** The findings about one denial beside a route for everything, once a device reads the name. */
    private List<String> findingsAbout(String denied, String name) {
        rig.apply(rule("ros", "fc", "/**"), Rule.of("ros", "fc", TopicPattern.parse(denied), Rule.Kind.DENY, "test"));
        try (Device board = fc.openDevice("b", 2)) {
            rig.read(board, topic(name, VOLATILE));
            rig.pass(2000 * Rig.MS, board);
            return rig.health.codes();
        }
    }

    @Test
    public void aDenialThatMissesItsTopicNarrowlyIsAFinding() {
        for (String denied : List.of(
                "/fmu/in/actuator_motors_v2",
                "/fmu/in/actuator_motor",
                "/fmu/in/Actuator_*",
                "/fmu/in/actuater_*",
                "/in/**",
                "/fmu/in",
                "/fmu/*",
                "/fmu/ni/**")) {
            assertEquals(denied, List.of("rule_matches_nothing"), findingsAbout(denied, "/fmu/in/actuator_motors_v1"));
        }
        assertEquals(List.of(), findingsAbout("/fmu/in/actuator_*", "/fmu/in/actuator_motors_v1"));
        assertEquals(List.of(), findingsAbout("/fmu/in/actuator_servos", "/fmu/in/actuator_motors_v1"));
        assertEquals(List.of(), findingsAbout("/uav2/**", "/uav1/cmd"));
        assertEquals(List.of(), findingsAbout("/{_vN}", "/uav1/cmd"));
    }

    @Test
    public void aRouteThatMissesItsTopicNarrowlyIsAFindingUntilItIsCorrected() {
        rig.apply(rule("fc", "ros", "/fmu/out/vehicle_status"));
        Inlet unused = device.openWriter(topic("/fmu/out/vehicle_status_v1", VOLATILE), "");
        rig.pass(2000 * Rig.MS, device);
        assertEquals(List.of("no_route", "rule_matches_nothing"), rig.health.codes());
        rig.apply(rule("fc", "ros", "/fmu/out/vehicle_status_v1"));
        rig.pass(2000 * Rig.MS, device);
        assertEquals(List.of(), rig.health.codes());
    }

    @Test
    public void theDomainIsTheLinksElseTheDevicesElseTheDefault() {
        Rig.FakeNetwork fixed = rig.network("fixed", 3);
        rig.router.apply(new Plan(List.of(), List.of(rule("fc", "ros", "/**"), rule("fc", "fixed", "/**")), 9));
        Inlet unused = device.openWriter(new Topic(5, "/asked", Rig.TYPE, VOLATILE), "");
        unused = device.openWriter(topic("/silent", VOLATILE), "");
        assertEquals(5, ros.outlet("/asked").topic.domain());
        assertEquals(9, ros.outlet("/silent").topic.domain());
        assertEquals(3, fixed.outlet("/asked").topic.domain());
    }

    @Test
    public void withRoutesOnlyWhatIsListedCrossesAndTheRestIsCountedAndExplained() {
        rig.apply(
                rule("fc", "ros", "/a/*"),
                Rule.of("fc", "ros", TopicPattern.parse("/a/secret"), Rule.Kind.DENY, "test"));
        for (String name : List.of("/a/open", "/a/secret", "/b")) {
            rig.publish(device.openWriter(topic(name, VOLATILE), ""), 1);
        }
        assertEquals("/a/open", Rig.one(ros.outlets).topic.name());
        assertEquals(Map.of("no_route", 2L), rig.health.dropped());
        assertEquals(
                "no route carries /b from fc/a", Rig.one(rig.health.findings).problem());
        rig.apply(rule("fc", "ros", "/**"));
        assertEquals(List.of(), rig.health.findings);
    }

    @Test
    public void overlappingRulesDeliverOnceAndNothingReturnsToItsNetwork() {
        Rule.Limits reliable = new Rule.Limits(0, 500 * MS, 0, true, null);
        rig.apply(
                rule("fc", "ros", "/t"),
                rule("fc", "ros", "/**", "/**", reliable),
                rule("ros", "fc", "/in"),
                rule("ros", "fc", "/**", "/**", reliable),
                rule("ros", "ros", "/**"));
        Handle unused = ros.exchange.offer(topic("/in", VOLATILE), Mark.NONE);
        rig.publish(device.openWriter(topic("/t", VOLATILE), ""), 1);
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.publish(ros.inlet("/in"), 2);
        assertEquals(List.of(1), Rig.one(ros.outlets).got);
        assertEquals(List.of(2), in.got);
    }

    @Test
    public void namespacesAndRenamesApplyInBothDirections() {
        Device uav = rig.link("sim", null, "/uav{key}").openDevice("x", 7);
        rig.apply(
                rule("sim", "ros", "/*/out/**", "/fleet/*/**", Rule.Limits.DEFAULT),
                rule("ros", "sim", "/cmd/*/**", "/*/in/**", Rule.Limits.DEFAULT));
        rig.publish(uav.openWriter(topic("/out/odom", VOLATILE), ""), 1);
        Rig.Recorder in = rig.read(uav, topic("/in/go", VOLATILE));
        rig.publish(ros.inlet("/cmd/uav7/go"), 2);
        assertEquals(List.of(1), ros.outlet("/fleet/uav7/odom").got);
        assertEquals(List.of(2), in.got);
    }

    @Test
    public void aNamespaceChangesUnderARunningSession() {
        rig.applyDefault("fc", "ros");
        Inlet writer = device.openWriter(topic("/t", VOLATILE), "");
        rig.specs.put("fc", new LinkSpec("fc", "test", List.of(), null, "/new", Map.of()));
        rig.applyDefault("fc", "ros");
        rig.publish(writer, 1);
        assertEquals(List.of(1), ros.outlet("/new/t").got);
        assertEquals(List.of(), ros.outlet("/t").got);
    }

    @Test
    public void oneNetworkIsReadForAnotherOnlyWhileSomeoneThereWantsIt() {
        Rig.FakeNetwork fleet = rig.network("fleet");
        rig.apply(rule("ros", "fleet", "/**"));
        Handle offer = ros.exchange.offer(new Topic(0, "/t", Rig.TYPE, "RIHS01_00", Qos.DEFAULT), Mark.NONE);
        rig.turn();
        Rig.Recorder out = fleet.outlet("/t");
        assertEquals("RIHS01_00", out.topic.hash());
        rig.publish(ros.inlet("/t"), 1);
        out.wanted = false;
        out.onDemand.run();
        rig.turn();
        assertEquals(Map.of(), ros.subscriptions);
        out.wanted = true;
        out.onDemand.run();
        rig.turn();
        rig.publish(ros.inlet("/t"), 2);
        offer.close();
        rig.turn();
        assertEquals(List.of(1, 2), out.got);
        assertEquals(Map.of(), ros.subscriptions);
    }

    @Test
    public void aRuleWithATypeNeedsNoOfferAndAnOfferAddsNoSecondCopy() {
        Rig.FakeNetwork pico = rig.network("pico");
        rig.apply(new Rule(
                "pico",
                "ros",
                TopicPattern.parse("demo/t"),
                TopicPattern.parse("/t"),
                Rig.TYPE,
                Rule.Kind.ALLOW,
                Rule.Limits.DEFAULT,
                "test"));
        rig.publish(pico.inlet("demo/t"), 1);
        Handle unused = pico.exchange.offer(new Topic(0, "demo/t", "", VOLATILE), Mark.NONE);
        rig.turn();
        rig.publish(pico.inlet("demo/t"), 2);
        assertEquals(List.of(1, 2), ros.outlet("/t").got);
        assertEquals(Rig.TYPE, ros.outlet("/t").topic.type());
    }

    @Test
    public void applicationsPublishAndSubscribeThroughLocal() {
        rig.applyDefault("fc", "ros");
        Rig.Recorder in = rig.read(device, topic("/cmd", VOLATILE));
        Publisher publisher = rig.registry.advertise(TopicId.fromLocal("/cmd"), new TopicSpec(Rig.TYPE, 4, VOLATILE));
        assertTrue(publisher.publish(rig.sample(1, 4, 0)));
        Subscription fromDevice = rig.registry.subscribe(TopicId.toLocal("/state"), "app");
        Subscription fromRos = rig.registry.subscribe(TopicId.toLocal("/goal"), "app");
        Handle unused = ros.exchange.offer(topic("/goal", Qos.DEFAULT), Mark.NONE);
        Inlet state = device.openWriter(topic("/state", VOLATILE), "");
        rig.turn();
        rig.publish(state, 2);
        rig.publish(ros.inlet("/goal"), 3);
        Sample sample = new Sample();
        assertEquals(List.of(1), in.got);
        assertEquals(List.of(1), ros.outlet("/cmd").got);
        assertTrue(fromDevice.update(sample));
        assertEquals(2, sample.sequence());
        assertTrue(fromRos.update(sample));
        assertEquals(3, sample.sequence());
        assertEquals(
                List.of(),
                ros.outlets.stream().filter(o -> o.topic.name().equals("/goal")).toList());
    }

    @Test
    public void aWrongSizedSampleNeverReachesADeviceAndPaddingIsCut() {
        rig.define("pkg/msg/T.msg", "uint8[13] data");
        rig.applyDefault("fc", "ros");
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        for (int length = 12; length <= 20; length++) {
            ros.inlet("/in").publish(rig.sample(length, length, rig.loop.nowNs()));
        }
        assertEquals(List.of(13, 16), in.got);
        assertEquals(13, in.length);
        assertEquals(Map.of("wrong_size", 7L), rig.health.dropped());
        String problem = Rig.one(rig.health.findings).problem();
        assertTrue(problem, problem.contains("/in has samples of 12 bytes") && problem.contains("gives 13"));

        Publisher app =
                rig.registry.advertise(TopicId.fromLocal("/in"), new TopicSpec(Rig.TYPE, TopicSpec.VARIABLE, VOLATILE));
        assertTrue(app.publish(rig.sample(99, 8, 0)));
        assertEquals(List.of(13, 16), in.got);
    }

    @Test
    public void forwardingAllocatesNothing() {
        rig.applyDefault("fc", "ros");
        Handle unused = fc.openDevice("b", 2).openReader(topic("/t", VOLATILE), "", (sample, expiresNs) -> true);
        Inlet writer = device.openWriter(topic("/t", VOLATILE), "");
        ros.outlet("/t").room = 0;
        assertEquals(0, Allocation.bytesPerRun(5000, () -> {
            writer.publish(rig.sample(1, 4, rig.loop.nowNs()));
            ros.exchange.resume();
            rig.turn();
        }));
    }

    @Test
    public void allThatADeviceCausedIsGoneOnceItHasLingered() {
        rig.applyDefault("fc", "ros");
        rig.publish(device.openWriter(topic("/out", DURABLE), ""), 1);
        Rig.Recorder unused = rig.read(device, topic("/fmu/in/cmd", VOLATILE));
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);
        device.close();
        rig.pass(15_100 * MS);
        assertEquals(List.of("withhold", "close"), ros.outlet("/out").calls);
        assertEquals(Map.of(), ros.subscriptions);
        assertEquals(List.of(), rig.registry.topics());
        assertEquals(0, rig.loop.info().bufferBytes());
    }

    @Test
    public void aWrongSizedSampleReachesRosWholeWithAFinding() {
        rig.define("pkg/msg/T.msg", "uint8[13] data");
        rig.applyDefault("fc", "ros");
        Inlet writer = device.openWriter(topic("/out", VOLATILE), "");
        for (int length = 12; length <= 20; length++) {
            writer.publish(rig.sample(length, length, rig.loop.nowNs()));
            assertEquals(length, ros.outlet("/out").length);
        }
        assertEquals(Map.of(), rig.health.dropped());
        assertTrue(Rig.one(rig.health.findings).problem().endsWith("gives 13; they pass unchanged to ros"));
    }

    @Test
    public void aDefinitionOfAnotherVersionGivesNoCheckAndNoHash() {
        rig.define("px4_msgs/msg/T.msg", "uint8[13] data");
        rig.applyDefault("fc", "ros");
        Inlet unused = device.openWriter(new Topic(0, "/fmu/out/t", "px4_msgs/msg/T", VOLATILE), "");
        unused = device.openWriter(new Topic(0, "/fmu/out/t_v1", "px4_msgs/msg/T", VOLATILE), "");
        assertTrue(ros.outlet("/fmu/out/t").topic.hash().startsWith("RIHS01_"));
        assertEquals("", ros.outlet("/fmu/out/t_v1").topic.hash());

        Rig.Recorder in = rig.read(device, new Topic(0, "/fmu/in/t_v1", "px4_msgs/msg/T", VOLATILE));
        ros.inlet("/fmu/in/t_v1").publish(rig.sample(1, 20, rig.loop.nowNs()));
        assertEquals(20, in.length);
        assertEquals(List.of(), rig.health.findings);
    }
}
