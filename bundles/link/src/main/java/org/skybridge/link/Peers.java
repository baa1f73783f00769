package org.skybridge.link;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.Engine;
import org.skybridge.api.loop.Task;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each frame to the engine under the right peer, and moves a peer when its session turns up on another lane. */
final class Peers {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

    /** How long a device has to turn up on the next wire, when its own went during a swap or with fallbacks listed. */
    static final long MOVE_NS = 3_000_000_000L;

    private static final long FIRST_SEEK_NS = 20_000_000;
    private static final long LONGEST_SEEK_NS = 1_000_000_000;

    /** The link's open wires, as its peers need them. */
interface OpenWires {
List<Wire> open();

/** A frame of a session came over the wire. */
void onCarried(Wire wire);

/** Something has changed that may close a wire or call for a seek. */
void superviseSoon();
}

private final LinkScope link;
private final OpenWires wires;
    private final Counter unreachable;
    private final Counter noProtocol;
    private final Counter afterMove;
    private final Set<LinkPeer> inSession = new LinkedHashSet<>();

    /** A link that dials has this one peer, for good. */
    private final @Nullable LinkPeer server;

    private @Nullable Engine engine;

Peers(LinkScope link, OpenWires wires) { this.link = link; this.wires = wires;
        unreachable = link.health.drops("no_wire");
        noProtocol = link.health.drops("no_protocol");
        afterMove = link.health.drops("after_move");
        server = link.dials() ? new LinkPeer(this, unreachable) : null;
    }

    void track(LinkPeer peer, boolean hasSession) {
        if (hasSession) {
            inSession.add(peer);
        } else {
            inSession.remove(peer);
        }
    }

    /** The peer that a saved session had. */
    LinkPeer recall(Place place, int station) {
        LinkPeer peer = new LinkPeer(this, unreachable);
        peer.recall(place, station);
        reach(peer, place);
        return peer;
    }

    /** Gives a recalled peer its lane, if that can be had without a word from the far end and nobody has taken it. */
    void reach(LinkPeer peer, Place place) {
        for (Wire wire : wires.open()) {
            Lane lane = place.isOn(wire) ? wire.laneTo(place.far()) : null;
            if (lane != null && !lane.hasSession()) { LinkPeer stranger = LinkPeer.on(lane); if (stranger != null) { stranger.moveTo(null); }
                peer.moveTo(lane);
                return;
            }
        }
    }

    void onFrame(Lane lane, ByteBuffer frame, int station, long receivedNs) {
        link.health.framesIn++;
Engine engine = this.engine;
        
        if (engine == null) {
            noProtocol.increment();
            return;
        }
        LinkPeer peer = server != null ? server : LinkPeer.on(lane);
        if (server == null && (peer == null || peer.session() == null)) {
            if (lane.left && lane.wire.retiring) {
                afterMove.increment();
                return;
            }
            peer = identify(lane, frame, engine);
        }
        Wire wire = lane.wire;
        int start = frame.position();
        int end = frame.limit();
        Objects.requireNonNull(peer).heardFrom(station);
        engine.onFrame(peer, frame, receivedNs);
        // Only a session counts as life: a stray datagram must neither end a swap nor hold off a failover.
        if (peer.session() != null || server != null) {
            peer.heardNs = wire.heardNs = link.loop.nowNs();
            wire.line.understood();
            wires.onCarried(wire);
        } else {
            wire.line.stray(frame.limit(end).position(start));
        }
    }

    private LinkPeer identify(Lane lane, ByteBuffer frame, Engine engine) {
        LinkPeer peer = lane.wire.retiring ? null : continued(lane, frame, engine);
        if (peer != null) {
            Lane old = peer.lane;
            LOG.info("{}: the session at {} carries on at {}", link.name(), peer.address(), lane.address());
            if (old != null) {
                old.left = true;
            }
            boolean reopened = wasLostOn(peer, lane.wire);
            peer.moveTo(lane);
            if (reopened) {
                engine.onPortReopened(peer);
            }

            link.resume();
            wires.superviseSoon();
            return peer;
        }
        peer = LinkPeer.on(lane);
        if (peer == null) {
            peer = new LinkPeer(this, unreachable);
            peer.moveTo(lane);
        }
        return peer;
    }

