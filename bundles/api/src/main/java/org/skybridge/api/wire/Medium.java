package org.skybridge.api.wire;

/** What a transport carries, from which a protocol chooses its framing. */
public enum Medium {
    /** Bytes that may be lost or damaged. */
    SERIAL,
    /** Bytes that arrive whole and in order. */
    STREAM,
    /** Whole frames, which need no framing. */
    DATAGRAM
}
