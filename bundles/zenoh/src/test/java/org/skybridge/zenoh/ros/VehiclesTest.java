package org.skybridge.zenoh.ros;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.MILLISECOND;
import static org.skybridge.zenoh.Rig.rosKey;
import static org.skybridge.zenoh.Rig.rosTopic;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.testkit.FakeHealth;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;

/** Which of several vehicles gets the commands, with the real router as the judge. */
public class VehiclesTest {
    private static final String NAME = "/fmu/in/vehicle_command";
    private static final String COMMAND = rosKey(NAME, HASH);
    private static final String STATUS = rosKey("/fmu/out/vehicle_status", HASH);
    private static final int STEP_MS = 50;
    private static final Plan PLAN = new Plan(
            List.of(),
            Stream.of("test", "other")
                    .map(to -> Rule.of("ros", to, TopicPattern.parse("/**"), Rule.Kind.ALLOW, "test"))
                    .toList(),
            0);

    private final Rig rig = new Rig();
    private final ScriptedPeer node = rig.rust();

    private ScriptedPeer vehicle() {
        return rig.pico().declare(ScriptedPeer.SUBSCRIBER, 1, COMMAND);
    }

    /** These vehicles say nothing but to end the probes. */
    private void pass(int milliseconds, ScriptedPeer... answering) {
        for (int ms = 0; ms < milliseconds; ms += STEP_MS) {
            node.raw("04");
            Arrays.stream(answering).forEach(ScriptedPeer::answerProbes);
            rig.link.advance(STEP_MS * MILLISECOND);
        }
    }

    private int commandsOf(ScriptedPeer vehicle) {
        node.put(COMMAND, "arm");
        return vehicle.takePuts().size();
    }

    private void assertServed(ScriptedPeer served, ScriptedPeer refused) {
        assertEquals(1, commandsOf(served));
        assertEquals(0, refused.takePuts().size());
    }

    private void assertOnlyFinding(String code, String start) {
        assertEquals(List.of(code), rig.link.health.codes());
        String problem = rig.link.health.findings.get(0).problem();
        assertTrue(problem, problem.startsWith(start));
    }

    /** A vehicle on a link that gets its commands from the same ROS link as the Zenoh link does. */
    private Device vehicleOnAnotherLink() {
        LinkSpec other = new LinkSpec("other", "xrce-agent", List.of(), null, "", Map.of());
        Device device = rig.router.attach(other, new FakeHealth()).openDevice("px4", 1);
        rig.router.apply(PLAN);
        device.probeWith(() -> device.heard(rig.link.nowNs()));
        device.claim(rosTopic(NAME, HASH, Qos.DEFAULT));
        return device;
    }

    @Test
    public void onlyTheFirstOfTwoVehiclesIsServedUntilItLeaves() {
        node.subscribe(COMMAND).subscribe(STATUS);
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        ScriptedPeer elsewhere = rig.pico().subscribe(rosKey("/uav2" + NAME, HASH));
        Outlet outlet = rig.outlet(rosTopic(NAME, HASH, Qos.DEFAULT));
        rig.write(outlet);
        node.put(COMMAND, "arm").put("0/**", "all");
        first.put(STATUS, "first");
        second.put(STATUS, "second");
        assertEquals(
                List.of(3, 0, 1, 2),
                Stream.of(first, second, elsewhere, node)
                        .map(each -> each.take().size())
                        .toList());
        rig.link.advance(MILLISECOND);
        pass(150, first);
        assertOnlyFinding(
                "vehicle_refused",
                "test/3 at client3 is refused: it asks for " + NAME + ", which belongs to test/2 at client2");

        Sample forTheFirst = rig.sample();
        rig.link.advance(MILLISECOND);
        rig.engine.onPeerLost(first.peer);
        rig.link.endTurn();
        outlet.offer(forTheFirst, Long.MAX_VALUE);
        node.put(COMMAND, "land");
        second.expect(COMMAND + " land");
        pass(STEP_MS);
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void aRouterHearsOfAVehiclesClaimBeforeItsSubscriber() {
        rig.link.exchange.judge.serve(rig.network());
        ScriptedPeer router = rig.unopened().openAsRouter(9);
        router.take();
        vehicle();
        List<String> declared = router.take().stream()
                .filter(line -> line.startsWith("token @skybridge_vehicle/") || line.startsWith("sub "))
                .map(line -> line.substring(0, line.indexOf(' ')))
                .toList();
        assertEquals(List.of("token", "sub"), declared);
    }

    @Test
    public void aTwinIsRefusedThoughItSubscribesWithAWildcardOrToOtherCommands() {
        ScriptedPeer first = vehicle();
        ScriptedPeer wild = rig.pico().subscribe("0/fmu/in/**");
        String setpoint = rosKey("/fmu/in/trajectory_setpoint", HASH);
        ScriptedPeer other = rig.pico().subscribe(setpoint);
        node.put(setpoint, "up");
        assertServed(first, wild);
        other.expect();
    }

    @Test
    public void aQuietVehicleThatAnswersProbesKeepsItsCommands() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        Device onAnotherLink = vehicleOnAnotherLink();
        pass(30_000, first, second);
        assertServed(first, second);
        assertTrue(onAnotherLink.isRefused());
    }

