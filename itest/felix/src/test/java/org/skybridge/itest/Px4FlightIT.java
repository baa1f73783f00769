package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.Test;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.Pty;

/** PX4's simulator on a serial line, flown from Fast DDS with the routes' default limits. */
public class Px4FlightIT extends WithRealDevice {
    private static final float HEIGHT_M = 5;

    /** The topics that this vehicle publishes; it declares the others too. */
    private static final List<String> STREAMED = List.of(
            "battery_status_v1",
            "estimator_status_flags",
            "failsafe_flags",
            "home_position_v1",
            "position_setpoint_triplet",
            "sensor_combined",
            "timesync_status",
            "vehicle_attitude",
            "vehicle_command_ack",
            "vehicle_control_mode",
            "vehicle_global_position",
            "vehicle_gps_position",
            "vehicle_land_detected",
            "vehicle_local_position_v1",
            "vehicle_odometry",
            "vehicle_status_v1");

    // Places in VehicleStatus and VehicleLocalPosition, and their values.
    private static final int ARMING_STATE = 24;
    private static final int NAV_STATE = 41;
    private static final int FAILSAFE = 56;
    private static final int PRE_FLIGHT_CHECKS_PASS = 79;
    private static final int Z = 28;
    private static final int ARMED = 2;
    private static final int OFFBOARD = 14;

    private final Map<String, Endpoint> out = new HashMap<>();
    private final Map<String, Endpoint> in = new HashMap<>();
    private final Map<String, Integer> sizes = new HashMap<>();

