package org.skybridge.link.wire;

import org.jspecify.annotations.Nullable;
import org.skybridge.link.host.UdpEnds;

/** The way to one address over a UDP socket. */
abstract class UdpPath extends PeerPath {
    UdpEnds ends;

    UdpPath(UdpWire wire, UdpEnds ends) {
        super(wire);
        this.ends = ends;
    }

    /** For each datagram from its address, with the socket's latest ends. Answers leave from where the last one arrived. */
    final void heardAt(@Nullable UdpEnds latest) {
        if (latest != ends && latest != null && latest.near != null) {
            boolean changed = !latest.near.equals(ends.near);
            ends = latest;
            if (changed && peer != null) {
                peer.onPlaceChanged();
            }
        }
    }

    @Override
    public final String address() {
        return UdpWire.text(ends.far);
    }

    @Override
    public final String nearAddress() {
        return ends.near == null ? "" : ends.near.getHostAddress();
    }
}
