package org.skybridge.api.plan;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which topics and services command a vehicle. Each of them reaches one vehicle only, and a replay leaves them
 * out. They are PX4's and ArduPilot's, and those that the user adds; each in any namespace.
 *
 * @param added patterns that start with a slash
 */
public record Commands(List<TopicPattern> added) {
    private static final List<TopicPattern> BUILT_IN = Stream.of(
                    "/fmu/in/**",
                    "/fmu/vehicle_command",
                    "/ap/**/cmd_*",
                    "/ap/**/joy",
                    "/ap/**/tf",
                    "/ap/**/arm_motors",
                    "/ap/**/mode_switch",
                    "/ap/**/prearm_check",
                    "/ap/**/takeoff",
                    "/ap/**/*et_parameters")
            .map(TopicPattern::parse)
            .toList();

    public static final Commands DEFAULT = new Commands(List.of());

    public Commands {
        added = List.copyOf(added);
    }

    /** Reads a pattern as a user writes it, with or without its leading slash. */
    public static TopicPattern parse(String text) {
        return TopicPattern.parse(text.startsWith("/") ? text : "/" + text);
    }

    public boolean includes(String name) {
        return vehicleOf(name) != null;
    }

    /**
     * What a command's name has in common with its vehicle's other names: its namespace, and the segment that follows.
     * For {@code /uav1/fmu/in/trajectory_setpoint} that is {@code /uav1/fmu}. Null if the name is no command's.
     */
    public @Nullable String vehicleOf(String name) {
        String rooted = name.startsWith("/") ? name : "/" + name;
        for (int slash = 0; slash >= 0; slash = rooted.indexOf('/', slash + 1)) {
            String tail = rooted.substring(slash);
            if (anyMatches(BUILT_IN, tail) || anyMatches(added, tail)) {
                int end = rooted.indexOf('/', slash + 1);
                return end < 0 ? name : rooted.substring(rooted.length() - name.length(), end);
            }
        }
        return null;
    }

    private static boolean anyMatches(List<TopicPattern> patterns, String name) {
        for (TopicPattern pattern : patterns) {
            if (pattern.matches(name)) {
                return true;
            }
        }
        return false;
    }
}
