package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.DURABLE;
import static org.skybridge.router.Rig.MS;
import static org.skybridge.router.Rig.VOLATILE;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;

/** Vehicles that come, go and collide. */
public class VehicleTest extends OnRig {
    private final Rig.FakeNetwork ros = rig.network("ros");

    private record Vehicle(Device device, Rig.Recorder commands, Inlet status) {}

    @Before
    public void start() {
        rig.applyDefault("fc", "ros");
    }

    private Vehicle connect(Device device, int domain) {
        Rig.Recorder commands = rig.read(device, new Topic(domain, "/fmu/in/cmd", Rig.TYPE, VOLATILE));
        return new Vehicle(
                device, commands, device.openWriter(new Topic(domain, "/fmu/out/status", Rig.TYPE, DURABLE), ""));
    }

    private Vehicle connect(String name) {
        return connect(fc.openDevice(name, 1), 0);
    }

    @Test
    public void aSecondVehicleIsRefusedByNameInBothDirectionsWhileTheFirstSpeaks() {
        Vehicle first = connect("a");
        Vehicle second = connect("b");
        rig.pass(10_000 * MS, first.device, second.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);
        rig.publish(first.status, 2);
        rig.publish(second.status, 3);
        assertEquals(List.of(1), first.commands.got);
        assertEquals(List.of(), second.commands.got);
        assertEquals(List.of(2), ros.outlet("/fmu/out/status").got);
        assertEquals(Map.of("vehicle_refused", 1L), rig.health.dropped());
        assertTrue(Rig.one(rig.health.findings)
                .problem()
                .startsWith("fc/b is refused: it asks for /fmu/in/cmd, which belongs to fc/a"));

        first.device.close();
        rig.pass(100 * MS, second.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 4);
        assertEquals(List.of(4), second.commands.got);
        assertEquals(List.of(), rig.health.findings);
    }

    @Test
    public void aRebootedVehicleTakesOverAfterThreeSilentSecondsWithNoRediscovery() {
        Vehicle before = connect("a");
        rig.pass(1000 * MS);
        Vehicle after = connect("b");
        rig.pass(1900 * MS, after.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);
        rig.pass(200 * MS, after.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 2);
        rig.publish(after.status, 3);
        assertEquals(List.of(2), after.commands.got);
        assertEquals(List.of(1), before.commands.got);
        assertEquals(List.of(3), ros.outlet("/fmu/out/status").got);
        assertEquals(List.of("withhold"), ros.outlet("/fmu/out/status").calls);
        assertEquals(1, ros.subscribed);
        assertEquals(List.of(), rig.health.findings);

        rig.pass(10_000 * MS);
        rig.publish(ros.inlet("/fmu/in/cmd"), 4);
        assertEquals(List.of(2, 4), after.commands.got);
    }

    /** A device that speaks only when it is probed, and only while it is on. */
    private Device quiet(String name, AtomicBoolean on) {
        Device device = fc.openDevice(name, 1, "10.0.0.2");
        device.probeWith(() -> rig.loop.post("answer", () -> {
            if (on.get()) {
                device.heard(rig.loop.nowNs());
            }
        }));
        return device;
    }

    @Test
    public void aVehicleThatOnlyAnswersProbesKeepsItsCommandsHoweverLongItIsQuiet() {
        Vehicle first = connect(quiet("a", new AtomicBoolean(true)), 0);
        rig.pass(10_000 * MS);
        Vehicle second = connect(quiet("b", new AtomicBoolean(true)), 0);
        rig.pass(10_000 * MS, second.device);
        rig.clockNs.addAndGet(5000 * MS);
        rig.pass(1000 * MS, second.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);

        assertEquals(List.of(List.of(1), List.of()), List.of(first.commands.got, second.commands.got));
        assertEquals(List.of("vehicle_refused"), rig.health.codes());
    }

    @Test
    public void aRebootedVehiclesSamplesFlowAtOnceAndItsCommandsAfterThreeSeconds() {
        Vehicle before = connect(quiet("a", new AtomicBoolean(false)), 0);
        Vehicle after = connect(quiet("b", new AtomicBoolean(true)), 0);
        rig.publish(after.status, 1);
        rig.pass(2900 * MS);
        rig.publish(ros.inlet("/fmu/in/cmd"), 2);
        assertEquals(List.of("vehicle_waiting"), rig.health.codes());
        rig.pass(200 * MS);
        rig.publish(ros.inlet("/fmu/in/cmd"), 3);
        rig.publish(after.status, 4);
        rig.pass(2000 * MS);

        assertEquals(List.of(List.of(2), List.of(3)), List.of(before.commands.got, after.commands.got));
        assertEquals(List.of(1, 4), ros.outlet("/fmu/out/status").got);
        assertEquals(List.of(), rig.health.findings);
    }

