package org.skybridge.dds.context;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.skybridge.internal.text.Words;

/**
 * What the environment says of the ROS 2 installation beside the gateway.
 *
 * @param setsDomain it is {@code ROS_DOMAIN_ID} that set the link's own domain
 * @param isIronOrLater by {@code ROS_DISTRO}
 * @param ignored the settings that a program on Fast DDS, such as MicroXRCEAgent, would follow and the gateway does not
 */
public record RosEnvironment(boolean setsDomain, boolean isIronOrLater, List<Findings.Problem> ignored) {
    public static final RosEnvironment EMPTY = new RosEnvironment(false, false, List.of());

    private static final String PROFILES =
            "the gateway reads no Fast DDS profiles, so their transports, peers, servers and QoS do not apply to it";
    private static final String PROFILES_ADVICE =
            "say what is needed in the link's range, peers and discovery_server, or a route's qos; nodes must keep UDP";

    /** It looks for files in the working folder, so it may block. */
    public static RosEnvironment of(Map<String, String> variables, boolean linkHasDomain, DiscoveryScope scope) {
        List<Findings.Problem> ignored = new ArrayList<>();
        for (String name : List.of("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")) {
            ignoreUnless(variables, name, Set.of(), PROFILES, PROFILES_ADVICE, ignored);
        }
        for (String file : List.of("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")) {
            if (!value(variables, "SKIP_DEFAULT_XML_FILE").equals("1") && Files.exists(Path.of(file))) {
                ignored.add(problem(file, "the working folder has " + file + ", but " + PROFILES, PROFILES_ADVICE));
            }
        }
        ignoreUnless(
                variables,
                "FASTDDS_BUILTIN_TRANSPORTS",
                Set.of("default", "udpv4"),
                "the gateway speaks only UDP over IPv4, so it cannot reach nodes that use TCP, IPv6 or shared memory alone",
                "run the nodes that talk to devices with DEFAULT or UDPv4",
                ignored);
        ignoreUnless(
                variables,
                "ROS_SECURITY_ENABLE",
                Set.of("false"),
                "the gateway has no DDS Security: secured nodes do not match it, and any other node in range does",
                "run the nodes that talk to devices without security, and keep the link's range narrow",
                ignored);
        for (String name : List.of("FASTDDS_ENVIRONMENT_FILE", "ROS2_EASY_MODE")) {
            ignoreUnless(
                    variables,
                    name,
                    Set.of(),
                    "the gateway does not take discovery servers from it",
                    "name the server in ROS_DISCOVERY_SERVER or the link's discovery_server",
                    ignored);
        }
        for (String server : scope.unusableServers()) {
            ignored.add(problem(
                    ServerList.VARIABLE + " " + server,
                    "the discovery server " + server + " is not used: the gateway reaches servers by UDP over IPv4,"
                            + " and with ROS_LOCALHOST_ONLY=1 only on loopback",
                    "let the server listen on such an address, and name that one"));
        }
        // Releases are named in the order of the alphabet, and Rolling is the newest.
        return new RosEnvironment(
                !linkHasDomain && !value(variables, "ROS_DOMAIN_ID").isEmpty(),
                value(variables, "ROS_DISTRO").toLowerCase(Locale.ROOT).compareTo("i") > 0,
                ignored);
    }

    private static void ignoreUnless(
            Map<String, String> variables,
            String name,
            Set<String> harmless,
            String effect,
            String advice,
            List<Findings.Problem> ignored) {
        String value = value(variables, name);
        // Fast DDS takes options for its transports after a question mark.
        if (!value.isEmpty()
                && !harmless.contains(value.toLowerCase(Locale.ROOT).replaceFirst("\\?.*", ""))) {
            ignored.add(problem(
                    name,
                    name + " is '" + Words.printable(value) + "', but " + effect,
                    advice + "; then unset it for the gateway"));
        }
    }

    private static Findings.Problem problem(String subject, String problem, String advice) {
        return new Findings.Problem("ignored_setting", subject, problem, advice);
    }

    private static String value(Map<String, String> variables, String name) {
        return variables.getOrDefault(name, "").strip();
    }
}
