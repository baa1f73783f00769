package org.skybridge.bridge.compile;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/**
 * One entry of PX4's {@code dds_topics.yaml}.
 *
 * @param published whether the autopilot sends it
 * @param name with its instance, and without namespace or version
 */
public record Px4Topic(boolean published, String name, String type, long intervalNs, String place) {
    private static final String PUBLICATIONS = "publications";
    private static final List<String> LISTS = List.of(PUBLICATIONS, "subscriptions", "subscriptions_multi");
    // The last three steer uORB and Zenoh inside the firmware, and change nothing that crosses.
    private static final List<String> KEYS =
            List.of("topic", "type", "rate_limit", "instance", "route_field", "max_instances", "options");
    private static final Pattern NAME = Pattern.compile("/\\w[\\w/]{0,125}(?<!/)");

    public static boolean isTable(YamlMap top) {
        return !top.has("links") && LISTS.stream().anyMatch(top::has);
    }

    static List<Px4Topic> readTable(YamlMap top) {
        top.allow(LISTS);
        List<Px4Topic> topics = new ArrayList<>();
        boolean hasEntries = false;
        for (String list : LISTS) {
            for (YamlValue entry : top.get(list)
                    .filter(value -> !value.isBlank())
                    .map(YamlValue::list)
                    .orElse(List.of())) {
                hasEntries = true;
                entry.fields()
                        .flatMap(fields -> read(fields, list.equals(PUBLICATIONS)))
                        .ifPresent(topics::add);
            }
        }
        if (!hasEntries) {
            top.map().report("the table lists no topic");
        }
        return topics;
    }

    private static Optional<Px4Topic> read(YamlMap fields, boolean published) {
        fields.allow(KEYS);
        Optional<String> name = fields.require("topic", Px4Topic::checkName);
        Optional<String> type = fields.require("type", Scalars::type);
        long intervalNs = fields.get("rate_limit", Scalars::px4IntervalNs).orElse(0L);
        String instance = fields.get("instance", text -> Scalars.integer(text, "instance", 0, 255))
                .map(String::valueOf)
                .orElse("");
        if (name.isEmpty() || type.isEmpty()) {
            return Optional.empty();
        }
        String place = fields.map().place();
        // The firmware reads a rate and an instance only for what it publishes.
        return Optional.of(
                published
                        ? new Px4Topic(true, name.get() + instance, type.get(), intervalNs, place)
                        : new Px4Topic(false, name.get(), type.get(), 0, place));
    }

    private static String checkName(String text) {
        if (!NAME.matcher(text).matches() || text.contains("//")) {
            throw new RefusedException("'" + text + "' is not a topic name such as /fmu/out/vehicle_status");
        }
        return text;
    }
}
