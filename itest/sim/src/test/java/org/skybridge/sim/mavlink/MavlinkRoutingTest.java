package org.skybridge.sim.mavlink;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.mavlink.MavlinkRig.link;
import static org.skybridge.sim.mavlink.Station.ATTITUDE;
import static org.skybridge.sim.mavlink.Station.BATTERY_STATUS;
import static org.skybridge.sim.mavlink.Station.COMMAND_ACK;
import static org.skybridge.sim.mavlink.Station.COMMAND_LONG;
import static org.skybridge.sim.mavlink.Station.PARAM_VALUE;
import static org.skybridge.sim.mavlink.Station.POSITION;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;

/** MAVLink's rules and the gateway's own, on the real links and router with a virtual clock. */
public class MavlinkRoutingTest {
    private static final String FC = "serial:/dev/fc";
    private static final String GCS = "udp-listen://127.0.0.1:14550";
    private static final String SDK = "udp://127.0.0.1:14540";
    private static final String RADIO = "serial:/dev/radio?pace=57600";

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final MavlinkRig rig = new MavlinkRig(1);
    private final Station vehicle = rig.station(FC, 1, 1, true);
    private final Station ground = rig.station(GCS, 255, 190, false);
    private final Station sdk = rig.station(SDK, 245, 190, false);

    private void start(String... more) {
        startWith("", "", more);
    }

    private void startWith(String vehicleKeys, String groundKeys, String... more) {
        rig.apply(
                link("fc", FC, vehicleKeys), link("gcs", GCS, groundKeys), link("sdk", SDK, ""), String.join("", more));
        vehicle.beating();
        ground.beating();
        rig.run(50);
    }

    private static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    @After
    public void nothingWasLoggedAsAnErrorOrLeaked() {
        assertEquals(List.of(), rig.gateway.errors());
        assertEquals(0, rig.gateway.close());
    }

    @Test
    public void broadcastsReachEveryClientAndAddressedFramesOnlyTheirTarget() {
        start();
        Station second = rig.station(GCS, 254, 190, false).beating();
        rig.run(50);
        vehicle.send(ATTITUDE, 1);
        vehicle.send(vehicle.frame(COMMAND_ACK, 2, second.address));
        vehicle.send(vehicle.frame(COMMAND_ACK, 3, 255 << 8));
        ground.command(vehicle, 4);
        rig.run(50);
        for (Station station : List.of(ground, second, sdk)) {
            assertEquals(List.of(1), station.got(ATTITUDE));
        }
        assertEquals(
                List.of(List.of(3), List.of(2), List.of()),
                Stream.of(ground, second, sdk)
                        .map(station -> station.got(COMMAND_ACK))
                        .toList());
        assertEquals(
                List.of(List.of(4), List.of(), List.of()),
                Stream.of(vehicle, second, sdk)
                        .map(station -> station.got(COMMAND_LONG))
                        .toList());
        assertEquals(List.of(), vehicle.got(ATTITUDE));
        assertEquals(
                List.of("1:1 PX4", "255:190 ground station", "254:190 ground station"),
                rig.gateway.links.sessions().stream()
                        .map(session -> session.id() + " " + session.name())
                        .toList());
        assertEquals(
                1,
                rig.gateway
                        .registry()
                        .topic(new TopicId("fc", "1:1", 0, "mavlink/ATTITUDE", 0))
                        .generation());
    }

    @Test
    public void signedOldAndUnknownFramesPassUnalteredAndUnknownOnesTeachNothing() {
        start();
        byte[] unknown =
                rig.station("serial:/dev/unused", 77, 1, true).frame(54_321, 99, payload -> payload.putLong(-1));
        List<byte[]> frames = List.of(
                HexFormat.of().parseHex("fd09010000010100000000000000020c00030354c9010100000000000f08a6b01a23"),
                HexFormat.of().parseHex("fe094e0101000000000002035104031c7f"),
                unknown);
        ground.arrivals.clear();
        frames.forEach(vehicle::send);
        rig.run(100);
        assertEquals(
                frames.stream().map(ByteBuffer::wrap).toList(),
                ground.arrivals.stream().map(Station.Arrival::frame).toList());
        assertEquals(2, rig.gateway.links.sessions().size());
    }

