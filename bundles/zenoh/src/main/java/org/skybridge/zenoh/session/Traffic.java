package org.skybridge.zenoh.session;

/** What a message is, which decides its turn and what becomes of it while the wire is full. */
public enum Traffic {
    /** A sample or call that commands a vehicle. It goes first. */
    COMMAND,
    /** Any other query, or a reply. It goes next, and may fill the session's share of memory. */
    CALL,
    /** A sample whose publisher would rather wait than lose it, or a cache's answer. It too may fill that share. */
    BLOCKING,
    /** A reliable publisher's sample that late subscribers get too. */
    DURABLE,
    /** Any other sample. On an uplink that is too slow, a newer one takes its place. */
    SAMPLE;

    boolean isUrgent() {
        return this == COMMAND || this == CALL;
    }

    boolean isBounded() {
        return this != CALL && this != BLOCKING;
    }
}
