package org.skybridge.api.plan;

import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/**
 * A link's address: {@code scheme://host:port?key=value&...} or {@code scheme:path?key=value&...}.
 *
 * @param target what lies between the scheme and the parameters, without {@code //} and with %-escapes undone
 */
public record LinkUri(String scheme, String target, Map<String, String> parameters) {
    /** Parameters that the link reads, whatever the transport. */
    public static final Set<String> LINK_PARAMETERS = Set.of("framing", "pace");

    private static final Pattern FORM = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?://)?([^?]*)(?:\\?(.*))?");
    private static final Pattern HOST_PORT = Pattern.compile("(?:(?:\\[(.+)]|([^:/\\[\\]\\s]*)):)?(\\d{1,5})/?");

    public LinkUri {
        parameters = Collections.unmodifiableMap(new TreeMap<>(parameters));
    }

    /** Refused, with the reason, if the text is not an address. */
    public static LinkUri parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new RefusedException("'" + text + "' has no scheme; write it like serial:/dev/ttyACM0?baud=921600"
                    + " or udp-listen://127.0.0.1:8888");
        }
        Map<String, String> parameters = new TreeMap<>();
        for (String pair : Objects.requireNonNullElse(parts.group(3), "").split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            int equals = pair.indexOf('=');
            if (equals <= 0) {
                throw new RefusedException("'" + pair + "' in '" + text + "' is not of the form key=value");
            }
            String key = pair.substring(0, equals).toLowerCase(Locale.ROOT);
            if (parameters.put(key, unescape(pair.substring(equals + 1))) != null) {
                throw new RefusedException("'" + key + "' is given twice in '" + text + "'");
            }
        }
        return new LinkUri(parts.group(1).toLowerCase(Locale.ROOT), unescape(parts.group(2)), parameters);
    }

    /** The target as an unresolved host and port. With no host it is the IPv4 loopback address. */
    public InetSocketAddress hostAndPort() {
        Matcher parts = HOST_PORT.matcher(target);
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port > 65535) {
            throw new RefusedException("'" + this + "' needs HOST:PORT with a port from 1 to 65535,"
                    + " and brackets around an IPv6 address");
        }
        String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
        return InetSocketAddress.createUnresolved(host == null || host.isEmpty() ? "127.0.0.1" : host, port);
    }

    /** Refuses any parameter that is neither the link's nor one of these. */
    public void allowParameters(String... own) {
        Set<String> valid = new TreeSet<>(LINK_PARAMETERS);
        valid.addAll(List.of(own));
        for (String key : parameters.keySet()) {
            if (!valid.contains(key)) {
                throw new RefusedException(Words.unknown(scheme + " parameter", key, valid));
            }
        }
    }

    public LinkUri with(String key, String value) {
        Map<String, String> changed = new TreeMap<>(parameters);
        changed.put(key, value);
        return new LinkUri(scheme, target, changed);
    }

    /** Text that {@link #parse} reads back. */
    @Override
    public String toString() {
        String query = parameters.entrySet().stream()
                .map(p -> p.getKey() + "=" + escape(p.getValue()).replace("&", "%26"))
                .collect(Collectors.joining("&"));
        return scheme
                + (target.startsWith("/") && !target.startsWith("//") ? ":" : "://")
                + escape(target)
                + (query.isEmpty() ? "" : "?" + query);
    }

    private static String escape(String text) {
        return text.replace("%", "%25").replace("?", "%3F").replace(" ", "%20");
    }

    private static String unescape(String text) {
        try {
            String plain = URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
            if (plain.chars().anyMatch(Character::isISOControl)) {
                throw new RefusedException("'" + Words.printable(text) + "' has a control character");
            }
            return plain;
        } catch (IllegalArgumentException e) {
            throw new RefusedException("'" + text + "' has a broken escape; write a percent sign as %25", e);
        }
    }
}
