package org.skybridge.link.context;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;

/**
 * A checked address.
 *
 * @param framing empty for datagrams
 * @param bytesPerSecond the pace that it asks for: 0 for none, or {@link #PORT_PACE}
 */
public record LinkAddress(LinkUri uri, Medium medium, String framing, long bytesPerSecond) {
    static final long PORT_PACE = -1;

    /** What {@code baud=auto} tries, in order. */
    private static final List<String> AUTO_RATES = List.of(
            "921600", "115200", "57600", "460800", "230400", "1000000", "1500000", "2000000", "3000000", "500000");

    /** Whether both open the same port or socket, and so cannot be open together. */
    public boolean sharesPortWith(LinkAddress other) {
        return uri.scheme().equals(other.uri.scheme()) && uri.target().equals(other.uri.target());
    }

    public boolean listens() {
        return uri.scheme().endsWith("-listen");
    }

    /** Whether both listen on one port number, which the kernel refuses if either listens on all addresses. */
    public boolean listensBeside(LinkAddress other) {
        String port = uri.target().substring(uri.target().lastIndexOf(':') + 1);
        return listens()
                && uri.scheme().equals(other.uri.scheme())
                && other.uri.target().endsWith(":" + port);
    }

    /** Whether the transport is asked for the same, whatever the link's own parameters. */
    public boolean opensLike(LinkAddress other) {
        return sharesPortWith(other) && transportParameters().equals(other.transportParameters());
    }

    private Map<String, String> transportParameters() {
        Map<String, String> parameters = new HashMap<>(uri.parameters());
        parameters.keySet().removeAll(LinkUri.LINK_PARAMETERS);
        return parameters;
    }

    public boolean searchesBaud() {
        return !ratesOf(uri).isEmpty();
    }

    /** The rates to try in turn, for {@code baud=auto} or a list with commas. Empty if the address has one rate or none. */
    public static List<String> ratesOf(LinkUri uri) {
        String baud = uri.parameters().getOrDefault("baud", "");
        if (baud.equalsIgnoreCase("auto")) {
            return AUTO_RATES;
        }
        return baud.contains(",") ? List.of(baud.split(",", -1)) : List.of();
    }

    /** As the transport is given it. */
    public LinkUri toOpen() {
        return searchesBaud() ? uri.with("baud", ratesOf(uri).get(0)) : uri;
    }

    public long pace(long portBytesPerSecond) {
        return bytesPerSecond == PORT_PACE ? portBytesPerSecond : bytesPerSecond;
    }
}
