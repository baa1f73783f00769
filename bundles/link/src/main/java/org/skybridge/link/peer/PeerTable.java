package org.skybridge.link.peer;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Port;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.wire.PathListener;
import org.skybridge.link.wire.PeerPath;
import org.skybridge.link.wire.Wire;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each frame to the engine under the right peer. A session stays with its peer, and a peer with its path. The peer
 * moves only in a swap, a failover or a resume: to the place where it was lost, or to a path whose frame {@link
 * Engine#continues} its session and no other.
 */
public final class PeerTable implements PathListener {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTable.class);

    /** How long a device has to turn up on the next wire, when its own went during a swap or with fallbacks listed. */
    public static final long MOVE_NS = 3_000_000_000L;

    /** The link's open wires, as its peers need them. */
    public interface OpenWires {
        List<Wire> open();

        /** A frame of a session came over the wire. */
        void onCarried(Wire wire);

        /** Something has changed that may close a wire or call for a seek. */
        void superviseSoon();

        /** Reads the wires that were replaced, until a frame of a session has come over a successor. */
        void drainRetired();

        /** Whether there is another wire, or an address for one, on which a peer may turn up. */
        boolean peersMayMove();
    }

    private final LinkScope link;
    private final OpenWires wires;
    private final Counter unreachable;
    private final Counter noProtocol;
    private final Counter afterMove;
    private final Counter faults;
    private final Set<LinkPeer> inSession = new LinkedHashSet<>();
    private final UnansweredFrames unanswered = new UnansweredFrames();

    /** A link that dials has only this peer. */
    private final @Nullable LinkPeer server;

    private @Nullable Engine engine;

    public PeerTable(LinkScope link, OpenWires wires) {
        this.link = link;
        this.wires = wires;
        unreachable = link.health.drops("no_wire");
        noProtocol = link.health.drops("no_protocol");
        afterMove = link.health.drops("after_move");
        faults = link.health.drops("protocol_fault");
        server = link.dials ? new LinkPeer(this, unreachable) : null;
    }

    void track(LinkPeer peer, boolean hasSession) {
        if (hasSession) {
            inSession.add(peer);
        } else {
            inSession.remove(peer);
        }
    }

    /** The peer that a saved session had. */
    public LinkPeer restore(PeerPlace place, int station) {
        LinkPeer peer = new LinkPeer(this, unreachable);
        peer.restore(place, station);
        attachSaved(peer);
        return peer;
    }

    /** Puts a restored peer on its saved path, if that path needs no connection and has no other session. */
    void attachSaved(LinkPeer peer) {
        PeerPlace place = peer.savedPlace;
        if (place == null) {
            return;
        }
        for (Wire wire : wires.open()) {
            PeerPath path = place.isOn(wire) ? wire.pathTo(place.far(), place.near()) : null;
            if (path != null && !path.hasSession()) {
                LinkPeer stranger = LinkPeer.on(path);
                if (stranger != null) {
                    stranger.moveTo(null);
                }
                peer.moveTo(path);
                link.resume();
                return;
            }
        }
    }

    /** A fault in one frame costs that frame, and not the bytes or the sessions around it. */
    @Override
    public void onFrame(PeerPath path, ByteBuffer frame, int station, long receivedNs) {
        try {
            if (link.forwardsFrames && !path.wire.retiring) {
                // What was sent the old way comes first.
                wires.drainRetired();
            }
            deliver(path, frame, station, receivedNs);
        } catch (RuntimeException | LinkageError e) {
            faults.increment();
            if (Long.bitCount(faults.value()) == 1) {
                LOG.error("{}: fault {} in a frame from {}", link.name(), faults.value(), path.address(), e);
            }
        }
    }

    private void deliver(PeerPath path, ByteBuffer frame, int station, long receivedNs) {
        link.health.framesIn++;
        Engine engine = this.engine;

        if (engine == null) {
            noProtocol.increment();
            unanswered.add(path, frame, station, receivedNs);
            return;
        }
        LinkPeer peer = server != null ? server : LinkPeer.on(path);
        if (server == null && (peer == null || peer.session() == null)) {
            if (!isLeft(path)) {
                peer = identify(path, frame, engine);
            } else if (link.forwardsFrames && path.formerPeer instanceof LinkPeer moved && moved.session() != null) {
                // Nobody sends a forwarded frame again.
                peer = moved;
            } else {
                afterMove.increment();
                return;
            }
        }
        Wire wire = path.wire;
        int start = frame.position();
        int end = frame.limit();
        Objects.requireNonNull(peer).heardFrom(station);
        engine.onFrame(peer, frame, receivedNs);
        // Only a session's frames count: a stray datagram must neither end a swap nor hold off a failover.
        if (peer.session() != null || server != null) {
            peer.heardNs = wire.heardNs = link.loop.nowNs();
            wire.monitor.sessionHeard();
            wires.onCarried(wire);
        } else {
            wire.monitor.onStrayFrame(frame.limit(end).position(start));
        }
    }

    private static boolean isLeft(PeerPath path) {
        return path.formerPeer != null && path.wire.retiring;
    }

    private LinkPeer identify(PeerPath path, ByteBuffer frame, Engine engine) {
        LinkPeer peer = path.wire.retiring ? null : findContinued(path, frame, engine);
        if (peer != null) {
            PeerPath old = peer.path;
            LOG.info("{}: the session at {} carries on at {}", link.name(), peer.address(), path.address());
            if (old != null) {
                old.formerPeer = peer;
            }
            boolean reopened = peer.wasLostOn(path.wire);
            peer.moveTo(path);
            if (reopened) {
                engine.onPortReopened(peer);
            }

            onRoomChanged();
            return peer;
        }
        return peerOn(path);
    }

    /** The path's peer, which is made if it has none. */
    private LinkPeer peerOn(PeerPath path) {
        LinkPeer peer = LinkPeer.on(path);
        if (peer == null) {
            peer = new LinkPeer(this, unreachable);
            peer.moveTo(path);
        }
        return peer;
    }

    /** The one peer whose session the frame carries on, if there is exactly one. */
    private @Nullable LinkPeer findContinued(PeerPath path, ByteBuffer frame, Engine engine) {
        if (inSession.isEmpty()) {
            return null;
        }
        // What was sent before the device moved comes first.
        wires.open().stream().filter(other -> other != path.wire).forEach(Wire::drain);
        LinkPeer found = null;
        for (LinkPeer peer : inSession) {
            if (peer.wasLostOn(path.wire) || (peer.savedPlace != null && peer.savedPlace.isAt(path))) {
                // What the device says tells the engine whether it is the same one, and whether it has rebooted.
                return peer;
            }
            boolean mayHaveMoved = peer.savedPlace != null
                    ? peer.savedPlace.sharesHostWith(path)
                    : peer.path == null || peer.path.wire != path.wire;
            if (mayHaveMoved
                    && peer.identity().equals(path.identity())
                    && engine.continues(peer, frame, path.address())) {
                if (found != null) {
                    return null;
                }
                found = peer;
            }
        }
        return found;
    }

    /** A peer has moved, or its samples are held or no longer held. */
    void onRoomChanged() {
        link.resume();
        wires.superviseSoon();
    }

    @Override
    public void onPathLost(PeerPath path) {
        onPathLost(path, wires.peersMayMove());
    }

    /** With {@code mayMove}, the engine hears of it only if the peer does not turn up elsewhere in time. */
    public void onPathLost(PeerPath path, boolean mayMove) {
        unanswered.forget(path);
        LinkPeer peer = LinkPeer.on(path);
        if (peer == null) {
            return;
        }
        peer.moveTo(null);
        if (mayMove && peer != server && !link.forwardsFrames) {
            peer.lostAtNs = link.loop.nowNs() + MOVE_NS;
        } else {
            // An address on a bus stays with its device while the port is closed.
            peer.savedPlace = path.wire.port instanceof Port.Packets ? PeerPlace.of(path) : null;
            tellLost(peer);
        }
    }

    @Override
    public void onRestart(PeerPath path) {
        LinkPeer peer = LinkPeer.on(path);

        if (peer != null && engine != null) {
            tellLost(peer);
            if (peer == server) {
                engine.onPeerUp(peer);
            }
        }
    }

    private void tellLost(LinkPeer peer) {
        peer.lostAtNs = 0;

        if (engine != null && (peer == server || peer.session() != null)) {
            engine.onPeerLost(peer);
        }
    }

    /** Returns whether a peer still has time to turn up. */
    public boolean expireMoves(long nowNs) {
        boolean awaited = false;
        for (LinkPeer peer : List.copyOf(inSession)) {
            if (peer.lostAtNs != 0 && nowNs >= peer.lostAtNs) {
                tellLost(peer);
            }
            awaited |= peer.lostAtNs != 0;
        }
        return awaited;
    }

    /** Has the engine call each peer that may be on this path, since a quiet device never speaks unasked. */
    public void seekOn(PeerPath next, long nowNs, Task again) {

        if (engine == null || server != null) {
            return;
        }
        for (LinkPeer peer : List.copyOf(inSession)) {
            if (peer.mayWaitOn(next)) {
                if (nowNs >= peer.seekDueNs()) {
                    peer.seekOn(next, engine, nowNs);
                }
                again.by(peer.seekDueNs());
            }
        }
    }

    /** Has the engine call the resumed peers on a wire that have not spoken yet. */
    @Override
    public void onReachable(Wire wire) {
        for (LinkPeer peer : List.copyOf(inSession)) {
            attachSaved(peer);
            if (engine != null && peer.heardNs == 0 && peer.path != null && peer.path.wire == wire) {
                peer.seekOn(peer.path, engine, link.loop.nowNs());
            }
        }
    }

    /** Whether a session runs over the wire, and was heard there since a time. */
    public boolean isHeardOn(Wire wire, long sinceNs) {
        return inSession.stream()
                .anyMatch(peer -> peer.path != null && peer.path.wire == wire && peer.heardNs >= sinceNs);
    }

    @Override
    public boolean hasSessions() {
        return !inSession.isEmpty();
    }

    /** Puts a dialling link's peer on a wire. A swap keeps its session; anything else starts a new one. */
    public void attachServer(Wire wire, boolean swap) {
        PeerPath path = wire.onlyPath;
        if (server == null || path == null || server.path == path) {
            return;
        }
        boolean isNew = !swap || server.path == null;
        if (isNew && server.path != null) {
            onPathLost(server.path, false);
        }
        server.moveTo(path);
        if (isNew) {
            path.greet();
            if (engine != null) {
                engine.onPeerUp(server);
            }
        }
        link.resume();
    }

    /** Where frames are forwarded, gives the engine the far end of a port or a connection without waiting for it to speak. */
    @Override
    public void announce(PeerPath path) {
        if (engine != null && link.forwardsFrames && !path.hasSession() && !isLeft(path)) {
            engine.onPeerUp(peerOn(path));
        }
    }

    /** Announces every path. An inherited peer first gets its path back, or is lost if no open wire has it. */
    public void announceAll() {
        List<Wire> open = link.forwardsFrames ? wires.open() : List.of();
        if (open.isEmpty()) {
            return;
        }
        for (LinkPeer peer : List.copyOf(inSession)) {
            attachSaved(peer);
            if (peer.path == null) {
                tellLost(peer);
            }
        }
        open.forEach(wire -> wire.paths().forEach(this::announce));
    }

    /**
     * Where frames are forwarded, a swap between two wires that each have one far end takes the peer along, with all that
     * the engine has learnt of it. Returns whether it did, which leaves the old wire only to be read.
     */
    public boolean moveOnlyPeer(Wire from, Wire to) {
        PeerPath old = from.onlyPath;
        PeerPath next = to.onlyPath;
        if (!link.forwardsFrames || old == null || next == null || next.hasSession()) {
            return false;
        }
        from.drain();
        LinkPeer peer = LinkPeer.on(old);
        if (peer != null) {
            old.formerPeer = peer;
            peer.moveTo(next);
            link.resume();
        }
        return true;
    }

    public boolean hasEngine() {
        return engine != null;
    }

    public void onEngineStarted(Engine started) {
        engine = started;
        announceAll();
        if (server != null && server.path != null) {
            started.onPeerUp(server);
        }
        Protocol protocol = link.services.providers.protocol(link.protocol.name());
        for (UnansweredFrames.Frame frame : unanswered.take(link.loop.nowNs())) {
            if (protocol != null && protocol.recognises(frame.bytes())) {
                onFrame(frame.path(), frame.bytes(), frame.station(), frame.receivedNs());
            }
        }
    }

    /** Sessions are the engine's own objects, and would pin its bundle. */
    public void onEngineStopped() {
        engine = null;
        List.copyOf(inSession).forEach(peer -> peer.session(null));
    }
}