    @Test
    public void holdsAnOffboardFlightThroughTwentyChanges() throws Exception {
        Path simulator = Needs.peer("bin/px4-sitl");
        Pty line = rig.own(new Pty());
        Forwarder forwarder = forward(line);
        Changes changes = new Changes(forwarder, domain);
        Gateway gateway = rig.own(Gateway.run(folder(), changes.yaml()));
        Changes.Shell shell = shellOf(gateway);
        declare(rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain)));
        Launched px4 =
                launch(simulator, Map.of("PX4_SERIAL", line.path().toString(), "TMPDIR", folder().toString()), "");
        rig.own(() -> {
            px4.process().destroy();
            px4.await();
        });
        px4.awaitOutput("synchronized with time offset");
        out.values().forEach(reader -> reader.awaitMatches(1));
        in.values().forEach(writer -> writer.awaitMatches(1));
        takeOff();

        Endpoint status = out.get("vehicle_status_v1");
        Endpoint position = out.get("vehicle_local_position_v1");
        Endpoint sensors = out.get("sensor_combined");
        int firstStatus = status.sampleCount();
        int firstPosition = position.sampleCount();
        Map<String, Double> gaps = new TreeMap<>();
        sensors.gaps().takeLongestMs();
        for (int i = 0; i < Changes.ROUND; i++) {
            String kind = changes.next();
            changes.make(kind, gateway.file(), shell);
            sensors.awaitSamples(sensors.sampleCount() + (LONG ? 150 : 30));
            gaps.merge(kind, sensors.gaps().takeLongestMs(), Math::max);
        }
        // Longer than PX4 waits before it declares the setpoints lost.
        status.awaitSamples(status.sampleCount() + 4);

        String report = "seed " + changes.seed + "; " + drops(gateway) + "\n" + px4.out();
        for (byte[] sample : since(firstStatus, status)) {
            assertEquals(report, ARMED, sample[ARMING_STATE]);
            assertEquals(report, OFFBOARD, sample[NAV_STATE]);
            assertEquals(report, 0, sample[FAILSAFE]);
        }
        double farthestM = since(firstPosition, position).stream()
                .mapToDouble(Px4FlightIT::offHeightM)
                .max()
                .orElseThrow();
        assertTrue(farthestM + " m off; " + report, farthestM < 1);
        assertFalse(report, px4.out().contains("Failsafe activated"));
        assertEquals(report, 1, forwarder.handshakes.get());
        STREAMED.forEach(name -> assertTrue(name + " is silent", out.get(name).sampleCount() > 0));
        out.forEach((name, reader) -> {
            assertEquals(name, 1, reader.matchChanges());
            reader.samples().forEach(sample -> assertEquals(name, (int) sizes.get(name), sample.length));
        });
        System.out.printf(
                Locale.ROOT,
                "%d samples on %d of %d topics; height held within %.2f m; %s%n",
                out.values().stream().mapToInt(Endpoint::sampleCount).sum(),
                out.values().stream().filter(reader -> reader.sampleCount() > 0).count(),
                out.size(),
                farthestM,
                drops(gateway));
        printGaps("sensor_combined, at 100 Hz", gaps);
    }

    @Test
    public void takesOffThroughItsZenohModule() throws Exception {
        Path simulator = Needs.peer("bin/px4-full");
        // The module's port is fixed.
        assumeOnlyLoopback();
        Gateway gateway = rig.own(Gateway.run(folder(), """
                types: ['%s']
                links:
                  fc:  { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:7447', domain: 0 }
                  ros: { protocol: dds, range: localhost, domain: %d }
                routes:
                  - { from: fc, to: ros, topic: /fmu/out/vehicle_status, as: /fmu/out/vehicle_status_v1 }
                  - { from: fc, to: ros, topic: /fmu/out/vehicle_local_position, as: /fmu/out/vehicle_local_position_v1 }
                  - { from: ros, to: fc, topic: /fmu/in/* }
                """.formatted(Needs.shared("data/px4_msgs/1.17"), domain)));
        declare(rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain)));
        Map<String, String> environment = Map.of(
                "PX4_PARAM_ZENOH_ENABLE",
                "1",
                "PX4_NO_XRCE",
                "1",
                "PX4_NO_MAVLINK",
                "1",
                "TMPDIR",
                folder().toString());
        Launched px4 = launch(simulator, environment, "");
        rig.own(() -> {
            px4.process().destroy();
            px4.await();
        });
        takeOff();
        assertEquals(drops(gateway), (int) sizes.get("vehicle_status_v1"), newest("vehicle_status_v1").length);
        assertFalse(px4.out(), px4.out().contains("Failsafe activated"));
    }

    private void declare(DdsPeer ros) throws IOException {
        for (String line : Files.readAllLines(Needs.capture("xrce/firmware-topics.list"))) {
            String[] words = line.split(" ", -1);
            String topic = "/fmu/" + words[0] + "/" + words[1];
            String type = RosNames.typeFromDds(words[2]);
            if (words[0].equals("out")) {
                out.put(words[1], ros.reader(topic, type, Policy.BEST_EFFORT.transientLocal()));
                sizes.put(words[1], Integer.parseInt(words[3]));
            } else {
                in.put(words[1], ros.writer(topic, type, Policy.BEST_EFFORT));
            }
        }
    }

    private void takeOff() {
        byte[] byPosition = new byte[15];
        byPosition[8] = 1;
        byte[] target = new byte[64];
        ByteBuffer setpoint =
                Bytes.littleEndian(target).putLong(0).putFloat(0).putFloat(0).putFloat(-HEIGHT_M);
        while (setpoint.hasRemaining()) {
            setpoint.putFloat(Float.NaN);
        }
        rig.threads.every("setpoints", 20, () -> {
            in.get("offboard_control_mode").write(byPosition);
            in.get("trajectory_setpoint").write(target);
        });
        commandUntil(
                "offboard mode",
                176,
                6,
                status -> status[NAV_STATE] == OFFBOARD && status[PRE_FLIGHT_CHECKS_PASS] == 1);
        commandUntil("arming", 400, 0, status -> status[ARMING_STATE] == ARMED);
        rig.threads.await("the climb", () -> offHeightM(newest("vehicle_local_position_v1")) < 0.3);
    }

    /** Repeats the command after each status, since PX4 refuses it until its estimator has settled. */
    private void commandUntil(String what, int id, float second, Predicate<byte[]> done) {
        byte[] command = Bytes.littleEndian(new byte[56])
                .putFloat(8, 1)
                .putFloat(12, second)
                .putInt(44, id)
                .put(48, Bytes.hex("01 01 01 00 01 00 00 01"))
                .array();
        Endpoint status = out.get("vehicle_status_v1");
        rig.threads.await(what, () -> {
            in.get("vehicle_command").write(command);
            status.awaitSamples(status.sampleCount() + 1);
            return done.test(newest("vehicle_status_v1"));
        });
    }

    private byte[] newest(String topic) {
        List<byte[]> samples = out.get(topic).awaitSamples(1);
        return samples.get(samples.size() - 1);
    }

    private static List<byte[]> since(int first, Endpoint reader) {
        return reader.samples().stream().skip(first).toList();
    }

    private static double offHeightM(byte[] position) {
        return Math.abs(Bytes.littleEndian(position).getFloat(Z) + HEIGHT_M);
    }
}