    @Test
    public void aRebootedVehicleGoesBeforeASecondOneThatHasWaited() {
        AtomicBoolean on = new AtomicBoolean(true);
        Vehicle unused = connect(quiet("a", on), 0);
        Vehicle twin = connect("twin");
        rig.pass(2100 * MS, twin.device);
        on.set(false);
        rig.pass(100 * MS, twin.device);
        Vehicle rebooted = connect(quiet("b", new AtomicBoolean(true)), 0);
        rig.pass(4000 * MS, twin.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);

        assertEquals(List.of(List.of(1), List.of()), List.of(rebooted.commands.got, twin.commands.got));
    }

    @Test
    public void aRestartOfTheHoldersLinkGivesItsCommandsToNoOtherVehicle() {
        Device twinDevice = rig.link("radio").openDevice("b", 1);
        Rule[] rules = {Rig.rule("ros", "fc", "/**"), Rig.rule("ros", "radio", "/**")};
        rig.apply(rules);
        Vehicle unused = connect("a");
        Vehicle twin = connect(twinDevice, 0);
        fc.close();
        Exchange restarted = rig.link("fc", null, "");
        rig.apply(rules[1], rules[0]);
        rig.pass(100 * MS, twinDevice);
        Vehicle resumed = connect(restarted.openDevice("a", 1), 0);
        rig.pass(5000 * MS, twinDevice, resumed.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);

        assertEquals(List.of(List.of(1), List.of()), List.of(resumed.commands.got, twin.commands.got));
    }

    @Test
    public void aVehicleThatWasAwayForAWhileGetsItsCommandsAtOnce() {
        Vehicle unused = connect(quiet("a", new AtomicBoolean(false)), 0);
        rig.pass(3500 * MS);
        assertEquals(List.of("device_silent"), rig.health.codes());
        Vehicle after = connect(quiet("b", new AtomicBoolean(true)), 0);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);
        rig.pass(1100 * MS);

