package org.skybridge.record.bag;

import org.skybridge.api.topic.Qos;
import org.skybridge.record.mcap.Mcap;

/**
 * The messages of one topic from one source.
 *
 * @param encoding of its messages: {@code cdr}, {@link #ULOG}, or whatever an MCAP file says
 * @param source the link and the device, in the gateway's own recordings; else empty
 */
public record Channel(
        String topic, String type, String encoding, String schemaEncoding, String schema, Qos qos, String source) {
    /** A PX4 log's packed structures. The schema is the log's formats, one on each line, with the topic's own first. */
    public static final String ULOG = "ulog";

    /** With the names spelt as ROS 2 has them on the wire. Other programs write {@code odom} and {@code nav_msgs/Odometry}. */
    static Channel ofRos(String topic, String type, String encoding, String schemaEncoding, String schema, Qos qos) {
        return new Channel(
                topic.isEmpty() || topic.startsWith("/") ? topic : "/" + topic,
                type.replaceFirst("^(\\w+)/(\\w+)$", "$1/msg/$2"),
                encoding,
                schemaEncoding,
                schema,
                qos,
                "");
    }

    public boolean isCdr() {
        return encoding.equals(Mcap.CDR);
    }

    public boolean isUlog() {
        return encoding.equals(ULOG);
    }
}
