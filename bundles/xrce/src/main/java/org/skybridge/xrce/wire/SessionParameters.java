package org.skybridge.xrce.wire;

/**
 * What is fixed for the life of a session.
 *
 * @param mtu the largest message that may be sent
 * @param window how many reliable messages the other side can hold
 * @param sureFragments how many of them one submessage may span
 * @param maxFragments how many it may span at most, once the other side has shown its {@link org.skybridge.xrce.stream.FragmentCapacity}
 */
public record SessionParameters(int session, int key, int mtu, int window, int sureFragments, int maxFragments) {
    /** Leaves room for every message that cannot be split. */
    public static final int MIN_MTU = 48;
    /** Fits a UDP datagram. */
    public static final int MAX_MTU = 65_000;

    /** Of the ids that need no key in the header. */
    private static final int SESSIONS = 125;

    public SessionParameters withSession(long number) {
        int id = Xrce.NO_SESSION + 1 + (int) (number % SESSIONS);
        return new SessionParameters(id, key, mtu, window, sureFragments, maxFragments);
    }

    public SessionParameters withNextSession() {
        return withSession(session - Xrce.NO_SESSION);
    }

    /** The most payload that a message of one submessage carries. */
    public int maxPayload() {
        return mtu - Header.size(session) - Xrce.SUBHEADER_BYTES;
    }

    public int fragmentBytes() {
        return maxPayload() & ~3;
    }

    /** How many a sample of this length takes. */
    public int fragments(int length) {
        return (Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES + length + fragmentBytes() - 1) / fragmentBytes();
    }

    public int maxSample(int fragments) {
        int whole = maxPayload() - Xrce.REQUEST_BYTES;
        int split = fragments * fragmentBytes() - Xrce.SUBHEADER_BYTES - Xrce.REQUEST_BYTES;
        return Math.max(whole, split);
    }
}
