package org.skybridge.api.topic;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ROS 2's spelling of names in DDS, which XRCE and rmw_zenoh share. Names that are not ROS's pass through. */
public final class RosNames {
    /** Marks a DDS name that starts with a slash, which would otherwise pass for a ROS name. */
    private static final String VERBATIM = "dds:";

    private static final Pattern DDS_TYPE = Pattern.compile("(\\w+)::(\\w+)::dds_::(\\w+)_");
    private static final Pattern ROS_TYPE = Pattern.compile("(\\w+)/(\\w+)/(\\w+)");

    private RosNames() {}

    /** {@code rt/a/b} becomes {@code /a/b}. */
    public static String topicFromDds(String name) {
        if (name.startsWith("rt/")) {
            return name.substring(2);
        }
        return name.startsWith("/") || name.startsWith(VERBATIM) ? VERBATIM + name : name;
    }

    public static String topicToDds(String name) {
        if (name.startsWith(VERBATIM)) {
            return name.substring(VERBATIM.length());
        }
        return name.startsWith("/") ? "rt" + name : name;
    }

    /** {@code pkg::msg::dds_::T_} becomes {@code pkg/msg/T}. */
    public static String typeFromDds(String type) {
        Matcher parts = DDS_TYPE.matcher(type);
        return parts.matches() ? parts.replaceFirst("$1/$2/$3") : type;
    }

    public static String typeToDds(String type) {
        Matcher parts = ROS_TYPE.matcher(type);
        return parts.matches() ? parts.replaceFirst("$1::$2::dds_::$3_") : type;
    }
}
