package org.skybridge.xrce.agent.options;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.entity.Profiles;
import org.skybridge.xrce.wire.Xrce;

/**
 * The settings of an {@code xrce-agent} link.
 *
 * @param history the slots that every device's reliable input stream has, which the protocol does not announce
 * @param domainOverride the domain of a device that asks for 255
 * @param clockTopic the topic whose time devices are given, or empty for this host's
 * @param discoveryPort where clients that look for an agent are answered, or 0 for nowhere
 */
public record AgentOptions(
        long sessionTimeoutNs,
        int history,
        Profiles profiles,
        @Nullable Integer domainOverride,
        boolean linkHasDomain,
        DeviceAllowList allowList,
        List<RemapRule> remaps,
        String clockTopic,
        int discoveryPort) {
    public static final int MAX_HISTORY = 256;
    public static final String REFS = "refs";
    private static final String DEVICES = "devices";
    private static final String REMAP = "remap";
    private static final String CLOCK = "clock";
    private static final String DISCOVERY = "discovery";
    private static final String SESSION_TIMEOUT = "session_timeout";
    private static final String STREAM_HISTORY = "stream_history";

    /** Each option, with what refuses a wrong value. The file of {@code refs} is read only when the link starts. */
    public static final Map<String, Consumer<String>> CHECKS = Map.of(
            REFS, file -> {},
            SESSION_TIMEOUT, AgentOptions::timeoutNs,
            STREAM_HISTORY, AgentOptions::history,
            DEVICES, AgentOptions::checkDevices,
            REMAP, AgentOptions::remaps,
            CLOCK, AgentOptions::clockTopic,
            DISCOVERY, AgentOptions::discoveryPort);

    private static final int DEFAULT_DISCOVERY_PORT = 7400;
    private static final String DOMAIN_OVERRIDE = "XRCE_DOMAIN_ID_OVERRIDE";
    private static final long LONGEST_TIMEOUT_SECONDS = 365 * 86_400;

    /** Blocks. */
    public static AgentOptions of(LinkSpec link, Map<String, String> environment) {
        String override = environment.getOrDefault(DOMAIN_OVERRIDE, "");
        return new AgentOptions(
                timeoutNs(link.options().getOrDefault(SESSION_TIMEOUT, "60")),
                history(link.options().getOrDefault(STREAM_HISTORY, "4")),
                new Profiles(link.options().get(REFS)),
                override.isBlank()
                        ? null
                        : (int) Quantities.wholeNumber(DOMAIN_OVERRIDE, override, 0, Topic.MAX_DOMAIN),
                link.domain() != null,
                new DeviceAllowList(list(link.options().getOrDefault(DEVICES, ""), DeviceAllowList::entry)),
                remaps(link.options().getOrDefault(REMAP, "")),
                clockTopic(link.options().getOrDefault(CLOCK, "system")),
                discoveryPort(link.options().getOrDefault(DISCOVERY, "false")));
    }

    /** The items of a list, which the gateway file joins with semicolons. */
    private static <T> List<T> list(String value, Function<String, T> parser) {
        return value.isEmpty()
                ? List.of()
                : Stream.of(value.split(";", -1)).map(String::strip).map(parser).toList();
    }

    private static void checkDevices(String value) {
        if (list(value, DeviceAllowList::entry).isEmpty()) {
            throw new RefusedException("devices lists none; leave it out to admit all");
        }
    }

    public static List<RemapRule> remaps(String value) {
        return list(value, RemapRule::parse);
    }

    private static int discoveryPort(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "false" -> 0;
            case "true" -> DEFAULT_DISCOVERY_PORT;
            default -> (int) Quantities.wholeNumber(DISCOVERY + " (true, false, or a port)", value, 1, 65_535);
        };
    }

    private static long timeoutNs(String value) {
        if (value.strip().equalsIgnoreCase("never")) {
            return Xrce.NEVER;
        }
        return Quantities.wholeNumber(SESSION_TIMEOUT + " (seconds, or never)", value, 1, LONGEST_TIMEOUT_SECONDS)
                * Xrce.SECOND_NS;
    }

    private static int history(String value) {
        return (int) Quantities.wholeNumber(STREAM_HISTORY, value, 1, MAX_HISTORY);
    }

    private static String clockTopic(String value) {
        if (value.equalsIgnoreCase("system")) {
            return "";
        }
        if (value.length() < 2
                || value.length() > Topic.MAX_NAME
                || !RemapRule.ABSOLUTE.matcher(value).matches()) {
            throw new RefusedException(
                    CLOCK + " is 'system' or a topic such as /clock, not '" + Words.printable(value) + "'");
        }
        return value;
    }
}
