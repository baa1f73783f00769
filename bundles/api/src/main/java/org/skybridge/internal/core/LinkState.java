package org.skybridge.internal.core;

/** Whether a link carries traffic. {@link LinkInfo#status} says the same in words, with the reason. */
public enum LinkState {
    UP,
    /** Its first attempt to open an address is under way. */
    OPENING,
    /** It lacks its port, its server or a bundle, and comes up when that does. */
    WAITING,
    /** Its protocol did not start. The link keeps trying. */
    FAILED
}
