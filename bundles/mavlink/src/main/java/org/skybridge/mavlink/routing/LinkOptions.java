package org.skybridge.mavlink.routing;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/**
 * A {@code mavlink} link's own keys.
 *
 * @param group names the redundant links that lead to the same systems; or is empty
 * @param standby whether it is used only while the group's other links are silent
 * @param dedupNs how long a frame that has come before is dropped, or 0
 * @param sniffer the system whose peer gets every frame, or 0
 */
public record LinkOptions(String group, boolean standby, long dedupNs, int sniffer, Filter in, Filter out) {
    public static final Set<String> KEYS = Stream.concat(
                    Stream.of("group", "standby", "dedup", "sniffer"),
                    Stream.of("in", "out").flatMap(Filter::keys))
            .collect(Collectors.toUnmodifiableSet());

    /** Refused if one of the values is wrong. */
    public static LinkOptions of(Map<String, String> options) {
        String standby = options.getOrDefault("standby", "false");
        if (!standby.matches("(?i)true|false")) {
            throw new RefusedException("standby is true or false, not '" + Words.printable(standby) + "'");
        }
        return new LinkOptions(
                options.getOrDefault("group", ""),
                Boolean.parseBoolean(standby),
                options.containsKey("dedup") ? Quantities.durationNs("dedup", options.get("dedup")) : 0,
                options.containsKey("sniffer")
                        ? (int) Quantities.wholeNumber("sniffer", options.get("sniffer"), 1, 255)
                        : 0,
                new Filter(options, "in"),
                new Filter(options, "out"));
    }
}
