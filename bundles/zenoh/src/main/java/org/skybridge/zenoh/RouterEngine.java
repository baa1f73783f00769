package org.skybridge.zenoh;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Crowd;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/** The router role: it accepts clients and peers, and relays all that passes between them. */
final class RouterEngine extends ZenohEngine {
    static final int MAX_SESSIONS = 1024;
    static final int MAX_HANDSHAKES = 256;

    /** A second Close could reach zenoh-pico while it reconnects on the same line, and it would then give up for good. */
    private static final long SERIAL_CLOSE_INTERVAL_NS = TimeUnit.SECONDS.toNanos(3);

    private static final long REBOOT_SILENCE_NS = TimeUnit.SECONDS.toNanos(3);
    private static final int GOSSIP = 1;
    private static final int BYTES_BODY = 0x40;
    private static final int WITH_ZID_AND_MODE = 0x03;
    private static final int GOSSIP_ROUTER = 1;

    private final Set<Session> handshakes = new LinkedHashSet<>();
    private long nextSerialCloseNs;

    RouterEngine(Node node) {
        super(node);
    }

    @Override
    @Nullable
    Session sessionFor(Peer peer, int firstHeader) {
        Session current = (Session) peer.session();
        if ((firstHeader & (Wire.ID | Wire.ACK)) == Wire.INIT) {
            if (current != null) {
                current.end("it began a new session", false);
            }
            return accept(peer);
        }
        if (current == null) {
            node.drops().noSession.increment();
            // Its session is forgotten. A Close makes it reconnect now, not when its lease runs out.
            boolean due = peer.medium() != Medium.SERIAL || node.link().nowNs() >= nextSerialCloseNs;
            if (due && (firstHeader & Wire.ID) != Wire.CLOSE) {
                dismiss(peer, Wire.INVALID);
            }
        }
        return current;
    }

    private @Nullable Session accept(Peer peer) {
        if (sessions.size() - handshakes.size() >= MAX_SESSIONS && !makeRoom(peer)) {
            node.drops().tooManySessions.increment();
            report(
                    "too_many_sessions",
                    node.link().name(),
                    "it has " + MAX_SESSIONS + " sessions, and refuses more",
                    "Spread the devices over several links.");
            // zenoh-pico tries again after a hang-up, but never after a Close.
            peer.hangUp();
            return null;
        }
        if (handshakes.size() >= MAX_HANDSHAKES) {
            Session oldest = handshakes.iterator().next();
            node.drops().tooManySessions.increment();
            oldest.end("too many handshakes", false);
            hangUp(oldest.peer);
        }
        Session session = new Session(this, peer, false);
        sessions.add(session);
        handshakes.add(session);
        return session;
    }

    private boolean makeRoom(Peer newcomer) {
        List<Session> open =
                sessions.stream().filter(each -> each.face() != null).toList();
        Session crowding = Crowd.givesWay(open, each -> each.peer.address(), Session::heardNs, newcomer.address());
        if (crowding != null) {
            node.drops().tooManySessions.increment();
            crowding.end("the link is full, and its host has most of the sessions", false);
            hangUp(crowding.peer);
        }
        return crowding != null;
    }

    @Override
    void onOpen(Session session, Face face) {
        handshakes.remove(session);
        for (Session other : List.copyOf(sessions)) {
            Face earlier = other.face();
            if (earlier == null || earlier.equals(face) || !earlier.remote.zid().equals(face.remote.zid())) {
                continue;
            }
            // Two vehicles that were given one identity must not take the commands from each other.
            if (broker.vehicles.isVehicle(earlier) && node.link().nowNs() - other.heardNs() < REBOOT_SILENCE_NS) {
                face.id = face.remote.zid() + "@" + session.peer.address();
            } else {
                other.close(Wire.GENERIC, "it came back at " + session.peer.address());
            }
        }
        super.onOpen(session, face);
        if (face.remote.mode() == Init.Mode.PEER && !face.embedded) {
            sendGossip(face);
        }
    }

    /**
     * A peer waits for its router's first gossip. This names the router alone, so that peers never connect to each other
     * and no sample has two ways to go.
     */
    private void sendGossip(Face peer) {
        WireWriter states = new WireWriter(new byte[32]).varint(1);
        states.varint(WITH_ZID_AND_MODE).varint(0).varint(1); // options, the node's number, its state's number
        states.sized(node.zid().toWire()).u8(GOSSIP_ROUTER).varint(0); // no links
        node.message().start().u8(Wire.NETWORK_OAM | BYTES_BODY).varint(GOSSIP).sized(states.toBytes());
        peer.outbox.sendControl(node.message());
    }

    @Override
    void onClosed(Session session, String why) {
        handshakes.remove(session);
        super.onClosed(session, why);
    }

    @Override
    void hangUp(Peer peer) {
        if (peer.medium() == Medium.SERIAL) {
            nextSerialCloseNs = node.link().nowNs() + SERIAL_CLOSE_INTERVAL_NS;
        }
        peer.hangUp();
    }
}