    @Test
    public void aKnownMessageWithAnotherSeedIsDamage() {
        start();
        vehicle.send(vehicle.frame(ATTITUDE, 1, payload -> payload.putInt(5)));
        rig.run(100);
        assertEquals(List.of(), ground.got(ATTITUDE));
        assertEquals(1, rig.drops("fc", "bad_crc"));
    }

    @Test
    public void aFalseStartOnAQuietLineDelaysACommandByAPauseOnlyAndFramesMayCrossDatagrams() {
        start();
        vehicle.send(new byte[] {Frames.START_1});
        vehicle.send(vehicle.frame(COMMAND_ACK, 1, ground.address));
        byte[] command = ground.frame(COMMAND_LONG, 2, vehicle.address);
        ground.send(Arrays.copyOf(command, 20));
        ground.send(Arrays.copyOfRange(command, 20, command.length));
        rig.run(30);
        assertEquals(List.of(1), ground.got(COMMAND_ACK));
        assertEquals(List.of(2), vehicle.got(COMMAND_LONG));
    }

    @Test
    public void theDoctorNamesAnUnknownTargetAndLoss() {
        start();
        ground.send(ground.frame(COMMAND_LONG, 1, 0x0201));
        for (int i = 0; i < 100; i++) {
            byte[] frame = vehicle.frame(ATTITUDE, i, 0);
            if (i % 10 != 5) {
                vehicle.send(frame);
            }
        }
        rig.run(1100);
        assertTrue(
                rig.findings("unknown_target").get(0).problem().matches("255:190 at .* sent COMMAND_LONG to 2:1, .*"));
        assertTrue(rig.findings("frames_lost").get(0).problem().contains("10 of the last 10"));
        rig.run(61_000);
        assertEquals(List.of(), rig.gateway.links.findings());
    }

    @Test
    public void routesFilterAndLimitTelemetryButNeverCommandsOrTransfers() {
        start(
                "routes:\n",
                "- { from: fc, to: gcs, messages: [attitude, 147], rate_limit: 2 }\n",
                "- { from: fc, to: sdk, messages: '*', deny: 'GLOBAL_*', rate_limit: 10 }\n",
                "- { from: gcs, to: fc }\n");
        for (int i = 0; i < 500; i++) {
            for (int id : List.of(ATTITUDE, POSITION, PARAM_VALUE, COMMAND_ACK)) {
                vehicle.send(id, i);
            }
            int battery = i % 2;
            vehicle.send(vehicle.frame(
                    BATTERY_STATUS,
                    payload -> payload.putInt(battery)
                            .put(new byte[28])
                            .put((byte) battery)
                            .put((byte) 1)));
            rig.run(20);
        }
        assertEquals(21, ground.got(ATTITUDE).size());
        assertEquals(101, sdk.got(ATTITUDE).size());
        assertEquals(21, Collections.frequency(ground.got(BATTERY_STATUS), 1));
        for (Station station : List.of(ground, sdk)) {
            assertEquals(List.of(), station.got(POSITION));
            assertEquals(upTo(500), station.got(PARAM_VALUE));
            assertEquals(upTo(500), station.got(COMMAND_ACK));
        }
    }

    @Test
    public void aMistypedRouteIsRefused() {
        Map.of(
                        "messages: ATTITUED",
                        "did you mean 'ATTITUDE'",
                        "deny: COMAND_LONG",
                        "did you mean 'COMMAND_LONG'",
                        "deny: 'GSP_*'",
                        "matches no message",
                        "messages: 76, rate_limit: 1",
                        "never thins",
                        "topic: /a",
                        "unknown key 'topic'",
                        "deny: commands, rate_limit: 1",
                        "no effect")
                .forEach((keys, problem) -> {
                    String refusal = assertThrows(
                                    RefusedException.class,
                                    () -> start("routes: [{ from: fc, to: gcs, " + keys + " }]"))
                            .getMessage();
                    assertTrue(refusal, refusal.contains(problem));
                });
        assertTrue(assertThrows(RefusedException.class, () -> start("routes: [{ from: fc, to: local }]"))
                .getMessage()
                .contains("carries topics"));
    }

