package org.skybridge.web.http;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/**
 * The value of the gateway file's key {@code web}.
 *
 * @param listen not yet resolved
 * @param links those whose topics are shown; empty for all
 * @param hosts further names under which viewers reach this host
 * @param origins further sites whose pages may connect
 * @param token what a viewer shows in order to write; empty if none may
 */
public record WebSettings(
        InetSocketAddress listen,
        Set<String> links,
        Set<String> hosts,
        Set<String> origins,
        List<TopicPattern> writable,
        String token) {
    private static final InetSocketAddress DEFAULT_ADDRESS = address("8765");
    private static final Pattern HOST = Pattern.compile("[a-z0-9_.-]{1,253}");
    private static final Pattern ORIGIN =
            Pattern.compile("[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?");
    /** These characters need no escape in an address. */
    private static final Pattern TOKEN = Pattern.compile("[A-Za-z0-9._~-]{16,256}");

    /** Errors are reported through the value, and the result is then of no use. */
    public static WebSettings read(YamlValue value, FileSnapshot files) {
        YamlMap map = value.isMap() ? value.fields().orElse(null) : null;
        if (map == null) {
            InetSocketAddress listen = value.as(WebSettings::address).orElse(DEFAULT_ADDRESS);
            return new WebSettings(listen, Set.of(), Set.of(), Set.of(), List.of(), "");
        }
        map.allow(List.of("listen", "links", "hosts", "origins", "writable", "token_file"));
        if (map.has("writable")) {
            map.require("token_file");
        } else {
            map.report("token_file", "a token is only for writing, so it needs 'writable'; reading takes no token");
        }
        return new WebSettings(
                map.get("listen", WebSettings::address).orElse(DEFAULT_ADDRESS),
                Set.copyOf(list(map, "links", name -> name)),
                Set.copyOf(list(map, "hosts", WebSettings::host)),
                Set.copyOf(list(map, "origins", WebSettings::origin)),
                list(map, "writable", TopicPattern::parse),
                map.get("token_file", path -> token(files, value.resolve(path))).orElse(""));
    }

    private static <T> List<T> list(YamlMap map, String key, Function<String, T> reader) {
        return map.get(key).map(value -> value.oneOrMore(reader)).orElse(List.of());
    }

    private static InetSocketAddress address(String text) {
        try {
            return new LinkUri("http", text, Map.of()).hostAndPort();
        } catch (RefusedException e) {
            throw new RefusedException(
                    "'" + text
                            + "' is not [HOST:]PORT, such as 8765, 0.0.0.0:8765 or [::1]:8765, with a port from 1 to 65535",
                    e);
        }
    }

    private static String host(String text) {
        String name = text.toLowerCase(Locale.ROOT);
        if (!HOST.matcher(name).matches()) {
            throw new RefusedException("'" + text + "' is not a host's name, such as drone.example.org, with no port");
        }
        return name;
    }

    /** As browsers send it: in lower case, with no final slash, and with no port where that is the scheme's own. */
    private static String origin(String text) {
        String origin = text.toLowerCase(Locale.ROOT)
                .replaceFirst("/$", "")
                .replaceFirst("^(http://.*):80$", "$1")
                .replaceFirst("^(https://.*):443$", "$1");
        if (!ORIGIN.matcher(origin).matches()) {
            throw new RefusedException("'" + text + "' is not an origin, such as https://example.org or"
                    + " http://localhost:8080, with no path or wildcard");
        }
        return origin;
    }

    private static String token(FileSnapshot files, java.nio.file.Path file) {
        String token = files.read(file).strip();
        if (!TOKEN.matcher(token).matches()) {
            throw new RefusedException(file + " must hold one token of 16 to 256 letters, digits or . _ ~ -;"
                    + " 'openssl rand -hex 16' makes one");
        }
        return token;
    }

    public boolean shows(String link) {
        return links.isEmpty() || links.contains(link);
    }

    public boolean isWritable(String name) {
        return writable.stream().anyMatch(pattern -> pattern.matches(name));
    }

    /** Without the token. */
    @Override
    public String toString() {
        return listen.toString();
    }
}
