package org.skybridge.link;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.Medium;

/** A far end, on whichever lane it was last heard. */
final class LinkPeer implements Peer {
    @Nullable
    Lane lane;

    long heardNs;

    /** When the engine is to be told that its lane is gone, unless it turns up on another; or 0. */
    long lostAtNs;

    /** The port of its last lane, if that port leads to one device only. */
    @Nullable
    Address port;

    /** Where an earlier link left it, until it has a lane on this one. */
    @Nullable
    Place recalled;

    @Nullable
    Consumer<Lane> onMove;

    /** Where its frames go while it is sought, and when that last was. */
    @Nullable
    Lane detour;

    long soughtNs;

    private final Peers peers;
    private final Counter unreachable;
    private @Nullable Object session;
    private String lastAddress = "";
    private Medium medium = Medium.STREAM;

    LinkPeer(Peers peers, Counter unreachable) {
        this.peers = peers;
        this.unreachable = unreachable;
    }

    void recall(Place place) {
        recalled = place;
        lastAddress = place.far();
        medium = place.medium();
    }

    void moveTo(@Nullable Lane next) {
        if (lane != null) {
            lastAddress = lane.address();
            lane.peer = null;
            lane.inUse(false);
        }
        lane = next;
        if (next != null) {
            next.peer = this;
            next.left = false;
            next.inUse(session != null);
            medium = next.wire.address.medium();
            port = next.wire.onlyLane() == null ? null : next.wire.address;
            lostAtNs = 0;
            recalled = null;
            if (onMove != null) {
                onMove.accept(next);
            }
        }
    }

    @Override
    public String address() {
        return lane == null ? lastAddress + " (lost)" : lane.address();
    }

    @Override
    public Medium medium() {
        return medium;
    }

    @Override
    public int room() {
        return lane == null ? 0 : lane.room();
    }

    @Override
    public boolean send(ByteBuffer frame) {
        if (detour != null) {
            return detour.send(frame);
        }
        if (recalled != null) {
            peers.reach(this, recalled);
        }
        if (lane == null) {
            unreachable.increment();
            return false;
        }
        return lane.send(frame);
    }

    @Override
    public @Nullable Object session() {
        return session;
    }

    @Override
    public void session(@Nullable Object next) {
        session = next;
        peers.track(this, next != null);
        if (lane != null) {
            lane.inUse(next != null);
        }
    }

    @Override
    public void hangUp() {
        if (lane != null) {
            lane.hangUp();
        }
    }
}
