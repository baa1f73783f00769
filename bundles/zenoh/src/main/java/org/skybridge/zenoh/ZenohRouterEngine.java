package org.skybridge.zenoh;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.fleet.AllowedNames;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohSession;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;

/** The router role: it accepts clients, peers and routers, and relays between those that do not reach each other. */
final class ZenohRouterEngine extends ZenohEngine {
    private static final int MAX_SESSIONS = 1024;
    private static final int MAX_HANDSHAKES = 256;

    /**
     * The least time between two Closes on a serial line. A second Close could reach zenoh-pico while it reconnects,
     * and zenoh-pico would then give up for good.
     */
    private static final long SERIAL_CLOSE_INTERVAL_NS = TimeUnit.SECONDS.toNanos(3);

    private final Gossip gossip;
    private final DatagramPicos datagramPicos;
    private final @Nullable AllowedNames allowed;

    private long nextSerialCloseNs;

    ZenohRouterEngine(ZenohContext context) {
        super(context, false);
        String allow = context.options().allow();
        allowed = allow == null ? null : new AllowedNames(allow);
        gossip = new Gossip(context, broker, allowed == null);
        datagramPicos = new DatagramPicos(context.link());
        // A router that connects is told of all the link's sessions, and so must tell of all that it has.
        for (DeclarationKind kind : DeclarationKind.values()) {
            broker.upstream.hold(kind, KeyExpr.EVERYTHING);
        }
    }

    @Override
    @Nullable
    ZenohSession sessionFor(Peer peer, int firstHeader) {
        ZenohSession current = (ZenohSession) peer.session();
        if ((firstHeader & (Zenoh.ID | Zenoh.ACK)) == Zenoh.INIT) {
            if (current != null) {
                current.end("it began a new session", false);
            }
            return accept(peer);
        }
        if (current == null) {
            context.drops().noSession.increment();
            // The peer's session is unknown here. A Close makes the peer reconnect now, not when its lease runs out.
            boolean due = peer.medium() != Medium.SERIAL || context.link().nowNs() >= nextSerialCloseNs;
            if (due && (firstHeader & Zenoh.ID) != Zenoh.CLOSE) {
                ZenohSession.sendClose(peer, Zenoh.INVALID);
                hangUp(peer);
            }
        }
        return current;
    }

    private @Nullable ZenohSession accept(Peer peer) {
        if (faces.size() >= MAX_SESSIONS && !makeRoom(peer)) {
            context.drops().tooManySessions.increment();
            String problem = "it has " + MAX_SESSIONS + " sessions, and refuses more";
            context.sessionFaults()
                    .raise(
                            "too_many_sessions",
                            context.link().name(),
                            problem,
                            "Spread the devices over several links.");
            // zenoh-pico tries again after a hang-up, but never after a Close.
            peer.hangUp();
            return null;
        }
        if (handshakes.size() >= MAX_HANDSHAKES) {
            evict(handshakes.iterator().next(), "too many handshakes");
        }
        return startHandshake(peer, false);
    }

    private boolean makeRoom(Peer newcomer) {
        ZenohSession crowding = HostFairness.givesWay(
                faces.keySet(), each -> each.peer.address(), ZenohSession::heardNs, newcomer.address());
        if (crowding != null) {
            evict(crowding, "the link is full, and its host has most of the sessions");
        }
        return crowding != null;
    }

    private void evict(ZenohSession session, String why) {
        context.drops().tooManySessions.increment();
        session.end(why, false);
        hangUp(session.peer);
    }

    /**
     * Closes an earlier session with the same identity, since its node has reconnected. A live vehicle's session stays:
     * two vehicles that were given one identity must not take the commands from each other. So does that of
     * another certificate.
     */
    @Override
    String admit(ZenohSession session, Zid zid) {
        String id = zid.text();
        for (Face earlier : faces.values().stream()
                .filter(face -> face.remote.zid().equals(zid))
                .toList()) {
            ZenohSession other = earlier.session;
            if (network.isLiveVehicle(earlier) || !other.peer.identity().equals(session.peer.identity())) {
                id = zid + "@" + session.peer.address();
            } else {
                other.close(Zenoh.GENERIC, "it came back at " + session.peer.address());
            }
        }
        return id;
    }

    @Override
    void greet(Face face) {
        if (allowed != null) {
            face.permissions = allowed.permissionsOf(face);
        }
        datagramPicos.onOpened(face);
        if (face.remote.mode() == Init.Mode.ROUTER) {
            broker.connectUpstream(face);
        } else if (face.remote.mode() == Init.Mode.PEER && !face.isPico) {
            gossip.onOpened(face);
        }
    }

    @Override
    public void close() {
        datagramPicos.handOver();
        super.close();
    }

    @Override
    public void hangUp(Peer peer) {
        if (peer.medium() == Medium.SERIAL) {
            nextSerialCloseNs = context.link().nowNs() + SERIAL_CLOSE_INTERVAL_NS;
        }
        peer.hangUp();
    }
}