        assertEquals(List.of(1), after.commands.got);
        assertEquals(List.of(), rig.health.findings);
    }

    @Test
    public void aFirstVehicleThatSpeaksAgainTakesItsTopicsBackWithThatVeryFrame() {
        Vehicle first = connect(quiet("a", new AtomicBoolean(false)), 0);
        Vehicle second = connect(quiet("b", new AtomicBoolean(true)), 0);
        rig.pass(1000 * MS);
        first.device.heard(rig.loop.nowNs());
        rig.publish(first.status, 1);
        rig.publish(second.status, 2);

        assertEquals(List.of(1), ros.outlet("/fmu/out/status").got);
    }

    @Test
    public void aBoardIsNamedWhenItStopsAnsweringAndLeftAloneWhileNothingIsSentToIt() {
        AtomicBoolean on = new AtomicBoolean(true);
        Rig.Recorder unused = rig.read(quiet("a", on), Rig.topic("/led", VOLATILE));
        rig.pass(5000 * MS);
        on.set(false);
        rig.pass(10_000 * MS);
        assertEquals(List.of(), rig.health.findings);
        rig.publish(ros.inlet("/led"), 1);
        rig.pass(1500 * MS);
        assertEquals(List.of("device_silent"), rig.health.codes());
        on.set(true);
        rig.pass(1100 * MS);
        assertEquals(List.of(), rig.health.findings);
    }

    private boolean secondReaderIsRefused(String name) {
        try (Device first = fc.openDevice("a", 1);
                Device second = fc.openDevice("b", 2)) {
            rig.read(first, Rig.topic(name, VOLATILE));
            rig.read(second, Rig.topic(name, VOLATILE));
            return second.isRefused();
        }
    }

    @Test
    public void px4sAndArduPilotsCommandsAreKnownInAnyNamespaceAndUnderAnotherName() {
        fc.renames("/ap/cmd_vel", "/drive");
        for (String name :
                List.of("/fmu/in/x", "/uav1/fmu/in/x_v1", "/ap/cmd_vel", "/r/ap/v2/joy", "/ap/tf", "/r/drive")) {
            assertTrue(name, secondReaderIsRefused(name));
        }
        for (String name : List.of("/cmd_vel", "/fmu/out/x", "/ap/tf_static", "/map/tf", "/myfmu/in/x", "/overdrive")) {
            assertFalse(name, secondReaderIsRefused(name));
        }
    }

    @Test
    public void aCommandThatThePlanAddsTakesEffectForVehiclesThatAreConnected() {
        Device second = fc.openDevice("b", 2);
        Rig.Recorder first = rig.read(fc.openDevice("a", 1), Rig.topic("/r1/cmd_vel", VOLATILE));
        Rig.Recorder other = rig.read(second, Rig.topic("/r1/cmd_vel", VOLATILE));
        rig.router.apply(new Plan(
                List.copyOf(rig.specs.values()),
                List.of(Rig.rule("ros", "fc", "/**")),
                0,
                new Commands(List.of(Commands.parse("cmd_vel")))));
        rig.pass(100 * MS);
        rig.publish(ros.inlet("/r1/cmd_vel"), 1);

        assertEquals(List.of(List.of(1), List.of()), List.of(first.got, other.got));
    }

    @Test
    public void aCommandServiceIsOneVehiclesToo() {
        Service arm = new Service(0, "/ap/arm_motors", "pkg/srv/S");
        Device second = fc.openDevice("b", 2);
        Device first = fc.openDevice("a", 1);
        var unused = first.openServer(arm, "", 1, (call, request, expiresNs) -> true);
        unused = second.openServer(arm, "", 1, (call, request, expiresNs) -> true);
        assertTrue(second.isRefused());
        first.close();
        rig.pass(100 * MS, second);
        assertFalse(second.isRefused());
    }

    @Test
    public void aStallOfTheGatewayIsNotTheHoldersSilence() {
        Vehicle first = connect("a");
        Vehicle second = connect("b");
        rig.pass(500 * MS, first.device, second.device);
        rig.clockNs.addAndGet(5000 * MS);
        second.device.heard(rig.loop.clockNs());
        rig.turn();
        first.device.heard(rig.loop.nowNs());
        rig.pass(100 * MS, first.device, second.device);
        rig.publish(ros.inlet("/fmu/in/cmd"), 1);
        assertEquals(List.of(1), first.commands.got);
    }

    @Test
    public void vehiclesInDifferentDomainsOrNamespacesFlySideBySide() {
        Vehicle first = connect("a");
        Vehicle second = connect(fc.openDevice("b", 1), 5);
        rig.pass(200 * MS, first.device, second.device);
        assertEquals(List.of(), rig.health.findings);
        assertEquals(2, ros.subscriptions.size());

        Vehicle third = connect(fc.openDevice("c", 3), 0);
        rig.specs.put("fc", new LinkSpec("fc", "test", List.of(), null, "/uav{key}", Map.of()));
        rig.applyDefault("fc", "ros");
        rig.pass(200 * MS, first.device, second.device, third.device);
        rig.publish(ros.inlet("/uav3/fmu/in/cmd"), 1);
        assertEquals(List.of(1), third.commands.got);
        assertEquals(List.of(), first.commands.got);
    }

    @Test
    public void withSeveralDomainsTheDefaultRoutingKeepsAVehicleInItsOwn() {
        Rig.FakeNetwork one = rig.network("one", 1);
        Rig.FakeNetwork two = rig.network("two", 2);
        rig.apply(Stream.of("one", "two")
                .flatMap(ros -> Stream.of(List.of("fc", ros), List.of(ros, "fc")))
                .map(ends -> Rule.of(ends.get(0), ends.get(1), TopicPattern.ALL, Rule.Kind.DEFAULT, "default"))
                .toArray(Rule[]::new));
        Vehicle first = connect(fc.openDevice("a", 1), 1);
        Vehicle second = connect(fc.openDevice("b", 1), 2);
        rig.publish(one.inlet("/fmu/in/cmd"), 1);
        rig.publish(two.inlet("/fmu/in/cmd"), 2);
        rig.publish(first.status, 3);
        rig.publish(second.status, 4);
        assertEquals(List.of(List.of(1), List.of(2)), List.of(first.commands.got, second.commands.got));
        assertEquals(List.of(3), Rig.one(one.outlets).got);
        assertEquals(List.of(4), Rig.one(two.outlets).got);
    }

    @Test
    public void retainedSamplesAreOfferedAgainOnlyToAVehicleThatDidNotReboot() {
        Vehicle first = connect("a");
        first.device.close();
        rig.pass(8000 * MS);
        Device back = fc.openDevice("a", 1);
        back.continues(first.device);
        connect(back, 0).device.close();
        Vehicle unused = connect("a");
        assertEquals(List.of("withhold", "restore", "withhold"), ros.outlet("/fmu/out/status").calls);
        assertEquals(1, ros.subscribed);
    }

    @Test
    public void replacingTheNetworksEngineLeavesTheVehicleConnected() {
        Vehicle vehicle = connect("a");
        rig.publish(vehicle.status, 1);
        ros.exchange.close();
        Rig.FakeNetwork next = rig.network("ros");
        rig.turn();
        rig.publish(next.inlet("/fmu/in/cmd"), 2);
        assertEquals(List.of(1), next.outlet("/fmu/out/status").got);
        assertEquals(List.of(2), vehicle.commands.got);
        assertEquals(Map.of(), ros.subscriptions);
    }
}
