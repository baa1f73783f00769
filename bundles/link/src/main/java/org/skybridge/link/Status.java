package org.skybridge.link;

import org.skybridge.api.link.LinkState;

/** A link's state, and the words for it. */
record Status(LinkState state, String text) {
    static final Status UP = new Status(LinkState.UP, "up");
    static final Status OPENING = new Status(LinkState.OPENING, "opening");

    static Status waitingFor(String what) {
        return new Status(LinkState.WAITING, "waiting for " + what);
    }
}
