package org.skybridge.dds.context;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/**
 * The hosts that a link may talk to. The link's options set them, and ROS 2's variables add peers or narrow the range.
 *
 * @param peers other hosts that are probed and let in, whatever the range
 * @param servers Fast DDS's discovery servers; if there are any, only they are asked, and their hosts are peers
 * @param unusableServers those that the environment names in vain
 */
public record DiscoveryScope(
        Range range, Set<InetAddress> peers, List<InetSocketAddress> servers, List<String> unusableServers) {
    public DiscoveryScope(Range range, Set<InetAddress> peers) {
        this(range, peers, List.of(), List.of());
    }

    /** From narrow to wide. Only the environment can choose {@code OFF}. */
    public enum Range {
        OFF,
        LOCALHOST,
        HOST,
        SUBNET;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static final String RANGE = "range";
    public static final String PEERS = "peers";
    private static final String LOCALHOST_ONLY = "ROS_LOCALHOST_ONLY";
    private static final String DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE";
    private static final String STATIC_PEERS = "ROS_STATIC_PEERS";
    private static final int MAX_PEERS = 256;
    static final Pattern HOST = Pattern.compile("(\\d{1,3}\\.){3}\\d{1,3}|(?=.*[A-Za-z])\\w[\\w.-]*");

    /** Resolves names, so it may block. */
    public static DiscoveryScope of(Map<String, String> options, Map<String, String> environment) {
        Range range = range(options.getOrDefault(RANGE, Range.HOST.word()));
        Range limit = limit(environment.getOrDefault(DISCOVERY_RANGE, "").strip());
        boolean loopbackOnly =
                localhostOnly(environment.getOrDefault(LOCALHOST_ONLY, "").strip());
        if (limit == Range.OFF) {
            return new DiscoveryScope(limit, Set.of());
        }
        String key = options.get(ServerList.KEY);
        ServerList listed = key != null
                ? ServerList.ofKey(key)
                : ServerList.parse(ServerList.VARIABLE, environment.getOrDefault(ServerList.VARIABLE, ""));
        Set<InetSocketAddress> servers = new LinkedHashSet<>();
        List<String> unusable = new ArrayList<>(listed.unusable());
        for (InetSocketAddress server : listed.usable()) {
            InetAddress host = resolve(key != null ? ServerList.KEY : ServerList.VARIABLE, server.getHostString());
            if (loopbackOnly && !host.isLoopbackAddress()) {
                unusable.add(server.getHostString() + ":" + server.getPort());
            } else {
                servers.add(new InetSocketAddress(host, server.getPort()));
            }
        }
        if (loopbackOnly) {
            return new DiscoveryScope(Range.LOCALHOST, Set.of(), List.copyOf(servers), unusable);
        }
        Set<InetAddress> peers = new LinkedHashSet<>();
        servers.forEach(server -> peers.add(server.getAddress()));
        hosts(PEERS, options.getOrDefault(PEERS, "")).forEach(host -> peers.add(resolve(PEERS, host)));
        hosts(STATIC_PEERS, environment.getOrDefault(STATIC_PEERS, ""))
                .forEach(host -> peers.add(resolve(STATIC_PEERS, host)));
        peers.removeIf(InetAddress::isLoopbackAddress);
        return new DiscoveryScope(narrower(range, limit), peers, List.copyOf(servers), unusable);
    }

    public static Range range(String word) {
        return switch (word.strip().toLowerCase(Locale.ROOT)) {
            case "localhost" -> Range.LOCALHOST;
            case "host" -> Range.HOST;
            case "subnet" -> Range.SUBNET;
            default -> throw new RefusedException(Words.unknown(RANGE, word, List.of("localhost", "host", "subnet")));
        };
    }

    public static List<String> hosts(String place, String list) {
        List<String> hosts = Arrays.stream(list.split("[;,\\s]+"))
                .filter(host -> !host.isEmpty())
                .toList();
        if (hosts.size() > MAX_PEERS) {
            throw new RefusedException(place + " lists " + hosts.size() + " hosts; the limit is " + MAX_PEERS);
        }
        for (String host : hosts) {
            if (!HOST.matcher(host).matches()) {
                throw badPeer(place, host, "is not a host name or an IPv4 address without a port");
            }
        }
        return hosts;
    }

    /** Beyond loopback, where every range does. */
    public boolean multicasts() {
        return range == Range.HOST || range == Range.SUBNET;
    }

    public boolean loopbackOnly() {
        return !multicasts() && peers.isEmpty();
    }

    private static Range narrower(Range a, Range b) {
        return a.compareTo(b) < 0 ? a : b;
    }

    private static Range limit(String value) {
        return switch (value.toUpperCase(Locale.ROOT)) {
            case "OFF" -> Range.OFF;
            case "LOCALHOST" -> Range.LOCALHOST;
            case "", "SUBNET", "SYSTEM_DEFAULT" -> Range.SUBNET;
            default ->
                throw new RefusedException(DISCOVERY_RANGE + " is '" + Words.printable(value)
                        + "'; expected OFF, LOCALHOST, SUBNET or SYSTEM_DEFAULT");
        };
    }

    private static boolean localhostOnly(String value) {
        return switch (value) {
            case "1" -> true;
            case "", "0" -> false;
            default ->
                throw new RefusedException(LOCALHOST_ONLY + " is '" + Words.printable(value) + "'; expected 0 or 1");
        };
    }

    private static InetAddress resolve(String place, String host) {
        try {
            return Arrays.stream(InetAddress.getAllByName(host))
                    .filter(a -> a instanceof Inet4Address && !a.isMulticastAddress() && !a.isAnyLocalAddress())
                    .findFirst()
                    .orElseThrow(() -> badPeer(place, host, "is not the IPv4 address of one host"));
        } catch (UnknownHostException e) {
            throw new RefusedException(place + ": cannot resolve '" + host + "'", e);
        }
    }

    private static RefusedException badPeer(String place, String host, String problem) {
        return new RefusedException(place + ": '" + Words.printable(host) + "' " + problem);
    }
}
