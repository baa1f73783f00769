package org.skybridge.link.context;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
    private static final String AUTO_RATES = "921600,115200,57600,460800,230400,1000000,1500000,2000000,3000000,500000";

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
        return candidates(uri).size() > 1;
    }

    /** The address with each rate to try in turn, for {@code baud=auto} or a list with commas; else only itself. */
    public static List<LinkUri> candidates(LinkUri uri) {
        String baud = uri.parameters().getOrDefault("baud", "");
        String rates = baud.equalsIgnoreCase("auto") ? AUTO_RATES : baud;
        return rates.contains(",")
                ? Stream.of(rates.split(",", -1))
                        .map(rate -> uri.with("baud", rate))
                        .toList()
                : List.of(uri);
    }

    /** As the transport is given it. */
    public LinkUri toOpen() {
        return candidates(uri).get(0);
    }

    public long pace(long portBytesPerSecond) {
        return bytesPerSecond == PORT_PACE ? portBytesPerSecond : bytesPerSecond;
    }
}
