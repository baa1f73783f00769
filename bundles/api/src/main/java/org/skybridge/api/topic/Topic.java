package org.skybridge.api.topic;

/**
 * A topic in the neutral form in which it crosses protocols; {@link RosNames} converts from and to DDS.
 *
 * @param name a ROS name such as {@code /fmu/out/vehicle_status}, or another name with no leading slash
 * @param type such as {@code px4_msgs/msg/VehicleStatus}; empty if unknown
 * @param hash the type's {@code RIHS01_} hash; empty if unknown
 */
public record Topic(int domain, String name, String type, String hash, Qos qos, HashMatch match) {
    /** The longest name or type, in characters. */
    public static final int MAX_NAME = 255;

    /** DDS's port numbers allow no higher domain. */
    public static final int MAX_DOMAIN = 232;

    public Topic(int domain, String name, String type, String hash, Qos qos) {
        this(domain, name, type, hash, qos, HashMatch.DEFAULT);
    }

    public Topic(int domain, String name, String type, Qos qos) {
        this(domain, name, type, "", qos);
    }
}
