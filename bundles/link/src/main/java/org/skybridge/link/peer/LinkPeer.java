package org.skybridge.link.peer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.Medium;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.wire.PathUser;
import org.skybridge.link.wire.PeerPath;
import org.skybridge.link.wire.Wire;

/** A far end, on whichever path it was last heard. */
public final class LinkPeer implements Peer, PathUser {
    private static final int FRAMES_TO_TRUST = 4;
    private static final long FIRST_SEEK_NS = 20_000_000;
    private static final long LONGEST_SEEK_NS = 1_000_000_000;

    public @Nullable PeerPath path;

    long heardNs;

    /** When the engine is to be told that its path is gone, unless it turns up on another; or 0. */
    long lostAtNs;

    /** The port of its last path, if that port leads to one device only. */
    private @Nullable LinkAddress port;

    /** Where to look for it after a restart, or after the loss of a bus; null once the peer has a path. */
    @Nullable
    PeerPlace savedPlace;

    public @Nullable Runnable onMove;

    /** Its address in the framing, such as the source byte of an XRCE serial frame. */
    public int station = FrameCodec.NO_ADDRESS;

    /** See {@link #holdSamples}. */
    private boolean held;

    /** Where its frames go during {@link Engine#seek}. */
    private @Nullable PeerPath seekPath;

    private long soughtNs;

    private int lastHeardStation = FrameCodec.NO_ADDRESS;
    private int framesFromStation;
    private int seekStation = FrameCodec.NO_ADDRESS;

    private final PeerTable peers;
    private final Counter unreachable;
    private @Nullable Object session;
    private String lastAddress = "";
    private String identity = "";
    private long stallNs;
    private Medium medium = Medium.STREAM;

    LinkPeer(PeerTable peers, Counter unreachable) {
        this.peers = peers;
        this.unreachable = unreachable;
    }

    static @Nullable LinkPeer on(PeerPath path) {
        return (LinkPeer) path.peer;
    }

    @Override
    public long heardNs() {
        return heardNs;
    }

    void restore(PeerPlace place, int lastStation) {
        station = lastStation;
        savedPlace = place;
        lastAddress = place.far();
        medium = place.medium();
    }

    void moveTo(@Nullable PeerPath next) {
        if (path != null) {
            lastAddress = path.address();
            path.peer = null;
            path.inUse(false);
            path.pauseInput(false);
        }
        path = next;
        if (next != null) {
            next.peer = this;
            next.formerPeer = null;
            next.allowStall(stallNs);
            identity = next.identity();
            next.inUse(session != null);
            medium = next.wire.address.medium();
            port = next.wire.onlyPath == null ? null : next.wire.address;
            lostAtNs = 0;
            savedPlace = null;
            onPlaceChanged();
        }
    }

    @Override
    public void onPlaceChanged() {
        if (onMove != null) {
            onMove.run();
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
            onPlaceChanged();
        }
    }

    boolean wasLostOn(Wire wire) {
        return path == null && port != null && port.sharesPortWith(wire.address);
    }

    /** Whether the device may be at the end of a path, waiting to be called. */
    boolean mayWaitOn(PeerPath next) {
        if (next.hasSession()) {
            return next.peer == this && held;
        }
        if (path != null) {
            return path.wire.retiring;
        }
        return lostAtNs != 0 || wasLostOn(next.wire) || (savedPlace != null && savedPlace.isOn(next.wire));
    }

    /** Each try doubles the silence that the next one waits for, up to a limit. */
    long seekDueNs() {
        return Math.max(heardNs + FIRST_SEEK_NS, soughtNs + Math.min(soughtNs - heardNs, LONGEST_SEEK_NS));
    }

    /** Has the engine draw an answer from the peer on a path, which need not be its own. */
    void seekOn(PeerPath next, Engine engine, long nowNs) {
        soughtNs = nowNs;
        seekPath = next;
        // With no address known, the framing's default and 0 take turns: PX4 has the one, micro-ROS the other.
        seekStation = station != FrameCodec.NO_ADDRESS || seekStation == 0 ? station : 0;
        try {
            engine.seek(this);
        } finally {
            seekPath = null;
        }
    }

    @Override
    public void holdSamples(boolean hold) {
        if (held != hold) {
            held = hold;
            peers.onRoomChanged();
        }
    }

    @Override
    public String address() {
        return path == null ? lastAddress : path.address();
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public void pauseInput(boolean pause) {
        if (path != null) {
            path.pauseInput(pause);
        }
    }

    @Override
    public void allowStall(long nanos) {
        stallNs = nanos;
        if (path != null) {
            path.allowStall(nanos);
        }
    }

    @Override
    public Medium medium() {
        return medium;
    }

    @Override
    public int room() {
        return path == null || held ? 0 : path.room();
    }

    @Override
    public boolean send(ByteBuffer frame) {
        return seekPath != null
                ? seekPath.send(frame, seekStation, Long.MAX_VALUE, null, 0)
                : sendOnPath(frame, Long.MAX_VALUE, null, 0);
    }

    @Override
    public boolean send(ByteBuffer frame, long expiresNs, DropReport report, int samples) {
        if (held) {
            unreachable.increment();
            return false;
        }
        return sendOnPath(frame, expiresNs, report, samples);
    }

    private boolean sendOnPath(ByteBuffer frame, long expiresNs, @Nullable DropReport report, int samples) {
        peers.attachSaved(this);
        if (path == null) {
            unreachable.increment();
            return false;
        }
        return path.send(frame, station, expiresNs, report, samples);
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
        if (path != null) {
            path.inUse(next != null);
        }
    }

    @Override
    public void hangUp() {
        if (path != null) {
            path.hangUp();
        }
    }
}
