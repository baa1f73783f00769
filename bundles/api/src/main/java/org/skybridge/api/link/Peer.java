package org.skybridge.api.link;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.wire.Medium;

/** The far end of a link. It stays the same object when the link moves to another wire. On the loop. */
@ProviderType
public interface Peer {
    /** Where it was last heard: {@code HOST:PORT}, or a name such as a serial port's. It changes when the peer moves. */
    String address();

    Medium medium();

    /** The name that it has proved to the transport, such as its certificate's; or empty. */
    String identity();

    /** Leaves its input in the kernel, which makes it wait in turn. Only a connection can do that. */
    void pauseInput(boolean pause);

    /** Its connection may take no bytes for this long, if that is more than the link's own limit. */
    void allowStall(long nanos);

    /**
     * How many bytes of samples the wire takes now. One sample may go past it. While it is 0, sinks refuse samples,
     * and the link calls {@link Exchange#resume} when that ends. Control traffic ignores it, and so goes first.
     */
    int room();

    /**
     * Sends the bytes between position and limit as one frame, by the end of this turn, and leaves the position as it
     * was. A direct buffer saves a copy.
     *
     * @return false if it was dropped, which the link counts
     */
    boolean send(ByteBuffer frame);

    /**
     * As {@link #send(ByteBuffer)}, for a frame that carries samples. If the frame is still on this host at {@code
     * expiresNs}, the link takes it back where the wire allows that, and tells the report. To the
     * peer it is then a lost frame, on any medium.
     *
     * @param samples how many samples the report is then told of
     */
    boolean send(ByteBuffer frame, long expiresNs, DropReport report, int samples);

    /** The same, for a frame with one sample. */
    default boolean send(ByteBuffer frame, long expiresNs, DropReport report) {
        return send(frame, expiresNs, report, 1);
    }

    /**
     * Keeps samples from a peer that has yet to prove who it is. Meanwhile {@link #room} is 0, a frame with a sample is
     * dropped, and the link calls {@link Engine#seek} about once a second. A change of session ends the hold.
     */
    void holdSamples(boolean hold);

    /** The engine's state for this peer. A peer that has none when the engine returns may be forgotten. */
    @Nullable
    Object session();

    void session(@Nullable Object session);

    /** Ends the connection after what has been sent, where the wire has connections. A dialling link dials again. */
    void hangUp();
}
