package org.skybridge.zenoh;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;

import java.util.List;
import org.junit.Test;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.route.Device;
import org.skybridge.testkit.FakeExchange;

/** When a vehicle's claim on its commands ends before its session does. */
public class VehiclesTest {
    private static final String COMMAND = Rig.rosKey("/fmu/in/vehicle_command", HASH);

    private final Rig rig = new Rig();
    private final Client node = rig.rust();
    private final Client first = rig.pico().declare(Client.SUBSCRIBER, 1, COMMAND);
    private final Client second = rig.pico().subscribe(COMMAND);
    private final FakeExchange.FakeDevice atRouter = rig.link.exchange.devices.get(0);

    /** These vehicles say nothing but to end the probes. */
    private void pass(int periods, Client... answering) {
        for (int i = 0; i < periods; i++) {
            node.raw("04");
            rig.link.advance(Pulse.PERIOD_NS);
            for (Client vehicle : answering) {
                if (vehicle.take().contains("query @probe?")) {
                    vehicle.finish(vehicle.lastRequestId);
                }
            }
        }
    }

    private void assertServed(Client served, Client refused) {
        node.put(COMMAND, "arm");
        assertEquals(1, served.takePuts().size());
        assertEquals(0, refused.takePuts().size());
    }

    @Test
    public void aQuietVehicleThatAnswersProbesKeepsItsCommands() {
        pass(60, first, second);
        assertServed(first, second);
        assertEquals(Device.ALIVE, atRouter.heardNs);
    }

    @Test
    public void aCommandThatThePlanAddsGoesToOneOfTheVehiclesThatAreConnected() {
        String winch = Rig.rosKey("/uav2/winch", HASH);
        Client third = rig.pico().subscribe(winch);
        Client fourth = rig.pico().subscribe(winch);
        rig.link.exchange.commands = new Commands(List.of(Commands.parse("/winch")));
        rig.link.exchange.network.onCommandsChanged();
        node.put(winch, "up");

        assertEquals(
                List.of(1, 0),
                List.of(third.takePuts().size(), fourth.takePuts().size()));
        assertServed(first, second);
    }

    @Test
    public void aDeadVehiclesCommandsPassOnAfterThreeSecondsAndStayThere() {
        pass(1, first, second);
        pass(6, second);
        assertServed(first, second);
        pass(1, second);
        assertServed(second, first);
        assertTrue(atRouter.closed);

        pass(4, first, second);
        assertServed(second, first);
        assertEquals(1, rig.link.health.findings.size());
        assertTrue(rig.link.health.findings.get(0).problem().startsWith("2 at client2 is refused: 3 at client3"));
    }

    @Test
    public void theRouterLearnsOfTheSilenceSoThatAVehicleOnAnotherLinkCanTakeOver() {
        rig.engine.onPeerLost(second.peer);
        pass(1, first);
        long lastHeardNs = rig.link.nowNs();
        pass(7);
        assertEquals(lastHeardNs, atRouter.heardNs);
        assertServed(first, second);
    }

    @Test
    public void aVehicleThatNeverAnswersProbesIsNotTakenForDead() {
        pass(18, second);
        assertServed(first, second);
    }

    @Test
    public void aVehicleThatUnsubscribesGivesItsCommandsUp() {
        first.undeclare(Client.SUBSCRIBER, 1);
        assertServed(second, first);
        assertTrue(atRouter.closed);
        assertEquals(List.of(), rig.link.health.codes());
    }
}