    @Test
    public void aMisspeltProtocolIsTheOnlyError() {
        String refusal = assertThrows(
                        RefusedException.class,
                        () -> rig.apply(
                                link("fc", FC, "").replace("mavlink", "mavlnk"),
                                link("gcs", GCS, ""),
                                "routes: [{ from: fc, to: gcs, messages: ATTITUDE }]"))
                .getMessage();
        assertEquals(refusal, 1, refusal.lines().count());
        assertTrue(refusal, refusal.contains("did you mean 'mavlink'"));
    }

    @Test
    public void aDenialBlocksCommandsAndUnknownMessages() {
        start("routes: [{ from: [fc, gcs], to: [fc, gcs] }, { from: gcs, to: fc, deny: commands }]");
        vehicle.arrivals.clear();
        ground.command(vehicle, 1);
        ground.send(ground.frame(54_321, 99, payload -> payload.putInt(1)));
        ground.send(POSITION, 2);
        rig.run(50);
        assertEquals(
                List.of(POSITION),
                vehicle.arrivals.stream().map(Station.Arrival::id).toList());
    }

    @Test
    public void aLinksListsAndItsSnifferWork() {
        startWith(", block_messages_in: [GLOBAL_POSITION_INT], allow_systems_out: 245", ", sniffer: 255");
        rig.run(1000);
        sdk.beating();
        vehicle.send(POSITION, 1);
        ground.command(vehicle, 2);
        sdk.command(vehicle, 3);
        rig.run(50);
        assertEquals(List.of(), ground.got(POSITION));
        assertEquals(List.of(3), vehicle.got(COMMAND_LONG));
        assertEquals(List.of(3), ground.got(COMMAND_LONG));
    }

    @Test
    public void onASlowLinkAnswersGoFirstTransfersArriveWholeAndTelemetryIsFresh() {
        Station pilot = rig.station(RADIO, 250, 190, false);
        start(link("radio", RADIO, ""));
        pilot.beating();
        long startNs = rig.world.nowNs();
        for (int tick = 0; tick < 4000; tick++) {
            // Ten times what the radio carries.
            vehicle.send(tick % 2 == 0 ? ATTITUDE : POSITION, tick);
            if (tick % 100 == 99) {
                vehicle.send(vehicle.frame(COMMAND_ACK, tick, pilot.address));
            }
            if (tick == 1000) {
                upTo(300).forEach(number -> vehicle.send(PARAM_VALUE, number));
            }
            rig.gateway.run(startNs + (tick + 1) * MS - rig.world.nowNs());
        }
        rig.run(500);
        assertEquals(upTo(300), pilot.got(PARAM_VALUE));
        assertEquals(40, pilot.got(COMMAND_ACK).size());
        for (Station.Arrival arrival : pilot.arrivals) {
            long ageMs = (arrival.atNs() - startNs) / MS - arrival.number();
            if (arrival.id() == COMMAND_ACK || arrival.id() == ATTITUDE || arrival.id() == POSITION) {
                assertTrue(arrival.id() + " was " + ageMs + " ms old", ageMs < (arrival.id() == COMMAND_ACK ? 15 : 65));
            }
        }
        assertTrue(pilot.got(ATTITUDE).contains(3998) && pilot.got(POSITION).contains(3999));
        assertEquals(2000, ground.got(ATTITUDE).size());
        assertEquals(
                4000,
                pilot.got(ATTITUDE).size()
                        + pilot.got(POSITION).size()
                        + rig.drops("radio", "superseded")
                        + rig.drops("radio", "too_old"));
    }

    @Test
    public void aShortBurstCrossesASlowLinkWholeAndSignedFramesKeepTheirOrder() {
        Station pilot = rig.station(RADIO, 250, 190, false);
        start(link("radio", RADIO, ""));
        upTo(5).forEach(number -> vehicle.send(ATTITUDE, number));
        rig.run(200);
        assertEquals(upTo(5), pilot.got(ATTITUDE));

        pilot.arrivals.clear();
        for (int i = 0; i < 12; i++) {
            sendSigned(List.of(ATTITUDE, PARAM_VALUE, COMMAND_ACK).get(i % 3), i);
        }
        rig.run(300);
        assertEquals(
                upTo(12), pilot.arrivals.stream().map(Station.Arrival::number).toList());
    }

