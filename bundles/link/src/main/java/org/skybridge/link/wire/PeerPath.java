package org.skybridge.link.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;

/** The way to one far end over one wire: a connection, or an address on a datagram socket. */
public abstract class PeerPath {
    public final Wire wire;

    public @Nullable PathUser peer;

    /** The peer that has left it for another path. Frames that still come here start no session. */
    public @Nullable PathUser formerPeer;

    PeerPath(Wire wire) {
        this.wire = wire;
    }

    public boolean hasSession() {
        return peer != null && peer.session() != null;
    }

    public abstract String address();

    /** See {@link org.skybridge.api.link.Peer#identity}. */
    public String identity() {
        return "";
    }

    public void pauseInput(boolean pause) {}

    public void allowStall(long nanos) {}

    /** The address of this host that the far end sends to, on a wire that has several; else empty. */
    public String nearAddress() {
        return "";
    }

    public abstract int room();

    /** {@code station} is the far end's address in the framing, where that has addresses. */
    public abstract boolean send(
            ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples);

    public abstract void hangUp();

    /** Its peer has gained or lost a session. */
    public void inUse(boolean used) {}
}
