package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.itest.Callers.Caller;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** PX4's simulator answers {@code vehicle_command} for callers of three protocols at once, and through a kill. */
public class Px4CommandIT extends WithRealDevice {
    private static final String HASH = "RIHS01_a69978ef4fdb14a0fe1604ac42aeebee822b64e8382dc30af4eac317fbe04503";
    private static final int THIS_VEHICLE = 1;
    private static final int ANOTHER_VEHICLE = 9;

    /** From here on no command has a meaning, so PX4 answers each as unsupported, with its number. */
    private static final int UNKNOWN_COMMAND = 60_000;

    private static final int ARM_OR_DISARM = 400;

    // Places in VehicleCommand and VehicleCommandAck.
    private static final int COMMAND = 44;
    private static final int TARGET_SYSTEM = 48;
    private static final int ACKNOWLEDGED = 8;
    private static final int RESULT = 12;

    private final int port = Loopback.freeUdpPort();
    private final int zenohPort = Loopback.freeTcpPort();

    private static byte[] command(int id, int system) {
        return Bytes.littleEndian(new byte[56])
                .putInt(COMMAND, id)
                .put(TARGET_SYSTEM, Bytes.hex("%02x 01 01 00 01 00 00 01", system))
                .array();
    }

    private Gateway run() throws IOException {
        return rig.own(
                Gateway.run(folder(), """
                links:
                  fc:    { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d }
                  ros:   { protocol: dds, range: localhost, domain: %2$d }
                  zenoh: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: %2$d, max_age: 10s }
                types: ['%s']
                routes:
                  - { from: fc, to: ros, topic: '/**' }
                  - { from: [ros, zenoh], to: fc, topic: '/**', max_age: 10s }
                """.formatted(port, domain, zenohPort, Needs.shared("data/px4_msgs/1.17"))));
    }

    @Test
    public void eachCallerGetsItsOwnAcknowledgement() throws IOException {
        Path simulator = Needs.peer("bin/px4-sitl");
        Gateway gateway = run();
        Launched px4 = launch(
                simulator,
                Map.of(
                        "PX4_UXRCE_DDS_PORT",
                        "" + port,
                        "TMPDIR",
                        folder().toString(),
                        "PX4_PARAM_UXRCE_DDS_SYNCT",
                        "0"),
                "");
        rig.own(() -> {
            px4.process().destroy();
            px4.await();
        });
        Service service = new Service(
                domain, "/fmu/vehicle_command", "px4_msgs/srv/VehicleCommand", new Service.Hashes(HASH, "", ""));
        RmwZenohNode node = rig.own(new RmwZenohNode(rig.threads, zenohPort));
        List<Caller> callers = List.of(
                Callers.on(rig.threads, node, service),
                Callers.on(rig.threads, rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain)), service),
                Callers.on(rig.threads, rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain)), service));
        assertEquals(List.of("/px4_micro_xrce_dds /fmu/vehicle_command"), node.graph("SS"));

        Supplier<byte[]> neverAnswered = callers.get(0).apply(command(ARM_OR_DISARM, ANOTHER_VEHICLE));
        List<Supplier<byte[]>> calls = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            calls.add(callers.get(i % callers.size()).apply(command(UNKNOWN_COMMAND + i, THIS_VEHICLE)));
        }
        for (int i = 0; i < calls.size(); i++) {
            byte[] reply = Callers.await(rig.threads, "call " + i, calls.get(i));
            assertEquals(UNKNOWN_COMMAND + i, Bytes.littleEndian(reply).getInt(ACKNOWLEDGED));
        }
        assertNull(neverAnswered.get());

        gateway.launched().close();
        Gateway next = run();
        Caller caller = Callers.on(rig.threads, rig.own(new RmwZenohNode(rig.threads, zenohPort)), service);
        byte[] disarmed = Callers.await(rig.threads, "disarming", caller.apply(command(ARM_OR_DISARM, THIS_VEHICLE)));
        assertEquals("accepted", 0, disarmed[RESULT]);
        assertFalse(next.log(), next.log().contains("session 00000001 opened"));
    }
}