    private void sendSigned(int id, int number) {
        byte[] plain = vehicle.frame(id, number, 0);
        ByteBuffer signed = org.skybridge.sim.machine.Wiring.little(Arrays.copyOf(plain, plain.length + 13))
                .put(2, (byte) 1)
                .position(plain.length - 2);
        vehicle.send(Frames.finish(signed, MessageLayout.builtIn(id).seed()).array());
    }

    @Test
    public void aSignedListOfParametersCrossesASlowLinkWhole() {
        Station pilot = rig.station("serial:/dev/radio?pace=115200", 250, 190, false);
        start(link("radio", "serial:/dev/radio?pace=115200", ""));
        for (int i = 0; i < 1500; i++) {
            sendSigned(PARAM_VALUE, i);
            rig.run(1);
        }
        rig.run(9000);
        assertEquals(upTo(1500), pilot.got(PARAM_VALUE));
    }

    @Test
    public void framesThatFindNoRoomAreCountedByName() {
        Station pilot = rig.station("serial:/dev/radio?pace=9600", 250, 190, false);
        start(link("radio", "serial:/dev/radio?pace=9600", ""));
        for (int i = 0; i < 5000; i++) {
            vehicle.send(PARAM_VALUE, i);
            rig.run(1);
        }
        rig.run(12_000);
        long full = rig.drops("radio", "queue_full");
        assertTrue(full + " found the queue full", full > 0);
        assertEquals(5000, pilot.got(PARAM_VALUE).size() + full + rig.drops("radio", "too_old"));
    }

    @Test
    public void aCommandThatWaitedPastMaxAgeIsDroppedAndNamed() {
        start();
        rig.gateway.machine.stall(800 * MS, 0);
        rig.world.after(10 * MS, () -> ground.command(vehicle, 1));
        rig.run(900);
        ground.command(vehicle, 2);
        rig.run(50);
        assertEquals(List.of(2), vehicle.got(COMMAND_LONG));
        assertTrue(rig.findings("dropped_for_device").get(0).problem().contains("mavlink/COMMAND_LONG"));
    }

    @Test
    public void ofTwoVehiclesWithOneIdTheFirstKeepsItsCommandsThroughUpdatesAndFades() {
        start();
        Station second = rig.station(GCS, 1, 1, true);
        second.send(ATTITUDE, 0);
        rig.run(10);
        ground.command(vehicle, 0);
        second.beating();
        rig.run(3000);
        assertEquals(1, rig.findings("same_system_id").size());
        rig.updateProtocol();
        ground.command(vehicle, 1);
        rig.run(100);
        vehicle.silent = true;
        rig.run(8000);
        ground.send(ground.frame(COMMAND_LONG, 2, 0));
        rig.run(3000);
        assertEquals(List.of(), second.got(COMMAND_LONG));
        ground.command(vehicle, 3);
        rig.run(50);
        assertEquals(List.of(0, 1, 2), vehicle.got(COMMAND_LONG));
        assertEquals(List.of(3), second.got(COMMAND_LONG));
    }

    @Test
    public void aSecondVehicleThatReturnsFirstFromACommonFadeGetsNoCommand() {
        rig.apply(link("air", GCS, ""), link("sdk", SDK, ""));
        Station first = rig.station(GCS, 1, 1, true).beating();
        rig.run(500);
        Station second = rig.station(GCS, 1, 1, true).beating();
        for (int fadeMs : List.of(4000, 12_000)) {
            rig.run(3000);
            first.silent = second.silent = true;
            rig.run(fadeMs);
            second.silent = false;
            second.heartbeat();
            rig.run(50);
            first.silent = false;
            first.heartbeat();
            rig.run(50);
            sdk.command(first, fadeMs);
            rig.run(50);
        }
        assertEquals(List.of(), second.got(COMMAND_LONG));
        assertEquals(List.of(4000, 12_000), first.got(COMMAND_LONG));
    }

    @Test
    public void aComponentThatNamesAnAutopilotDoesNotTakeTheVehiclesId() {
        rig.apply(link("fc", FC, ""), link("gcs", GCS, ""), link("sdk", SDK, ""));
        // Component, MAV_TYPE and MAV_AUTOPILOT of a gimbal, a camera and a script.
        for (int[] kind : new int[][] {{154, 26, 3}, {100, 30, 0}, {191, 0, 0}}) {
            Station part = rig.station(GCS, 1, kind[0], false);
            part.send(part.frame(
                    Station.HEARTBEAT,
                    payload -> payload.putInt(0).put((byte) kind[1]).put((byte) kind[2])));
        }
        rig.run(50);
        vehicle.beating();
        rig.run(50);
        sdk.command(vehicle, 1);
        rig.run(50);
        assertEquals(List.of(1), vehicle.got(COMMAND_LONG));
    }

