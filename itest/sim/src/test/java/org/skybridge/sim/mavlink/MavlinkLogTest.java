package org.skybridge.sim.mavlink;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.sim.mavlink.MavlinkRig.link;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.mavlink.log.LogSettings;
import org.skybridge.mavlink.log.Logs;
import org.skybridge.testkit.Await;

@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public class MavlinkLogTest {
    private static final String HEADER = "554c6f67011235010000000000000000";
    private static final int LOGGER = (252 << 8) | 155;

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final MavlinkRig rig = new MavlinkRig(1);
    private final Station vehicle = rig.station("serial:/dev/fc", 1, 1, true);
    private final Station ground = rig.station("udp-listen://127.0.0.1:14550", 255, 190, false);
    private Path folder;
    private Logs logs;

    @Before
    public void openLinks() {
        folder = scratch.getRoot().toPath().resolve("logs");
        rig.apply(link("fc", "serial:/dev/fc", ""), link("gcs", "udp-listen://127.0.0.1:14550", ""));
    }

    private void start(boolean whileArmed, boolean telemetry, int maxFiles) {
        logs = new Logs(
                rig.gateway.loop,
                rig.protocol.network(),
                new LogSettings(folder, whileArmed, telemetry, LogSettings.Flight.AUTO, 0, 0, maxFiles));
        vehicle.beating();
        rig.run(50);
    }

    private List<Path> files() throws IOException {
        logs.close();
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private void slice(int id, int sequence, int firstMessage, String hex) {
        byte[] data = HexFormat.of().parseHex(hex);
        vehicle.send(vehicle.frame(
                id,
                payload -> payload.putShort((short) sequence)
                        .put((byte) 252)
                        .put((byte) 155)
                        .put((byte) data.length)
                        .put((byte) firstMessage)
                        .put(data)));
        rig.run(10);
    }

    private List<String> commands() {
        return vehicle.arrivals.stream()
                .filter(arrival -> arrival.id() == Station.COMMAND_LONG)
                .map(arrival -> Frames.field(arrival.frame().array(), 0, 28, 2) + " from " + (arrival.source() >> 8))
                .toList();
    }

    @Test
    public void aULogKeepsWholeMessagesAcrossARepeatAndAGap() throws IOException {
        start(false, false, 0);
        slice(267, 0, 0, HEADER + "0200" + "41aa");
        slice(267, 0, 0, HEADER + "0200" + "41aa");
        slice(266, 1, 1, "bb" + "0300" + "42cc");
        slice(266, 3, 255, "eeee");
        slice(266, 4, 1, "ee" + "0100" + "43dd" + "0500");
        assertEquals(List.of("2510 from 252"), commands());
        assertEquals(2, vehicle.got(268).size());
        assertEquals(0, rig.drops("fc", "unknown_target"));
        Path log = files().get(0);
        assertTrue(log.toString(), log.getFileName().toString().matches("00000-[-_0-9]+\\.ulg"));
        assertEquals(
                HEADER + "020041aabb" + "02004f0a00" + "010043dd",
                HexFormat.of().formatHex(Files.readAllBytes(log)));
    }

    @Test
    public void aStreamWithoutItsBeginningOrASilentOneStartsAgain() throws IOException {
        start(false, false, 0);
        slice(266, 900, 0, "010043dd");
        rig.run(1000);
        slice(267, 0, 0, HEADER);
        rig.run(7000);
        slice(267, 0, 0, HEADER);
        assertEquals(
                List.of("2510 from 252", "2511 from 252", "2510 from 252", "2511 from 252", "2510 from 252"),
                commands());
        assertEquals(2, files().size());
    }

    @Test
    public void theLoggerLeavesASystemIdThatAVehicleTakes() {
        start(false, false, 0);
        rig.station("udp-listen://127.0.0.1:14550", 252, 1, true).beating();
        rig.run(2100);
        assertEquals(List.of("2510 from 252", "2511 from 251", "2510 from 251"), commands());
        logs.close();
    }

    @Test
    public void arduPilotsBlocksAreAcknowledgedAndPutInOrder() throws IOException {
        vehicle.autopilot = 3;
        start(false, false, 0);
        Station itsLogger = rig.station("serial:/dev/unused", 1, 155, false);
        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        for (int number : List.of(0, 2, 2, 1, 1_000_000)) {
            byte[] block = new byte[200];
            Arrays.fill(block, 0, 100, (byte) (number + 1));
            vehicle.send(itsLogger.frame(
                    184,
                    payload -> payload.putInt(number)
                            .put((byte) (LOGGER >> 8))
                            .put((byte) LOGGER)
                            .put(block)));
        }
        rig.run(10);
        for (int number = 0; number < 3; number++) {
            for (int i = 0; i < 200; i++) {
                expected.write(i < 100 ? number + 1 : 0);
            }
        }
        assertEquals(List.of(2_147_483_645, 2_147_483_646, 0, 2, 2, 1), vehicle.got(185));
        org.junit.Assert.assertArrayEquals(expected.toByteArray(), Files.readAllBytes(files().get(0)));
    }

    @Test
    public void aTelemetryLogHasAddressedFramesTooAndOnlyOurOldestLogsAreDeleted() throws IOException {
        Files.createDirectories(folder);
        for (String name :
                List.of("00007-2020-01-01_00-00-00.ulg", "00008-2019-01-01_00-00-00.tlog", "00001-keep.ulg")) {
            Files.writeString(folder.resolve(name), "old");
        }
        vehicle.autopilot = 0;
        start(true, true, 2);
        ground.command(vehicle, 1);
        rig.run(100);
        vehicle.armed = true;
        rig.run(1000);
        byte[] command = ground.frame(Station.COMMAND_LONG, 2, vehicle.address);
        ground.send(command);
        rig.run(100);
        long nowUs = rig.gateway.loop.wallNs(rig.gateway.loop.nowNs()) / 1000;
        List<Path> files = files();
        assertEquals(
                List.of("00001-", "00008-", "00009-"),
                files.stream()
                        .map(file -> file.getFileName().toString().substring(0, 6))
                        .toList());
        ByteBuffer log = ByteBuffer.wrap(Files.readAllBytes(files.get(2)));
        int second = 8 + Frames.length(log.array(), 8);
        assertEquals(nowUs - 100_000.0, (double) log.getLong(second), 5000);
        assertEquals(ByteBuffer.wrap(command), log.position(second + 8));
    }

    @Test
    public void aFolderThatCannotBeWrittenIsAFindingAndStopsNoForwarding() throws IOException {
        Files.writeString(folder, "a file");
        start(false, true, 0);
        Await.until("the finding", () -> {
            rig.run(100);
            return logs.findings().stream()
                    .anyMatch(finding -> finding.problem().contains("not a folder"));
        });
        ground.command(vehicle, 1);
        rig.run(10);
        assertTrue(vehicle.got(Station.COMMAND_LONG).contains(1));
        Files.delete(folder);
        Await.until("a new log", () -> {
            rig.run(1000);
            return Files.isDirectory(folder);
        });
        logs.close();
    }
}
