package org.skybridge.dds.wire;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;

/**
 * What a participant announces of itself.
 *
 * @param domain {@link #NO_DOMAIN} if it does not say
 * @param facts its host, process, enclave and {@link #ROLE}, as far as it tells
 */
public record ParticipantData(
        Guid guid,
        int domain,
        String domainTag,
        String name,
        long leaseNs,
        List<InetSocketAddress> discoveryLocators,
        List<InetSocketAddress> userLocators,
        Map<String, String> facts,
        Mark mark) {
    public static final int NO_DOMAIN = -1;

    /** The fact that says what it is to a discovery server: such as {@code server} or {@code client}. */
    public static final String ROLE = "role";

    private static final String ROLE_PROPERTY = "PARTICIPANT_TYPE";

    private static final long DEFAULT_LEASE_NS = 100 * Rtps.SECOND_NS;
    /** Both ends of SPDP, and of SEDP for publications and subscriptions, and the writer of liveliness. */
    private static final int OWN_BUILTIN_ENDPOINTS = 0x43f;

    private static final Map<String, String> FACT_OF_PROPERTY = Map.of(
            "__Hostname", "host",
            "__ProcessName", "process",
            "__Pid", "pid",
            "fastdds.physical_data.host", "host",
            "fastdds.physical_data.process", "pid");

    /** Null if it is malformed, or cannot be reached by UDP over IPv4. */
    public static @Nullable ParticipantData read(CacheChange change, Guid sender) {
        Guid guid = sender;
        int domain = NO_DOMAIN;
        String tag = "";
        String name = "";
        long leaseNs = DEFAULT_LEASE_NS;
        List<InetSocketAddress> discovery = new ArrayList<>();
        List<InetSocketAddress> user = new ArrayList<>();
        Map<String, String> facts = new TreeMap<>();
        Mark mark = Mark.NONE;
        ParameterReader list = ParameterReader.of(change);
        while (list.next()) {
            switch (list.id()) {
                case ParameterReader.PARTICIPANT_GUID -> guid = list.guid();
                case ParameterReader.DOMAIN -> domain = list.i32();
                case ParameterReader.DOMAIN_TAG -> tag = shown(list.text());
                case ParameterReader.NAME -> name = shown(list.text());
                case ParameterReader.LEASE -> leaseNs = list.durationNs();
                case ParameterReader.DISCOVERY_UNICAST -> list.addLocator(discovery);
                case ParameterReader.DEFAULT_UNICAST -> list.addLocator(user);
                case ParameterReader.USER_DATA -> {
                    String userData = list.text();
                    facts.put("enclave", shown(UserData.value(userData, "enclave")));
                    mark = UserData.mark(userData);
                }
                case ParameterReader.PROPERTIES -> addFacts(list.texts(2), facts);
                default -> {
                    if (list.mustBeUnderstood()) {
                        return null;
                    }
                }
            }
        }
        if (list.malformed() || !sender.equals(guid) || discovery.isEmpty()) {
            return null;
        }
        facts.values().removeIf(String::isEmpty);
        return new ParticipantData(
                sender, domain, tag, name, leaseNs, discovery, user.isEmpty() ? discovery : user, facts, mark);
    }

    public boolean isServer() {
        return List.of("server", "backup").contains(facts.getOrDefault(ROLE, ""));
    }

    public ParameterWriter write() {
        String role = facts.get(ROLE);
        // A discovery server ignores a participant that names any other vendor here.
        ParameterWriter list = new ParameterWriter()
                .versionAndVendor(role == null ? Rtps.VENDOR_UNREGISTERED : Rtps.VENDOR_FAST_DDS)
                .guid(ParameterReader.PARTICIPANT_GUID, guid)
                .numbers(ParameterReader.BUILTIN_ENDPOINTS, OWN_BUILTIN_ENDPOINTS)
                .numbers(ParameterReader.DOMAIN, domain)
                .numbers(ParameterReader.LEASE, (int) (leaseNs / Rtps.SECOND_NS), 0)
                .string(ParameterReader.NAME, name);
        if (role != null) {
            list.properties(List.of(ROLE_PROPERTY, role.toUpperCase(Locale.ROOT), "DS_VERSION", "2.0"));
        }
        discoveryLocators.forEach(locator -> list.locator(ParameterReader.DISCOVERY_UNICAST, locator));
        userLocators.forEach(locator -> list.locator(ParameterReader.DEFAULT_UNICAST, locator));
        return mark.equals(Mark.NONE) ? list : list.bytes(ParameterReader.USER_DATA, UserData.ofMark(mark));
    }

    private static void addFacts(List<String> properties, Map<String, String> facts) {
        for (int i = 0; i + 1 < properties.size(); i += 2) {
            String fact = FACT_OF_PROPERTY.get(properties.get(i));
            if (fact != null) {
                facts.put(fact, shown(properties.get(i + 1)));
            } else if (properties.get(i).equals(ROLE_PROPERTY)
                    && !properties.get(i + 1).equals("SIMPLE")) {
                facts.put(ROLE, shown(properties.get(i + 1)).toLowerCase(Locale.ROOT));
            }
        }
    }

    private static String shown(String text) {
        return Words.printable(text.substring(0, Math.min(text.length(), Topic.MAX_NAME)));
    }
}
