package org.skybridge.link;

import java.util.HashMap;
import java.util.Map;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;

/**
 * A checked address.
 *
 * @param framing empty for datagrams
 * @param bytesPerSecond the pace that it asks for: 0 for none, or {@link #PORT_PACE}
 */
record Address(LinkUri uri, Medium medium, String framing, long bytesPerSecond) {
    static final long PORT_PACE = -1;

    /** Whether both open the same port or socket, and so cannot be open together. */
    boolean sharesPortWith(Address other) {
        return uri.scheme().equals(other.uri.scheme()) && uri.target().equals(other.uri.target());
    }

    /** Whether both listen on one port number, which the kernel refuses if either listens on all addresses. */
    boolean listensBeside(Address other) {
        String port = uri.target().substring(uri.target().lastIndexOf(':') + 1);
        return uri.scheme().endsWith("-listen")
                && uri.scheme().equals(other.uri.scheme())
                && other.uri.target().endsWith(":" + port);
    }

    /** Whether the transport is asked for the same, whatever the link's own parameters. */
    boolean opensLike(Address other) {
        return sharesPortWith(other) && transportParameters().equals(other.transportParameters());
    }

    private Map<String, String> transportParameters() {
        Map<String, String> parameters = new HashMap<>(uri.parameters());
        parameters.keySet().removeAll(LinkUri.LINK_PARAMETERS);
        return parameters;
    }

    boolean huntsBaud() {
        return "auto".equalsIgnoreCase(uri.parameters().get("baud"));
    }

    /** As the transport is given it. */
    LinkUri toOpen() {
        return huntsBaud() ? uri.with("baud", BaudHunt.RATES.get(0)) : uri;
    }

    long pace(long portBytesPerSecond) {
        return bytesPerSecond == PORT_PACE ? portBytesPerSecond : bytesPerSecond;
    }
}
