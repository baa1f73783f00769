package org.skybridge.zenoh.fleet;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.MILLISECOND;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.FakeReplies;
import org.skybridge.testkit.FakeRequests;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ZenohClientProtocol;

/** A router link and a client link, joined by a wire that the test moves the frames over. */
public class TwoGatewaysTest {
    private static final Topic COMMAND = Rig.rosTopic("/uav1/fmu/in/command", HASH, Qos.DEFAULT);

    private final Rig base = new Rig();
    private final Rig vehicle = new Rig(new ZenohClientProtocol(), Map.of());
    private final FakePeer atBase = base.unopened().peer;
    private final FakePeer atVehicle = vehicle.unopened().peer;

    @Before
    public void connect() {
        vehicle.link.exchange.routedNames = List.of(TopicPattern.parse("/uav1/**"));
        vehicle.network().onRulesChanged();
        vehicle.engine.onPeerUp(atVehicle);
        carry();
    }

    private void carry() {
        base.link.endTurn();
        vehicle.link.endTurn();
        for (int round = 0; round < 10_000 && atBase.sent.size() + atVehicle.sent.size() > 0; round++) {
            if (!atVehicle.sent.isEmpty()) {
                base.link.deliver(base.engine, atBase, atVehicle.sent.remove());
            }
            if (!atBase.sent.isEmpty()) {
                vehicle.link.deliver(vehicle.engine, atVehicle, atBase.sent.remove());
            }
        }
    }

    private void stall(long nanos) {
        base.link.advance(nanos);
        vehicle.link.advance(nanos);
    }

    @Test
    public void theFirstCommandAndACallShowTheirAge() {
        Service arm = new Service(0, "/uav1/fmu/vehicle_command", "a/srv/B");
        FakeRequests requests = new FakeRequests(arm);
        vehicle.network().calls().openServer(arm, Mark.NONE, requests);
        FakeExchange.FakeInlet inlet = vehicle.tap(COMMAND);
        Outlet outlet = base.outlet(COMMAND);
        carry();
        stall(MILLISECOND);
        base.write(outlet);
        assertTrue(base.network()
                .calls()
                .openClient(arm, new FakeReplies(arm, 1, null))
                .offer(1, base.sample(), Long.MAX_VALUE));
        stall(2000 * MILLISECOND);
        carry();
        for (Sample sample : List.of(inlet.samples.get(0), requests.calls.get(0).request())) {
            assertEquals(2000, (vehicle.link.nowNs() - sample.receivedNs()) / MILLISECOND);
        }
    }

    @Test
    public void onlyAnAutopilotsOwnReportsAreSparedTheirAge() {
        List<String> names = List.of(
                "/uav1/fmu/out/status", "/uav1/ap/pose", "/uav1/fmu/setpoint", "/uav1/ap/renamed", "/uav1/ap/added");
        List<Topic> topics = names.stream()
                .map(name -> Rig.rosTopic(name, HASH, Qos.DEFAULT))
                .toList();
        List<FakeExchange.FakeInlet> inlets = topics.stream().map(vehicle::tap).toList();
        List<Outlet> outlets = topics.stream().map(base::outlet).toList();
        carry();
        stall(MILLISECOND);
        outlets.forEach(base::write);
        carry();
        vehicle.link.exchange.commands = new Commands(List.of(Commands.parse("/ap/added")));
        vehicle.network().onCommandsChanged();
        vehicle.network().claim(0, "/uav1/ap/renamed");
        carry();

        outlets.forEach(base::write);
        stall(2000 * MILLISECOND);
        carry();

        assertEquals(
                List.of(0L, 0L, 2000L, 2000L, 2000L),
                inlets.stream()
                        .map(inlet ->
                                (vehicle.link.nowNs() - inlet.samples.get(1).receivedNs()) / MILLISECOND)
                        .toList());
    }

    @Test
    public void aCommandPassesBetweenTheFragmentsOfALargeSample() {
        Topic map = Rig.rosTopic("/uav1/map", HASH, Qos.DEFAULT);
        FakeExchange.FakeInlet maps = vehicle.tap(map);
        FakeExchange.FakeInlet commands = vehicle.tap(COMMAND);
        Outlet large = base.outlet(map);
        Outlet small = base.outlet(COMMAND);
        carry();
        base.write(large, new byte[200_000]);
        base.link.endTurn();
        base.write(small);
        base.link.endTurn();
        List.copyOf(atBase.sent)
                .forEach(unused -> vehicle.link.deliver(vehicle.engine, atVehicle, atBase.sent.remove()));
        assertEquals(List.of(1L, 0L), List.of(commands.count, maps.count));
        carry();
        assertEquals(200_000, maps.samples.get(0).length());
    }

    @Test
    public void nothingIsAllocatedToDateASampleOrToKeepTheNewest() {
        Topic scan = Rig.rosTopic("/uav1/scan", HASH, new Qos(false, false, 1));
        FakeExchange.FakeInlet inlet = vehicle.tap(scan);
        Outlet outlet = base.outlet(scan);
        carry();
        base.write(outlet, new byte[100]);
        base.link.endTurn();
        ByteBuffer frame = ByteBuffer.wrap(atBase.sent.element());
        Sample sample = base.sample(new byte[100]);
        inlet.keeps = atBase.keeps = false;
        for (int i = 0; i < 100; i++) {
            outlet.offer(sample, Long.MAX_VALUE);
            stall(2 * MILLISECOND);
        }
        long bytes = Allocation.bytesPerRun(5000, () -> {
            vehicle.engine.onFrame(atVehicle, frame, vehicle.link.nowNs());
            outlet.offer(sample, Long.MAX_VALUE);
            base.link.endTurn();
        });
        assertEquals(0, bytes);
        assertTrue(inlet.count >= 5000 && base.dropped("superseded") >= 5000);
    }

    @Test
    public void aVehicleHearsOnlyOfTheNamesThatItRoutes() {
        base.outlet(COMMAND);
        base.outlet(Rig.rosTopic("/uav2/fmu/in/command", HASH, Qos.DEFAULT));
        carry();
        assertEquals(List.of(COMMAND), vehicle.link.exchange.offers);
    }

    @Test
    public void theSecondVehicleOfANameIsRefusedUntilTheFirstHasBeenGoneAWhile() {
        Handle first = base.network().claim(0, COMMAND.name());
        Outlet outlet = base.outlet(COMMAND);
        vehicle.network().claim(0, COMMAND.name());
        FakeExchange.FakeInlet inlet = vehicle.tap(COMMAND);
        Topic status = Rig.rosTopic("/uav1/fmu/out/status", HASH, Qos.DEFAULT);
        base.tap(status);
        Outlet telemetry = vehicle.outlet(status);
        carry();
        base.write(outlet);
        carry();
        assertEquals(0, inlet.count);
        assertFalse(telemetry.wanted());
        assertEquals(List.of("vehicle_refused"), base.link.health.codes());
        assertTrue(vehicle.link.health.findings.get(0).problem().contains("the name /uav1/fmu belongs to"));

        first.close();
        for (int second = 1; second <= 4; second++) {
            carry();
            stall(900 * MILLISECOND);
            base.write(outlet);
        }
        carry();
        assertEquals(1, inlet.count);
        assertTrue(telemetry.wanted());
        assertEquals(List.of(), vehicle.link.health.codes());
    }
}
