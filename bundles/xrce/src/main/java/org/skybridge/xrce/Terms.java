package org.skybridge.xrce;

/**
 * What is fixed for the life of a session.
 *
 * @param mtu the largest message that may be sent
 * @param window how many reliable messages the other side can hold
 * @param maxFragments how many of them one submessage may span
 */
record Terms(int session, int key, int mtu, int window, int maxFragments) {
    /** Leaves room for every message that cannot be split. */
    static final int MIN_MTU = 48;
    /** Fits a UDP datagram. */
    static final int MAX_MTU = 65_000;

    /** Of the ids that need no key in the header. */
    private static final int SESSIONS = 125;

    Terms withSession(long number) {
        return new Terms(Xrce.NO_SESSION + 1 + (int) (number % SESSIONS), key, mtu, window, maxFragments);
    }

    Terms withNextSession() {
        return withSession(session - Xrce.NO_SESSION);
    }

    /** The most payload that a message of one submessage carries. */
    int maxPayload() {
        return mtu - Header.size(session) - Xrce.SUBHEADER_BYTES;
    }

    int fragmentBytes() {
        return maxPayload() & ~3;
    }

    int maxSample(int stream) {
        int whole = maxPayload() - Xrce.REQUEST_BYTES;
        int split = maxFragments * fragmentBytes() - Xrce.SUBHEADER_BYTES - Xrce.REQUEST_BYTES;
        return Xrce.isReliable(stream) ? Math.max(whole, split) : whole;
    }
}
