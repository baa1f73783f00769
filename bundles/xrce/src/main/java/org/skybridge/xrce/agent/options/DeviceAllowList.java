package org.skybridge.xrce.agent.options;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/** The devices that a link admits, each as {@code [ADDRESS] [key N] [as /NAMESPACE]}. With no entry, it admits all. */
public record DeviceAllowList(List<Entry> entries) {
    /** The words that a host's address or a serial port may be followed by. */
    private static final Pattern FORM =
            Pattern.compile("(?i)(?:(?!key\\s|as\\s)(\\S+)\\s*)?(?:\\bkey\\s+(\\S+)\\s*)?(?:\\bas\\s+(\\S+))?");

    private static final String OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";

    /** Only literals, so that no name is ever looked up. */
    private static final Pattern NETWORK = Pattern.compile("(?:((?:" + OCTET + "\\.){3}" + OCTET
            + ")|\\[?([0-9A-Fa-f]*:[0-9A-Fa-f:.]+)(?:%[^\\]/]+)?]?)(?:/([0-9]{1,3}))?");

    /**
     * One line of the list.
     *
     * @param key 0 for any
     */
    record Entry(Predicate<String> host, int key, String namespace) {}

    /** The namespace that the first fitting entry gives, which may be empty; null if the device is not admitted. */
    public @Nullable String admit(String address, int key) {
        for (Entry entry : entries) {
            if ((entry.key() == 0 || entry.key() == key) && entry.host().test(HostFairness.host(address))) {
                return entry.namespace();
            }
        }
        return entries.isEmpty() ? "" : null;
    }

    static Entry entry(String text) {
        Matcher parts = FORM.matcher(text);
        if (text.length() > Topic.MAX_NAME || !parts.matches() || (parts.group(1) == null && parts.group(2) == null)) {
            throw refusal(text, "is not of the form ADDRESS, key N or both, then optionally: as /NAMESPACE");
        }
        String namespace = "/" + Objects.requireNonNullElse(parts.group(3), "").replaceAll("^/|/$", "");
        if (!RemapRule.ABSOLUTE.matcher(namespace).matches()) {
            throw refusal(text, "has no ROS namespace: each part has letters, digits and _, and starts with no digit");
        }
        return new Entry(
                parts.group(1) == null ? any -> true : hosts(text, parts.group(1)),
                parts.group(2) == null
                        ? 0
                        : (int) Quantities.wholeNumber("a device's key", parts.group(2), 1, 0xFFFF_FFFFL),
                namespace.equals("/") ? "" : namespace);
    }

    private static Predicate<String> hosts(String text, String address) {
        if (address.startsWith("/")) {
            return address::equals;
        }
        byte[] network = literal(address);
        int slash = address.indexOf('/');
        int bits = slash < 0 || network.length == 0
                ? network.length * Byte.SIZE
                : Integer.parseInt(address.substring(slash + 1));
        if (network.length == 0 || bits > network.length * Byte.SIZE) {
            throw refusal(text, "names no IP address, network (10.0.0.0/24) or serial port; leave out any port number");
        }
        int hostBits = network.length * Byte.SIZE - bits;
        BigInteger wanted = new BigInteger(1, network).shiftRight(hostBits);
        return host -> {
            byte[] bytes = literal(host);
            return bytes.length == network.length
                    && new BigInteger(1, bytes).shiftRight(hostBits).equals(wanted);
        };
    }

    /** Empty if the text is no address. */
    private static byte[] literal(String text) {
        Matcher parts = NETWORK.matcher(text);
        try {
            return parts.matches()
                    ? InetAddress.getByName(parts.group(1) != null ? parts.group(1) : "[" + parts.group(2) + "]")
                            .getAddress()
                    : new byte[0];
        } catch (UnknownHostException malformed) {
            return new byte[0];
        }
    }

    private static RefusedException refusal(String entry, String reason) {
        return new RefusedException("the device '" + Words.printable(entry) + "' " + reason);
    }
}
