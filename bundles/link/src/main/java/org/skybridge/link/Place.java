package org.skybridge.link;

import org.skybridge.api.wire.Medium;

/**
 * Where a peer was last heard.
 *
 * @param port the link's own end: its scheme and target
 * @param far the peer's end, as its lane names it
 */
record Place(String port, String far, Medium medium) {
    /** Of a slot that has no peer. */
    static final Place NOWHERE = new Place("", "", Medium.DATAGRAM);

    static Place of(Lane lane) {
        return new Place(portOf(lane.wire), lane.address(), lane.wire.address.medium());
    }

    boolean isOn(Wire wire) {
        return port.equals(portOf(wire));
    }

    /** A device that connects again does so from a new port number. */
    boolean sharesHostWith(Lane lane) {
        return isOn(lane.wire) && host(far).equals(host(lane.address()));
    }

    private static String portOf(Wire wire) {
        return wire.address.uri().scheme() + ":" + wire.address.uri().target();
    }

    private static String host(String address) {
        return address.substring(0, address.lastIndexOf(':') + 1);
    }
}
