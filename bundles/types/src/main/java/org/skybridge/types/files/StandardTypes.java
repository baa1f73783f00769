package org.skybridge.types.files;

import java.util.List;
import org.skybridge.types.definition.DefinitionText;

/** The layouts of a few ROS 2 types that are the same since Humble, for a machine with no definitions. */
public final class StandardTypes {
    private static final String LAYOUTS = """
            builtin_interfaces/Duration: int32 sec, uint32 nanosec
            builtin_interfaces/Time: int32 sec, uint32 nanosec
            service_msgs/ServiceEventInfo: uint8 event_type, builtin_interfaces/Time stamp, char[16] client_gid, \
            int64 sequence_number
            unique_identifier_msgs/UUID: uint8[16] uuid
            std_msgs/Bool: bool data
            std_msgs/Float32: float32 data
            std_msgs/Float64: float64 data
            std_msgs/Header: builtin_interfaces/Time stamp, string frame_id
            std_msgs/Int32: int32 data
            std_msgs/String: string data
            geometry_msgs/Point: float64 x, float64 y, float64 z
            geometry_msgs/Pose: Point position, Quaternion orientation
            geometry_msgs/PoseStamped: std_msgs/Header header, Pose pose
            geometry_msgs/Quaternion: float64 x, float64 y, float64 z, float64 w 1
            geometry_msgs/Twist: Vector3 linear, Vector3 angular
            geometry_msgs/Vector3: float64 x, float64 y, float64 z
            sensor_msgs/BatteryState: std_msgs/Header header, float32 voltage, float32 temperature, float32 current, \
            float32 charge, float32 capacity, float32 design_capacity, float32 percentage, uint8 power_supply_status, \
            uint8 power_supply_health, uint8 power_supply_technology, bool present, float32[] cell_voltage, \
            float32[] cell_temperature, string location, string serial_number
            sensor_msgs/Imu: std_msgs/Header header, \
            geometry_msgs/Quaternion orientation, float64[9] orientation_covariance, \
            geometry_msgs/Vector3 angular_velocity, float64[9] angular_velocity_covariance, \
            geometry_msgs/Vector3 linear_acceleration, float64[9] linear_acceleration_covariance
            """;

    private StandardTypes() {}

    public static List<DefinitionText> sources() {
        return LAYOUTS.lines()
                .map(line -> line.split(": ", 2))
                .map(parts -> new DefinitionText(
                        parts[0].replace("/", "/msg/"), "built-in " + parts[0], parts[1].replace(", ", "\n") + "\n"))
                .toList();
    }
}
