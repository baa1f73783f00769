package org.skybridge.record.mcap;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Qos;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** The YAML in which {@code ros2 bag} keeps a topic's QoS. Policies are rmw's numbers, or since Jazzy their names. */
public final class QosProfiles {
    public static final String KEY = "offered_qos_profiles";

    private static final int LONGEST = 16_384;
    private static final String PROFILE = """
            - history: 1
              depth: %s
              reliability: %s
              durability: %s
              deadline: {sec: 0, nsec: 0}
              lifespan: {sec: 0, nsec: 0}
              liveliness: 1
              liveliness_lease_duration: {sec: 0, nsec: 0}
              avoid_ros_namespace_conventions: false
            """;

    private QosProfiles() {}

    public static String format(Qos qos) {
        return PROFILE.formatted(qos.depth(), qos.reliable() ? 1 : 2, qos.durable() ? 1 : 2);
    }

    /** The first publisher's, or ROS 2's default where the text gives none. */
    public static Qos parse(String text) {
        Object profiles;
        try {
            profiles =
                    new Load(LoadSettings.builder().setCodePointLimit(LONGEST).build()).loadFromString(text);
        } catch (YamlEngineException | StackOverflowError unreadable) {
            return Qos.DEFAULT;
        }
        if (!(profiles instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof Map<?, ?> first)) {
            return Qos.DEFAULT;
        }
        return new Qos(
                !is(first.get("reliability"), 2, "best_effort"),
                is(first.get("durability"), 1, "transient_local"),
                first.get("depth") instanceof Integer depth && depth > 0 ? depth : Qos.DEFAULT.depth());
    }

    private static boolean is(@Nullable Object policy, Integer number, String name) {
        return number.equals(policy) || name.equals(policy);
    }
}
