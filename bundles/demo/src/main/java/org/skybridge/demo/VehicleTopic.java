package org.skybridge.demo;

import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;

/** The topics that the vehicle publishes. */
enum VehicleTopic {
    IMU("imu", "sensor_msgs/msg/Imu", Vehicle.TICKS_PER_SECOND, false),
    POSE("pose", "geometry_msgs/msg/PoseStamped", 50, false),
    BATTERY("battery", "sensor_msgs/msg/BatteryState", 5, true),
    STATUS("status", "std_msgs/msg/String", 1, true);

    static final String PREFIX = "/demo/";

    final String label;
    final String topic;
    final String type;
    final int hertz;
    private final boolean reliable;

    VehicleTopic(String label, String type, int hertz, boolean reliable) {
        this.label = label;
        this.topic = PREFIX + label;
        this.type = type;
        this.hertz = hertz;
        this.reliable = reliable;
    }

    /** The ring holds a second's samples, more than are ever published at once. */
    TopicSpec spec() {
        return new TopicSpec(type, TopicSpec.VARIABLE, new Qos(reliable, false, Math.max(hertz, Qos.DEFAULT.depth())));
    }
}
