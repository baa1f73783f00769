package org.skybridge.itest;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;

/** Stands in for PX4 in {@link GuideIT}. It has PX4's names, but its command and status have only the guide's fields. */
final class GuideVehicle {
    static final String ATTITUDE = "/fmu/out/vehicle_attitude";
    static final String ATTITUDE_TYPE = "px4_msgs/msg/VehicleAttitude";
    static final String STATUS_TYPE = "px4_msgs/msg/VehicleStatus";

    private static final int LAND = 21;
    private static final int TAKE_OFF = 22;
    private static final int ARM_OR_DISARM = 400;
    private static final float HEIGHT_M = 2.5f;
    private static final int POSITION_HZ = 50;

    private volatile boolean armed;
    private volatile boolean takingOff;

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
        Predicate<byte[]> position =
                device.writer("/fmu/out/vehicle_local_position_v1", "px4_msgs/msg/VehicleLocalPosition", false);
        rig.threads.every("position", 1000 / POSITION_HZ, () -> {
            boolean unused =
                    position.test(Bytes.littleEndian(new byte[4]).putFloat(z()).array());
        });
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
        Files.writeString(folder.resolve("VehicleLocalPosition.msg"), "uint32 MESSAGE_VERSION = 1\nfloat32 z\n");
        Files.writeString(folder.resolve("VehicleCommand.msg"), """
                float32 param1
                float32 param4
                float32 param5
                float32 param6
                float32 param7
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
        byte[] command = new byte[26];
        ByteBuffer body = Bytes.littleEndian(command);
        for (String field : yaml.replaceAll("[{} ]", "").split(",", -1)) {
            String[] pair = field.split(":", 2);
            switch (pair[0]) {
                case "param1" -> body.putFloat(0, Float.parseFloat(pair[1]));
                case "command" -> body.putInt(20, Integer.parseInt(pair[1]));
                case "target_system" -> body.put(24, Byte.parseByte(pair[1]));
                case "from_external" -> body.put(25, (byte) (Boolean.parseBoolean(pair[1]) ? 1 : 0));
                default -> throw new AssertionError("the vehicle's command has no field " + pair[0]);
            }
        }
        return command;
    }

    boolean isArmed() {
        return armed;
    }

    /** Downwards, as PX4 counts. */
    float z() {
        return armed && takingOff ? -HEIGHT_M : 0;
    }

    byte armingState() {
        return (byte) (armed ? 2 : 1);
    }

    private void obey(byte[] command) {
        ByteBuffer body = Bytes.littleEndian(command);
        if (body.get(24) != 1 || body.get(25) != 1) {
            return;
        }
        switch (body.getInt(20)) {
            case ARM_OR_DISARM -> armed = body.getFloat(0) == 1;
            // A 0 in place of NaN would be a heading, a place and a height.
            case TAKE_OFF -> takingOff = IntStream.of(4, 8, 12, 16).allMatch(at -> Float.isNaN(body.getFloat(at)));
            case LAND -> armed = takingOff = false;
            default -> throw new AssertionError("the vehicle has no command " + body.getInt(20));
        }
    }
}
