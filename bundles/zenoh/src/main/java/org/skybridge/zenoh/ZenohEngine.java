package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the router and the client have in common: sessions, the routing among them, and the gateway's endpoints. */
abstract class ZenohEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(ZenohEngine.class);
    private static final int MAX_REPORTS = 32;

    final Node node;
    final Broker broker;
    final Dispatcher dispatcher;
    final Set<Session> sessions = new LinkedHashSet<>();

    private final Endpoints endpoints;
    private final Sample batch = new Sample();
    private final WireReader reader = new WireReader();
    private final Set<Report> reports = new LinkedHashSet<>();

    private record Report(String code, String subject) {}

    ZenohEngine(Node node) {
        this.node = node;
        this.broker = new Broker(node);
        this.dispatcher = new Dispatcher(node, broker);
        this.endpoints = new Endpoints(node, broker);
        node.link().exchange().serve(endpoints);
    }

    /** The session that is to read a batch, or null if none is. */
    abstract @Nullable Session sessionFor(Peer peer, int firstHeader);

    /** The session is over, and so is the connection if there is one. */
    abstract void hangUp(Peer peer);

    @Override
    public final void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
        if (frame.hasRemaining()) {
            Session session = sessionFor(peer, frame.get(frame.position()) & 0xff);
            if (session != null) {
                session.onBatch(read(frame), receivedNs);
            }
        }
    }

    @Override
    public final boolean continues(Peer peer, ByteBuffer frame, String address) {
        return peer.session() instanceof Session session && session.isContinuedBy(read(frame));
    }

    /** A plain array is parsed several times faster than a buffer, so a frame that lies in none is copied first. */
    private WireReader read(ByteBuffer frame) {
        if (frame.hasArray() && frame.arrayOffset() == 0) {
            return reader.wrap(frame, frame.position(), frame.limit());
        }
        return reader.wrap(
                batch.copy(frame, frame.position(), frame.remaining()).buffer(), 0, frame.remaining());
    }

    /** A Zenoh node that loses its connection opens a new session, so nothing is kept. */
    @Override
    public void onPeerLost(Peer peer) {
        if (peer.session() instanceof Session session) {
            session.end("its connection ended", false);
        }
    }

    void onOpen(Session session, Face face) {
        LOG.info("{}: session {} opened", node.link().name(), session.name());
        broker.open(face);
    }

    void onClosed(Session session, String why) {
        sessions.remove(session);
        Face face = session.face();
        if (face != null) {
            LOG.info("{}: session {} ended: {}", node.link().name(), session.name(), why);
            broker.close(face);
        }
    }

    /** Sends a Close, and hangs up. */
    void dismiss(Peer peer, int reason) {
        peer.send(ByteBuffer.wrap(new byte[] {Wire.CLOSE | Wire.WHOLE_SESSION, (byte) reason}));
        hangUp(peer);
    }

    /** Raises a finding about a session that is gone. Only the latest stand, since nothing else would clear them. */
    final void report(String code, String subject, String problem, String advice) {
        Health health = node.link().health();
        health.raise(code, subject, problem, advice);
        if (reports.add(new Report(code, subject)) && reports.size() > MAX_REPORTS) {
            Report oldest = reports.iterator().next();
            reports.remove(oldest);
            health.clear(oldest.code(), oldest.subject());
        }
    }

    @Override
    public final List<SessionInfo> sessions() {
        List<SessionInfo> open = new ArrayList<>();
        for (Session session : sessions) {
            Face face = session.face();
            if (face != null) {
                open.add(session.info(face));
            }
        }
        return open;
    }

    @Override
    public void close() {
        List.copyOf(sessions).forEach(session -> session.close(Wire.GENERIC, "the link is closing"));
        endpoints.close();
    }
}
