package org.skybridge.link.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.LinkServices;

/** The way to one far end over one wire: a connection, or an address on a datagram socket or a bus. */
public abstract class PeerPath {
    public final Wire wire;
    public @Nullable PathUser peer;

    /** The peer that has left it for another path. Frames that still come here start no session. */
    public @Nullable PathUser formerPeer;

    final LinkScope link;

    PeerPath(Wire wire) {
        this.wire = wire;
        link = wire.link;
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

    /** With no connection to end, a dialling engine starts afresh on the same path, once its call has returned. */
    public void hangUp() {
        if (link.dials) {
            LinkServices.post(link.loop, link.name() + " restart", () -> wire.peers.onRestart(this));
        }
    }

    /** A session may start here, so a framing with a handshake begins it. */
    public void greet() {}

    /** Its peer has gained or lost a session. */
    public void inUse(boolean used) {}

    /** Takes up the wire's pace and framing. */
    void reconfigure() {}

    /** Reads all that has arrived, if it has a channel of its own. */
    void drain() {}

    void close() {}
}