    /** The one peer whose session the frame carries on, if there is exactly one. */
    private @Nullable LinkPeer continued(Lane lane, ByteBuffer frame, Engine engine) {
        if (inSession.isEmpty()) {
            return null;
        }
        // What was sent before the device moved comes first.
        wires.open().stream().filter(other -> other != lane.wire).forEach(Wire::drain);
        LinkPeer found = null;
        for (LinkPeer peer : inSession) {
            if (wasLostOn(peer, lane.wire)) {
                // What the device says tells the engine whether it is the same one, and whether it has rebooted.
                return peer;
            }
            if (peer.recalled != null && peer.recalled.equals(Place.of(lane))) {
                return peer;
            }
            boolean mayHaveMoved = peer.recalled != null
                    ? peer.recalled.sharesHostWith(lane)
                    : peer.lane == null || peer.lane.wire != lane.wire;
            if (mayHaveMoved && engine.continues(peer, frame, lane.address())) {
                if (found != null) {
                    return null;
                }
                found = peer;
            }
        }
        return found;
    }

    private static boolean wasLostOn(LinkPeer peer, Wire wire) {
        return peer.lane == null && peer.port != null && peer.port.sharesPortWith(wire.address);
    }

    void onHoldChanged() {
        link.resume();
        wires.superviseSoon();
    }

    /** With {@code mayMove}, the engine hears of it only if the peer does not turn up elsewhere in time. */
    void onLaneLost(Lane lane, boolean mayMove) {
        LinkPeer peer = LinkPeer.on(lane);
        if (peer == null) {
            return;
        }
        peer.moveTo(null);
        if (mayMove && peer != server) {
            peer.lostAtNs = link.loop.nowNs() + MOVE_NS;
        } else {
            tellLost(peer);
        }
    }

    /** The framing says that the far end starts afresh. */
    void onRestart(Lane lane) {
        LinkPeer peer = LinkPeer.on(lane);
        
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
    boolean expireMoves(long nowNs) {
        boolean awaited = false;
        for (LinkPeer peer : List.copyOf(inSession)) {
            if (peer.lostAtNs != 0 && nowNs >= peer.lostAtNs) {
                tellLost(peer);
            }
            awaited |= peer.lostAtNs != 0;
        }
        return awaited;
    }

    /** Has the engine call each peer that may be on this lane, since a quiet device never speaks unasked. */
    void seekOn(Lane next, long nowNs, Task again) {
        
        if (engine == null || server != null) {
            return;
        }
        for (LinkPeer peer : List.copyOf(inSession)) {
            if (mayWaitOn(next, peer)) {
                if (nowNs >= seekDueNs(peer)) {
                    peer.seekOn(next, engine, nowNs);
                }
                again.by(seekDueNs(peer));
            }
        }
    }

    private static boolean mayWaitOn(Lane next, LinkPeer peer) {
        if (next.hasSession()) {
            return next.peer == peer && peer.held;
        }
        if (peer.lane != null) {
            return peer.lane.wire.retiring;
        }
        return peer.lostAtNs != 0
                || wasLostOn(peer, next.wire)
                || (peer.recalled != null && peer.recalled.isOn(next.wire));
    }

    /** Each try doubles the silence that the next one waits for, up to a limit. */
    private static long seekDueNs(LinkPeer peer) {
        long silentNs = peer.soughtNs - peer.heardNs;
        return Math.max(peer.heardNs + FIRST_SEEK_NS, peer.soughtNs + Math.min(silentNs, LONGEST_SEEK_NS));
    }

    /** Whether a session runs over the wire, and was heard there since a time. */
    boolean isHeardOn(Wire wire, long sinceNs) {
        return inSession.stream()
                .anyMatch(peer -> peer.lane != null && peer.lane.wire == wire && peer.heardNs >= sinceNs);
    }

    boolean hasSessions() {
        return !inSession.isEmpty();
    }

    /** Puts a dialling link's peer on a wire. A swap keeps its session; anything else starts a new one. */
    void dial(Wire wire, boolean swap) {
        Lane lane = wire.onlyLane();
        if (server == null || lane == null || server.lane == lane) {
            return;
        }
        boolean running = swap && server.lane != null;
        if (!running && server.lane != null) {
            onLaneLost(server.lane, false);
        }
        server.moveTo(lane);
        if (!running && lane instanceof Connection connection) {
            connection.greet();
        }
        
        if (!running && engine != null) {
            engine.onPeerUp(server);
        }
        link.resume();
    }

    boolean hasEngine() { return engine != null; }

void onEngineStarted(Engine started) { engine = started;
        if (server != null && server.lane != null) { started.onPeerUp(server);
        }
    }

    /** Sessions are the engine's own objects, and would pin its bundle. */
    void onEngineStopped() { engine = null;
        List.copyOf(inSession).forEach(peer -> peer.session(null));
    }
}
