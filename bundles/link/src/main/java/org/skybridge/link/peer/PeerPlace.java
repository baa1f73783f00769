package org.skybridge.link.peer;

import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.link.wire.PeerPath;
import org.skybridge.link.wire.Wire;

/**
 * Where a peer was last heard.
 *
 * @param port the link's own end: its scheme and target
 * @param near as in {@link PeerPath#nearAddress}
 * @param far the peer's end, as its path names it
 */
public record PeerPlace(String port, String near, String far, Medium medium) {
    /** Of a slot that has no peer. */
    public static final PeerPlace NOWHERE = new PeerPlace("", "", "", Medium.DATAGRAM);

    public static PeerPlace of(PeerPath path) {
        return new PeerPlace(portOf(path.wire), path.nearAddress(), path.address(), path.wire.address.medium());
    }

    boolean isAt(PeerPath path) {
        return isOn(path.wire) && far.equals(path.address());
    }

    boolean isOn(Wire wire) {
        return port.equals(portOf(wire));
    }

    /** A device that connects again does so from a new port number. */
    boolean sharesHostWith(PeerPath path) {
        return isOn(path.wire) && HostFairness.host(far).equals(HostFairness.host(path.address()));
    }

    private static String portOf(Wire wire) {
        return wire.address.uri().scheme() + ":" + wire.address.uri().target();
    }
}
