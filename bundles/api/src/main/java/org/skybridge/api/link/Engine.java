package org.skybridge.api.link;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;

/** A protocol's state on one link. It outlives sockets and decoders. On the loop. */
@ConsumerType
public interface Engine extends Handle {
    /**
     * What an engine leaves for the next.
     *
     * @param state made of JDK and API types only
     * @param drops the samples in it, by the reason under which the link counts them if no engine takes over
     */
    record SavedState(Object state, Map<String, Long> drops) {}

    /**
     * A frame lies between the position and limit of a little-endian buffer, borrowed until the call returns.
     *
     * @param receivedNs when it reached this host at the earliest; stamp its samples with this
     */
    default void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {}

    /** For a protocol that dials: its one peer can be reached, for the first time or again. A swap does not call it. For one that forwards frames: a port or a connection is open, and its far end need not speak first. */
    default void onPeerUp(Peer peer) {}

    /** A peer's {@link Peer#room} may have grown. It can come from within {@link Peer#send}, so only schedule work. */
    default void onRoom() {}

    /** A peer's connection ended, outside any swap or failover. If its session is kept, it may yet be continued. */
    default void onPeerLost(Peer peer) {}

    /**
     * The port that this peer was lost on is open again, and the next frame came from there. Another device may have
     * been plugged in; see {@link Peer#holdSamples}.
     */
    default void onPortReopened(Peer peer) {}

    /**
     * A frame came from a new address, while this peer's wire is lost or being replaced. Does it carry on the peer's
     * session? The link moves the peer there if it is the only one of which that is true. It must be false for a frame
     * that opens a session, and must change nothing, the frame's position included.
     */
    default boolean continues(Peer peer, ByteBuffer frame, String address) {
        return false;
    }

    /**
     * The peer has fallen silent while its wire is lost or being replaced, and may be waiting on the next one. What is
     * sent to it during this call goes there. Send only what draws an answer, and no sample: another device may hear it.
     */
    default void seek(Peer peer) {}

    List<SessionInfo> sessions();

    /**
     * The protocol's bundle is stopping, and {@link #close} comes next. An engine that serves a network from sockets of
     * its own may return its state. The next engine finds it in {@link
     * LinkContext#inherited}, and gets the same sockets by binding the same addresses. When that one serves its network,
     * all the router's endpoints are opened on it again, in their old order.
     *
     * <p>What this engine sends as it closes is held back. It goes out only if no engine takes over within 5 s.
     */
    default @Nullable SavedState handOver() {
        return null;
    }

    /** The link is closing. What is sent here still goes out. */
    @Override
    void close();
}