    @Test
    public void aStationThatIsAlsoHeardThroughTheVehicleCommandsIt() {
        start();
        vehicle.send(ground.frame(ATTITUDE, 0, 0));
        rig.run(50);
        ground.command(vehicle, 1);
        ground.send(POSITION, 1);
        rig.run(4000);
        ground.send(POSITION, 2);
        rig.run(50);
        assertEquals(List.of(1), vehicle.got(COMMAND_LONG));
        assertEquals(List.of(2), vehicle.got(POSITION));
    }

    @Test
    public void aGroupSendsOnAllItsLinksEchoesNothingAndDropsLateCopies() {
        Station lte = rig.station("serial:/dev/lte", 1, 1, true);
        startWith(", group: air", "", link("lte", "serial:/dev/lte", ", group: air"));
        for (int i = 0; i < 100; i++) {
            byte[] frame = vehicle.frame(ATTITUDE, i, 0);
            if (i != 99) {
                vehicle.send(frame);
            }
            rig.world.after(3000 * MS, () -> lte.send(frame));
            rig.run(10);
        }
        ground.command(vehicle, 7);
        rig.run(4000);
        assertEquals(upTo(100), ground.got(ATTITUDE));
        assertEquals(
                List.of(List.of(7), List.of(7), List.of()),
                List.of(vehicle.got(COMMAND_LONG), lte.got(COMMAND_LONG), lte.got(ATTITUDE)));
        assertEquals(List.of(), rig.findings("same_system_id"));
    }

    @Test
    public void dedupDropsRepeatsWithinItsPeriod() {
        startWith(", dedup: 200ms", "");
        byte[] frame = vehicle.frame(ATTITUDE, 1, 0);
        for (int pauseMs : List.of(100, 300, 10)) {
            vehicle.send(frame);
            rig.run(pauseMs);
        }
        assertEquals(List.of(1, 1), ground.got(ATTITUDE));
    }

    @Test
    public void dedupPassesOneRepeatInEachPeriod() {
        startWith("", ", dedup: 250ms");
        byte[] frame = ground.frame(COMMAND_LONG, 1, vehicle.address);
        for (int i = 0; i < 7; i++) {
            ground.send(frame);
            rig.run(100);
        }
        assertEquals(List.of(1, 1, 1), vehicle.got(COMMAND_LONG));
    }

    @Test
    public void aStandbyLinkCarriesOnlyWhileTheOtherIsSilent() {
        Station lte = rig.station("serial:/dev/lte", 1, 1, true);
        startWith(", group: air", "", link("lte", "serial:/dev/lte", ", group: air, standby: true"));
        lte.beating();
        for (int phase = 0; phase < 3; phase++) {
            vehicle.silent = phase == 1;
            rig.run(3000);
            ground.command(vehicle, phase);
            lte.send(ATTITUDE, phase);
            rig.run(50);
        }
        assertEquals(List.of(1), lte.got(COMMAND_LONG));
        assertEquals(List.of(1), ground.got(ATTITUDE));
    }

    @Test
    public void aFallbackAddressTakesOverAndGivesBack() {
        Station usb = rig.station("serial:/dev/usb", 1, 1, true).beating();
        rig.apply("  fc: { protocol: mavlink, at: ['" + FC + "', 'serial:/dev/usb'] }\n", link("gcs", GCS, ""));
        vehicle.beating();
        ground.beating();
        for (int phase = 0; phase < 3; phase++) {
            vehicle.silent = phase == 1;
            rig.run(4500);
            ground.command(vehicle, phase);
            rig.run(50);
        }
        assertEquals(List.of(0, 2), vehicle.got(COMMAND_LONG));
        assertEquals(List.of(1), usb.got(COMMAND_LONG));
    }

