package org.skybridge.link;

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
