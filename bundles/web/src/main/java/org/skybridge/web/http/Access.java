package org.skybridge.web.http;

import io.netty.util.NetUtil;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/**
 * Decides who may connect. Any page that the user has open can dial this host, so listening on loopback is not enough.
 * The methods refuse with words that say what to change.
 */
public final class Access {
    /** Foxglove's and Lichtblick's sites, and their desktop apps. A sandboxed page sends {@code null}, which is not among them. */
    private static final Set<String> VIEWER_APPS =
            Set.of("https://app.foxglove.dev", "https://lichtblick-suite.github.io", "file://");

    private final WebSettings settings;
    private final Set<String> names = new HashSet<>();

    public Access(WebSettings settings, String hostName) {
        this.settings = settings;
        names.addAll(settings.hosts());
        Stream.of("localhost", hostName, hostName + ".local", settings.listen().getHostString())
                .forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
    }

    /** A foreign site can point its own name at this host, and then pass for the page. It cannot do so with an address. */
    void checkHost(String header) {
        String name = header.toLowerCase(Locale.ROOT).replaceFirst(":\\d*$", "");
        if (!names.contains(name) && !NetUtil.isValidIpV4Address(name) && !NetUtil.isValidIpV6Address(name)) {
            throw new RefusedException("the gateway does not go by the name '" + name
                    + "'; use its IP address, or add the name to 'hosts' under 'web' in the gateway file");
        }
    }

    /** Programs other than browsers send no origin. */
    void checkOrigin(@Nullable String header, String host) {
        String origin = header == null ? null : header.toLowerCase(Locale.ROOT);
        if (origin != null
                && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host)
                && !VIEWER_APPS.contains(origin)
                && !settings.origins().contains(origin)) {
            throw new RefusedException("pages from '" + origin
                    + "' may not connect; if that site is yours, add it to 'origins' under 'web' in the gateway file");
        }
    }

    /** False if the viewer has shown no token. A wrong one is refused, so that its owner does not believe that it works. */
    boolean mayWrite(@Nullable String token) {
        if (token == null) {
            return false;
        }
        if (settings.token().isEmpty()) {
            throw new RefusedException(
                    "the gateway is read-only and takes no token; leave it out, or set 'writable' and"
                            + " 'token_file' under 'web' in the gateway file");
        }
        if (!MessageDigest.isEqual(
                token.getBytes(StandardCharsets.UTF_8), settings.token().getBytes(StandardCharsets.UTF_8))) {
            throw new RefusedException("the token is not the one in 'token_file'");
        }
        return true;
    }
}
