package org.skybridge.zenoh;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;

/** The client role: one session with a router, or with a listening peer, opened again whenever it ends. */
final class ClientEngine extends ZenohEngine {
    private static final String NO_SESSION = "no_session";
    private static final long FIRST_RETRY_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_RETRY_NS = TimeUnit.SECONDS.toNanos(8);

    private final Task retry;
    private @Nullable Peer upstream;
    private long retryNs = FIRST_RETRY_NS;

    ClientEngine(Node node) {
        super(node);
        retry = node.link().task("zenoh redial", this::redial);
    }

    @Override
    public void onPeerUp(Peer peer) {
        upstream = peer;
        dial();
    }

    private void dial() {
        List.copyOf(sessions).forEach(session -> session.end("it was dialled again", false));
        retry.cancel();
        if (upstream != null) {
            sessions.add(new Session(this, upstream, true));
        }
    }

    @Override
    public void onPeerLost(Peer peer) {
        super.onPeerLost(peer);
        retry.cancel();
    }

    @Override
    @Nullable
    Session sessionFor(Peer peer, int firstHeader) {
        Session session = (Session) peer.session();
        if (session == null) {
            node.drops().noSession.increment();
        }
        return session;
    }

    @Override
    void onOpen(Session session, Face face) {
        retryNs = FIRST_RETRY_NS;
        node.link().health().clear(NO_SESSION, node.link().name());
        super.onOpen(session, face);
        broker.join(face);
    }

    @Override
    void onClosed(Session session, String why) {
        super.onClosed(session, why);
        if (session.face() == null) {
            node.link()
                    .health()
                    .raise(
                            NO_SESSION,
                            node.link().name(),
                            session.name() + " opened no session: " + why,
                            "Check that a Zenoh 1.x router listens there, and whether it wants TLS or a client certificate.");
        }
    }

    /** The link backs off before it redials a connection. Where there is none to lose, that falls to the protocol. */
    @Override
    void hangUp(Peer peer) {
        if (peer.medium() == Medium.STREAM) {
            peer.hangUp();
        } else {
            retry.at(node.link().nowNs() + retryNs);
            retryNs = Math.min(2 * retryNs, LONGEST_RETRY_NS);
        }
    }

    private void redial() {
        if (upstream != null && upstream.medium() == Medium.SERIAL) {
            // The link repeats the framing's handshake, and then reports the peer up.
            upstream.hangUp();
        } else {
            dial();
        }
    }

    @Override
    public void close() {
        upstream = null;
        super.close();
    }
}
