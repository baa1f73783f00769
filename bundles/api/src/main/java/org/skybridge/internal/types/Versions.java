package org.skybridge.internal.types;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.types.MessageType;

/** What a topic's name says of its type's {@code MESSAGE_VERSION}. PX4 appends {@code _vN} for each version above 0. */
public final class Versions {
    /** The name says nothing. */
    public static final int UNKNOWN = -1;

    public static final String PX4 = "px4_msgs/";

    private static final Pattern SUFFIX = Pattern.compile("_v([1-9]\\d{0,8})$");
    private static final Pattern FIRMWARE_TOPIC = Pattern.compile("(?:^|/)fmu/(?:in|out)/[^/]+$");

    private Versions() {}

    /** A name with no suffix stands for version 0 only among the firmware's own topics, since users rename topics. */
    public static int of(String topic) {
        Matcher suffix = SUFFIX.matcher(topic);
        if (suffix.find()) {
            return Integer.parseInt(suffix.group(1));
        }
        return FIRMWARE_TOPIC.matcher(topic).find() ? 0 : UNKNOWN;
    }

    /** The same topic's name in another version. */
    public static String named(String topic, int version) {
        return SUFFIX.matcher(topic).replaceFirst("") + (version == 0 ? "" : "_v" + version);
    }

    /** Whether the names of this type's topics carry its version. For other types, {@code _v2} is part of the name. */
    public static boolean areNamed(MessageType type) {
        return type.version() > 0 || type.name().startsWith(PX4);
    }

    /** Whether the definition can be that of a topic with this name. */
    public static boolean allow(MessageType type, String topic) {
        int version = of(topic);
        return version == UNKNOWN || version == type.version() || !areNamed(type);
    }
}
