package org.skybridge.link.failover;

import org.skybridge.internal.core.LinkState;

/** A link's state, and the words for it. */
public record LinkStatus(LinkState state, String text) {
    static final LinkStatus UP = new LinkStatus(LinkState.UP, "up");
    static final LinkStatus OPENING = new LinkStatus(LinkState.OPENING, "opening");

    public static LinkStatus waitingFor(String what) {
        return new LinkStatus(LinkState.WAITING, "waiting for " + what);
    }
}
