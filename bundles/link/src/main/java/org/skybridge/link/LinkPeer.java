package org.skybridge.link;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.Medium;

/** A far end, on whichever lane it was last heard. */
final class LinkPeer implements Peer, PathUser {
private static final int FRAMES_TO_TRUST = 4;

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
    Runnable onMove;

    /** Its address in the framing, as of its last frame. */
    int station = FrameCodec.NO_ADDRESS;

    /** See {@link #holdSamples}. */
    boolean held;

    /** Where its frames go while it is sought, and when that last was. */
    private @Nullable Lane detour;

    long soughtNs;

    private int lastHeardStation = FrameCodec.NO_ADDRESS;
    private int framesFromStation;
private int detourStation = FrameCodec.NO_ADDRESS;

    private final Peers peers;
    private final Counter unreachable;
    private @Nullable Object session;
    private String lastAddress = "";
    private Medium medium = Medium.STREAM;

    LinkPeer(Peers peers, Counter unreachable) {
        this.peers = peers;
        this.unreachable = unreachable;
    }

    static @Nullable LinkPeer on(Lane lane) { return (LinkPeer) lane.peer; }

@Override public long heardNs() { return heardNs; }

void recall(Place place, int lastStation) {
        station = lastStation;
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
                onMove.run();
            }
        }
    }

    /** No check sum covers the address, so a session takes a new one only from several frames in a row. */
    void heardFrom(int from) {
framesFromStation = from == lastHeardStation ? Math.min(framesFromStation + 1, FRAMES_TO_TRUST) : 1;
        boolean trusted = session == null
                || framesFromStation == FRAMES_TO_TRUST
                || from == FrameCodec.NO_ADDRESS
                || station == FrameCodec.NO_ADDRESS;
        lastHeardStation = from;
        if (from != station && trusted) {
            station = from;
            if (onMove != null) {
                onMove.run();
            }
        }
    }

    /** Has the engine draw an answer from the peer on a lane, which need not be its own. */
    void seekOn(Lane next, Engine engine, long nowNs) {
        soughtNs = nowNs;
        detour = next;
        // With no address known, the framing's default and 0 take turns: PX4 has the one, micro-ROS the other.
        detourStation = station != FrameCodec.NO_ADDRESS || detourStation == 0 ? station : 0;
        try {
            engine.seek(this);
        } finally {
            detour = null;
        }
    }

    @Override
    public void holdSamples(boolean hold) {
        if (held != hold) {
            held = hold;
            peers.onHoldChanged();
        }
    }

    @Override
    public String address() {
        return lane == null ? lastAddress : lane.address();
    }

    @Override
    public Medium medium() {
        return medium;
    }

    @Override
    public int room() {
        return lane == null || held ? 0 : lane.room();
    }

    @Override
    public boolean send(ByteBuffer frame) {
        return detour != null
                ? detour.send(frame, detourStation, SendQueue.NEVER, null, 0)
                : sendOnLane(frame, SendQueue.NEVER, null, 0);
    }

    @Override
    public boolean send(ByteBuffer frame, long expiresNs, DropReport report, int samples) {
        if (held) {
            unreachable.increment();
            return false;
        }
        return sendOnLane(frame, expiresNs, report, samples);
    }

    private boolean sendOnLane(ByteBuffer frame, long expiresNs, @Nullable DropReport report, int samples) {
        if (recalled != null) {
            peers.reach(this, recalled);
        }
        if (lane == null) {
            unreachable.increment();
            return false;
        }
        return lane.send(frame, station, expiresNs, report, samples);
    }

    @Override
    public @Nullable Object session() {
        return session;
    }

    @Override
    public void session(@Nullable Object next) {
        session = next;
        held = false;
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
