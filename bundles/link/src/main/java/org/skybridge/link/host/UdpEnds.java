package org.skybridge.link.host;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A peer's address, and the address of this host that the peer sends to. */
public final class UdpEnds {
    public final InetSocketAddress far;

    /** Null unless the socket listens on all addresses, and the kernel has told. */
    public final @Nullable InetAddress near;

    /** Both as the kernel takes them, from the first answer on. */
    byte @Nullable [] envelope;

    public UdpEnds(InetSocketAddress far, @Nullable InetAddress near) {
        this.far = far;
        this.near = near;
    }
}
