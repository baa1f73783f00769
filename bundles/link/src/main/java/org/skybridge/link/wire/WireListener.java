package org.skybridge.link.wire;

import java.nio.ByteBuffer;

/** What a wire tells its link, and the one thing that it asks. On the loop. */
public interface WireListener {
    /** The frame is borrowed until the call returns. {@code station} is its sender's address in the framing. */
    void onFrame(PeerPath path, ByteBuffer frame, int station, long receivedNs);

    /** The framing says that the far end starts afresh. */
    void onRestart(PeerPath path);

    /** A dialling engine has hung up where there is no connection to end. The call comes from within that engine. */
    void onHangUp(PeerPath path);

    void onAccepted(PeerPath path);

    /** One connection of a listener has ended. */
    void onPathLost(PeerPath path);

    /** The whole wire has ended, and is to be closed. */
    void onLost(Wire wire, String reason);

    /** Nobody listens at the far end of a connected datagram socket. */
    void onUnreachable(Wire wire);

    /** What the wire has sent so far may not have reached its far ends, and from now on it does. */
    void onReachable(Wire wire);

    /** Whether a session could move to a new connection, which then must not be told to start afresh. */
    boolean hasSessions();
}
