package org.skybridge.dds.context;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/**
 * Discovery servers as Fast DDS lists them: {@code host}, {@code host:port} or {@code UDPv4:[host]:port}, separated by
 * semicolons. An empty place only numbers the servers after it, which nothing here depends on.
 *
 * @param usable not resolved yet
 * @param unusable those on TCP or IPv6
 */
public record ServerList(List<InetSocketAddress> usable, List<String> unusable) {
    public static final String KEY = "discovery_server";
    static final String VARIABLE = "ROS_DISCOVERY_SERVER";

    private static final int DEFAULT_PORT = 11811;
    private static final int MAX_SERVERS = 256;
    private static final Pattern UDP_V4 = Pattern.compile("(?i)(?:UDPv4?:\\[([\\w.-]*)]|([\\w.-]*))(?::(\\d{1,5})?)?");
    private static final Pattern OTHER = Pattern.compile("(?i)(TCPv|UDPv6)\\S+|\\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:\\]]*");

    /** The link's key. {@code none} lists no server, whatever the environment says. */
    public static ServerList ofKey(String text) {
        ServerList list = parse(KEY, text.strip().equalsIgnoreCase("none") ? "" : text);
        if (!list.unusable.isEmpty()) {
            throw new RefusedException(KEY + ": '" + list.unusable.get(0) + "' is not on UDP over IPv4");
        }
        return list;
    }

    static ServerList parse(String place, String text) {
        ServerList list = new ServerList(new ArrayList<>(), new ArrayList<>());
        text.replace(';', '\n')
                .lines()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .forEach(entry -> list.add(place, entry));
        if (list.usable.size() + list.unusable.size() > MAX_SERVERS) {
            throw new RefusedException(place + " lists more than " + MAX_SERVERS + " servers");
        }
        return list;
    }

    private void add(String place, String entry) {
        Matcher parts = UDP_V4.matcher(entry);
        if (parts.matches()) {
            String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
            int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
            host = host.isEmpty() || host.equals("0.0.0.0") ? "127.0.0.1" : host;
            if (port > 0 && port <= 0xffff && DiscoveryScope.HOST.matcher(host).matches()) {
                usable.add(InetSocketAddress.createUnresolved(host, port));
                return;
            }
        } else if (OTHER.matcher(entry).matches()) {
            unusable.add(Words.printable(entry));
            return;
        }
        throw new RefusedException(
                place + ": '" + Words.printable(entry) + "' is not a server such as 192.168.1.5:11811");
    }
}
