package org.skybridge.itest;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;

/** Stands in for PX4 in {@link GuideIT}. It has PX4's names, but its command and status have only the guide's fields. */
final class GuideVehicle {
    static final String ATTITUDE = "/fmu/out/vehicle_attitude";
    static final String ATTITUDE_TYPE = "px4_msgs/msg/VehicleAttitude";
    static final String STATUS_TYPE = "px4_msgs/msg/VehicleStatus";

    private static final int ARM_OR_DISARM = 400;

    private volatile boolean armed;

    /** Connects, and publishes until the rig is closed. */
    GuideVehicle(Rig rig, int port) throws IOException {
        XrceDevice device =
                rig.own(XrceDevice.onUdp(rig.threads, port)).awaitAgent().connect(1, "/px4_micro_xrce_dds");
        device.reader(
                "/fmu/in/vehicle_command",
                "px4_msgs/msg/VehicleCommand",
                DdsPeer.Policy.BEST_EFFORT.keepLast(1),
                this::obey);
        Predicate<byte[]> attitude = device.writer(ATTITUDE, ATTITUDE_TYPE, false);
        Predicate<byte[]> status = device.writer("/fmu/out/vehicle_status_v1", STATUS_TYPE, false);
        rig.threads.every("vehicle", 10, () -> {
            long nowUs = System.currentTimeMillis() * 1000;
            boolean unused = attitude.test(Bytes.littleEndian(new byte[49])
                            .putLong(nowUs)
                            .putLong(nowUs)
                            .putFloat(1)
                            .array())
                    && status.test(new byte[] {armingState()});
        });
    }

    static void writeDefinitions(Path px4Msgs) throws IOException {
        Path folder = Files.createDirectories(px4Msgs.resolve("msg"));
        Files.writeString(folder.resolve("VehicleStatus.msg"), "uint8 arming_state\n");
        Files.writeString(folder.resolve("VehicleCommand.msg"), """
                float32 param1
                uint32 command
                uint8 target_system
                bool from_external
                """);
        Files.writeString(folder.resolve("VehicleAttitude.msg"), """
                uint64 timestamp
                uint64 timestamp_sample
                float32[4] q
                float32[4] delta_q_reset
                uint8 quat_reset_counter
                """);
    }

    /** Encodes a command from YAML in flow style, as {@code ros2 topic pub} takes it. */
    static byte[] command(String yaml) {
        byte[] command = new byte[10];
        ByteBuffer body = Bytes.littleEndian(command);
        for (String field : yaml.replaceAll("[{} ]", "").split(",", -1)) {
            String[] pair = field.split(":", 2);
            switch (pair[0]) {
                case "param1" -> body.putFloat(0, Float.parseFloat(pair[1]));
                case "command" -> body.putInt(4, Integer.parseInt(pair[1]));
                case "target_system" -> body.put(8, Byte.parseByte(pair[1]));
                case "from_external" -> body.put(9, (byte) (Boolean.parseBoolean(pair[1]) ? 1 : 0));
                default -> throw new AssertionError("the vehicle's command has no field " + pair[0]);
            }
        }
        return command;
    }

    boolean isArmed() {
        return armed;
    }

    byte armingState() {
        return (byte) (armed ? 2 : 1);
    }

    private void obey(byte[] command) {
        ByteBuffer body = Bytes.littleEndian(command);
        if (body.getInt(4) == ARM_OR_DISARM && body.get(8) == 1 && body.get(9) == 1) {
            armed = body.getFloat(0) == 1;
        }
    }
}
