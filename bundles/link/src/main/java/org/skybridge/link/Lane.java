package org.skybridge.link;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;

/** The way to one far end over one wire: a connection, or an address on a datagram socket. */
abstract class Lane {
    final Wire wire;

    @Nullable
    PathUser peer;

    /** Its peer has moved to another lane, so what still comes here is an echo. */
    boolean left;

    Lane(Wire wire) {
        this.wire = wire;
    }

    boolean hasSession() { return peer != null && peer.session() != null; }

abstract String address();

    abstract int room();

    /** {@code station} is the far end's address in the framing, where that has addresses. */
    abstract boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples);

    abstract void hangUp();

    /** Its peer has gained or lost a session. */
    void inUse(boolean used) {}
}
