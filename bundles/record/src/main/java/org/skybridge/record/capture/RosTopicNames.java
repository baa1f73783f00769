package org.skybridge.record.capture;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The names that topics have in one file. {@code ros2 bag play} ends at a name that ROS 2 does not allow, and publishes
 * each name with one type, so such topics are written under another.
 */
final class RosTopicNames {
    private static final int MAX_LENGTH = 240;

    private final Map<String, List<String>> owners = new HashMap<>();

    String of(String topic, String type) {
        String valid = topic.replaceAll("[^A-Za-z0-9_/]", "_").replaceAll("(^|/)(?=[0-9])|(/)(?=/|$)", "$1$2_");
        valid = valid.substring(0, Math.min(valid.length(), MAX_LENGTH)).replaceFirst("^$|/$", "_");
        List<String> owner = List.of(topic, type);
        String name = valid;
        for (int number = 2; !owners.computeIfAbsent(name, free -> owner).equals(owner); number++) {
            name = valid + "_" + number;
        }
        return name;
    }
}
