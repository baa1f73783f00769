package org.skybridge.link.wire;

import java.nio.ByteBuffer;

/** What a wire tells its link of the far ends, and the one thing that it asks. On the loop. */
public interface PathListener {
    /** The frame is borrowed until the call returns. {@code station} is its sender's address in the framing. */
    void onFrame(PeerPath path, ByteBuffer frame, int station, long receivedNs);

    /** The far end starts afresh, on a path that stays. */
    void onRestart(PeerPath path);

    /** The path is open, and its far end need not have spoken. */
    void announce(PeerPath path);

    /** One connection of a listener has ended. */
    void onPathLost(PeerPath path);

    /** What the wire has sent so far may not have reached its far ends, and from now on it does. */
    void onReachable(Wire wire);

    /** Whether a session could move to a new connection, which then must not be told to start afresh. */
    boolean hasSessions();
}