    @Test
    public void aCommandThatThePlanAddsGoesToOneOfTheVehiclesThatAreConnected() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        String winch = rosKey("/uav2/winch", HASH);
        ScriptedPeer third = rig.pico().subscribe(winch);
        ScriptedPeer fourth = rig.pico().subscribe(winch);
        rig.link.exchange.commands = new Commands(List.of(Commands.parse("/winch")));
        rig.link.exchange.network.onCommandsChanged();
        node.put(winch, "up");
        assertEquals(
                List.of(1, 0),
                List.of(third.takePuts().size(), fourth.takePuts().size()));
        assertServed(first, second);
    }

    @Test
    public void aRefusedVehicleGetsNothingWhileTheRouterJudgesAgain() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        rig.router.apply(PLAN);
        for (int turn = 0; turn < 4; turn++) {
            assertServed(first, second);
            pass(STEP_MS, first, second);
        }
    }

    @Test
    public void aDeadVehiclesCommandsPassOnAfterThreeSecondsAndStayThere() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        pass(500, first, second);
        first.raw("04");
        pass(2950, second);
        assertServed(first, second);
        pass(150, second);
        assertServed(second, first);

        pass(2000, first, second);
        assertServed(second, first);
        assertOnlyFinding(
                "vehicle_refused",
                "test/2 at client2 is refused: it asks for " + NAME + ", which belongs to test/3 at client3");
    }

    @Test
    public void aVehicleThatWasNeverQuietIsFoundDeadThoughItsFirstProbeWasLost() {
        ScriptedPeer first = vehicle();
        first.take();
        first.probes.clear();
        for (int i = 0; i < 10; i++) {
            pass(100, first.raw("04"));
        }
        pass(3100);
        assertOnlyFinding("device_silent", "test/2 at client2 has not answered");
        assertServed(vehicle(), first);
    }

    @Test
    public void aVehicleOnAnotherLinkTakesOverFromADeadOne() {
        ScriptedPeer first = vehicle();
        Device onAnotherLink = vehicleOnAnotherLink();
        pass(500, first);
        assertTrue(onAnotherLink.isRefused());
        pass(3100);
        assertFalse(onAnotherLink.isRefused());
        assertEquals(0, commandsOf(first));
    }

    @Test
    public void aDeadVehicleKeepsItsCommandsWhileNoOtherAsks() {
        ScriptedPeer first = vehicle();
        pass(500, first);
        pass(3500);
        assertEquals(1, commandsOf(first));
    }

    @Test
    public void aVehicleWaitsWhileOneOnAnotherLinkHoldsItsCommands() {
        Device onAnotherLink = vehicleOnAnotherLink();
        ScriptedPeer vehicle = vehicle().subscribe(rosKey("/fmu/in/trajectory_setpoint", HASH));
        assertEquals(0, commandsOf(vehicle));
        onAnotherLink.close();
        rig.link.endTurn();
        assertEquals(1, commandsOf(vehicle));
    }

    @Test
    public void aVehicleThatNeverAnswersProbesIsNotTakenForDeadAndIsSoonLeftAlone() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        for (int i = 0; i < 5; i++) {
            pass(7000, second);
            assertServed(first, second);
            first.raw("04");
        }
        assertEquals(6, first.probes.size());
        assertOnlyFinding("vehicle_refused", "test/3 at client3 is refused");

        pass(10_100, second);
        assertServed(second, first);
    }

    @Test
    public void aVehicleThatUnsubscribesGivesItsCommandsUp() {
        ScriptedPeer first = vehicle();
        ScriptedPeer second = vehicle();
        pass(150, first, second);
        first.undeclare(ScriptedPeer.SUBSCRIBER, 1);
        assertServed(second, first);
        pass(5000, second);
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void aSessionThatTakesTheCommandsOfTwoVehiclesCanGiveUpThoseOfOne() {
        ScriptedPeer first = vehicle().subscribe(rosKey("/uav2" + NAME, HASH));
        ScriptedPeer second = vehicle();
        first.undeclare(ScriptedPeer.SUBSCRIBER, 1);
        assertServed(second, first);
    }

    @Test
    public void aCloneDoesNotTakeOverAVehicleThatIsStillHeard() {
        ScriptedPeer first = rig.unopened().openAsPico(9).subscribe(COMMAND);
        ScriptedPeer clone = rig.unopened().openAsPico(9).subscribe(COMMAND);
        node.put(COMMAND, "arm");
        first.expect(COMMAND + " arm");
        clone.expect();
    }

    @Test
    public void aVehicleThatComesBackWithItsIdentityReplacesItsSilentSession() {
        ScriptedPeer before = rig.unopened().openAsPico(9).subscribe(COMMAND);
        pass(100, before);
        pass(3100);
        ScriptedPeer after = rig.unopened().openAsPico(9).subscribe(COMMAND);
        before.expect("close 0");
        assertEquals(1, commandsOf(after));
    }
}