    @Test
    public void aSwapAReloadAndAnUpdateLoseNoCommand() {
        start();
        Station usb = rig.station("serial:/dev/usb", 1, 1, true);
        rig.gateway.links.swap("fc", LinkUri.parse("serial:/dev/usb"));
        List<Runnable> changes = List.of(
                () -> {},
                rig::updateProtocol,
                rig::updateFraming,
                () -> rig.gateway.apply(
                        "links:\n" + link("fc", FC, ", dedup: 1ms") + link("gcs", GCS, ", dedup: 1ms")));
        for (int i = 0; i < changes.size(); i++) {
            changes.get(i).run();
            ground.command(vehicle, i);
            usb.send(ATTITUDE, i);
            rig.run(100);
        }
        assertEquals(upTo(4), usb.got(COMMAND_LONG));
        assertEquals(upTo(4), ground.got(ATTITUDE));
    }

    @Test
    public void aSwapReadsTheOldAddressUntilTheNewOneCarries() {
        start();
        Station forwarder = rig.station("udp://127.0.0.1:15000", 1, 1, true);
        rig.gateway.links.swap("fc", LinkUri.parse("udp://127.0.0.1:15000"));
        for (int i = 0; i < 10; i++) {
            (i < 9 ? vehicle : forwarder).send(ATTITUDE, i);
            ground.command(vehicle, i);
            rig.run(100);
        }
        vehicle.send(ATTITUDE, 10);
        rig.run(100);
        assertEquals(upTo(10), ground.got(ATTITUDE));
        assertEquals(upTo(10), forwarder.got(COMMAND_LONG));
        assertEquals(List.of(), vehicle.got(COMMAND_LONG));
    }

    @Test
    public void aSwapToASilentAddressStillClosesTheOldOne() {
        start();
        rig.gateway.links.swap("fc", LinkUri.parse("udp://127.0.0.1:15000"));
        rig.run(2000);
        vehicle.send(ATTITUDE, 1);
        rig.run(100);
        assertEquals(List.of(), ground.got(ATTITUDE));
    }

    @Test
    public void aSilentClientIsServedUntilAnotherHasReplacedIt() {
        start();
        ground.silent = true;
        rig.run(60_000);
        vehicle.send(ATTITUDE, 1);
        rig.run(10);
        rig.station(GCS, 255, 190, false).beating();
        rig.run(2000);
        vehicle.send(ATTITUDE, 2);
        rig.run(10);
        assertEquals(List.of(1), ground.got(ATTITUDE));
    }

    @Test
    public void aDialectAddsMessagesWithTheirTargetsNamesAndFields() throws IOException {
        Path xml = Files.writeString(folder.getRoot().toPath().resolve("winch.xml"), """
                <mavlink><include>common.xml</include><messages><message id="42000" name="WINCH_GO">
                <field type="uint8_t" name="target_system"/><field type="int32_t" name="speed"/></message></messages></mavlink>""");
        start(
                "types: '" + xml + "'\n",
                "routes: [{ from: [gcs, fc], to: [fc, sdk], messages: [WINCH_GO, HEARTBEAT] }]");
        // The seed is as pymavlink's generator gives it.
        byte[] frame = ground.frame(42_000, 50, payload -> payload.putInt(-3).put((byte) 1));
        ground.send(frame);
        rig.run(50);
        assertEquals(List.of(List.of(-3), List.of()), List.of(vehicle.got(42_000), sdk.got(42_000)));
        assertEquals(
                Map.of("target_system", 1L, "speed", -3L),
                rig.gateway
                        .links
                        .frameType("mavlink/WINCH_GO")
                        .decode(new Sample().wrap(ByteBuffer.wrap(frame), 0, frame.length)));
    }

    @Test
    public void madeUpSendersAndMessagesStayWithinLimitsAndDisturbNobody() {
        start();
        for (int i = 0; i < 6000; i++) {
            ground.send(ground.frame(60_000 + i, 1, payload -> payload.putInt(1)));
            ground.send(rig.station("serial:/dev/unused", 3 + i / 200, 2 + i % 200, false)
                    .frame(ATTITUDE, i, 0));
        }
        rig.run(1100);
        assertTrue(rig.gateway.links.sessions().size() <= 1025
                && rig.gateway.registry().topics().size() <= 4200);
        ground.command(vehicle, 1);
        rig.run(50);
        assertEquals(List.of(1), vehicle.got(COMMAND_LONG));
    }
}
