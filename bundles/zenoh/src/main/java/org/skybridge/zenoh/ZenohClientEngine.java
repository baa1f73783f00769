package org.skybridge.zenoh;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohSession;
import org.skybridge.zenoh.tables.Face;

/** The client role: one session with a router, or with a listening peer, opened again whenever it ends. */
final class ZenohClientEngine extends ZenohEngine {
    private static final String NO_SESSION = "no_session";
    private static final long FIRST_RETRY_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_RETRY_NS = TimeUnit.SECONDS.toNanos(8);

    private final Task retry;
    private @Nullable Peer upstream;
    private long retryNs = FIRST_RETRY_NS;

    ZenohClientEngine(ZenohContext context) {
        super(context, true);
        retry = context.link().task("zenoh redial", this::redial);
    }

    @Override
    public void onPeerUp(Peer peer) {
        upstream = peer;
        dial();
    }

    private void dial() {
        allSessions().forEach(session -> session.end("it was dialled again", false));
        retry.cancel();
        if (upstream != null) {
            startHandshake(upstream, true);
        }
    }

    @Override
    public void onPeerLost(Peer peer) {
        super.onPeerLost(peer);
        retry.cancel();
    }

    @Override
    @Nullable
    ZenohSession sessionFor(Peer peer, int firstHeader) {
        ZenohSession session = (ZenohSession) peer.session();
        if (session == null) {
            context.drops().noSession.increment();
        }
        return session;
    }

    @Override
    void greet(Face face) {
        retryNs = FIRST_RETRY_NS;
        context.link().health().clear(NO_SESSION, context.link().name());

        broker.connectUpstream(face);
    }

    @Override
    public void onClosed(ZenohSession session, String why) {
        boolean neverOpened = handshakes.contains(session);
        super.onClosed(session, why);
        if (neverOpened) {
            String advice =
                    "Check that a Zenoh 1.x router listens there, and whether it wants TLS or a client certificate.";
            LinkContext link = context.link();
            link.health().raise(NO_SESSION, link.name(), session.name() + " opened no session: " + why, advice);
        }
    }

    /**
     * Hangs up a connection, which the link redials after a pause. UDP and serial lines have no connection, so there
     * the engine times the pause itself.
     */
    @Override
    public void hangUp(Peer peer) {
        if (peer.medium() == Medium.STREAM) {
            peer.hangUp();
        } else {
            retry.at(context.link().nowNs() + retryNs);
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
