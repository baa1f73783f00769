package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.fleet.SampleAges;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.ros.ZenohNetwork;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.MessageHandler;
import org.skybridge.zenoh.session.SessionListener;
import org.skybridge.zenoh.session.SessionQuota;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohSession;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the router role and the client role share. The engine gives each frame to its session, and each open session to
 * the broker.
 */
abstract class ZenohEngine implements Engine, SessionListener {
    private static final Logger LOG = LoggerFactory.getLogger(ZenohEngine.class);

    final ZenohContext context;
    final Broker broker;
    final ZenohNetwork network;

    /** The sessions that are not open yet, oldest first. */
    final Set<ZenohSession> handshakes = new LinkedHashSet<>();

    /** The open sessions. */
    final Map<ZenohSession, Face> faces = new LinkedHashMap<>();

    private final Sample batch = new Sample();
    private final WireReader reader = new WireReader();

    ZenohEngine(ZenohContext context, boolean dials) {
        SampleAges ages = new SampleAges(context.link());
        this.context = context;
        this.broker = new Broker(context, ages, dials);
        this.network = new ZenohNetwork(context, broker, ages);
        context.link().exchange().serve(network);
    }

    /** The session that is to read a batch, or null if none is. */
    abstract @Nullable ZenohSession sessionFor(Peer peer, int firstHeader);

    /** Makes way for a session that is about to open, and returns an id for it that is unique on the link. */
    String admit(ZenohSession session, Zid zid) {
        return zid.text();
    }

    /** Sends a newly opened session what this role owes it. */
    abstract void greet(Face face);

    final ZenohSession startHandshake(Peer peer, boolean dials) {
        ZenohSession session = new ZenohSession(context, this, peer, dials);
        handshakes.add(session);
        return session;
    }

    /** A copy of all sessions, open or not. */
    final List<ZenohSession> allSessions() {
        return Stream.concat(faces.keySet().stream(), handshakes.stream()).toList();
    }

    @Override
    public final void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
        if (frame.hasRemaining()) {
            ZenohSession session = sessionFor(peer, frame.get(frame.position()) & 0xff);
            if (session != null) {
                session.onBatch(read(frame), receivedNs);
            }
        }
    }

    @Override
    public final boolean continues(Peer peer, ByteBuffer frame, String address) {
        return peer.session() instanceof ZenohSession session && session.isContinuedBy(read(frame));
    }

    /**
     * Wraps a frame in the reader. A frame that lies in no array is copied first, because an array is parsed several
     * times faster than a buffer.
     */
    private WireReader read(ByteBuffer frame) {
        if (frame.hasArray() && frame.arrayOffset() == 0) {
            return reader.wrap(frame, frame.position(), frame.limit());
        }
        return reader.wrap(
                batch.copy(frame, frame.position(), frame.remaining()).buffer(), 0, frame.remaining());
    }

    /** Ends the peer's session, because a Zenoh node that loses its connection opens a new one. */
    @Override
    public void onPeerLost(Peer peer) {
        if (peer.session() instanceof ZenohSession session) {
            session.end("its connection ended", false);
        }
    }

    @Override
    public final MessageHandler onOpen(ZenohSession session, SessionSender sender, SessionQuota quota) {
        handshakes.remove(session);
        Face face = new Face(context, admit(session, session.remote().zid()), session, sender, quota);
        MessageHandler handler = broker.open(face);
        LOG.info("{}: session {} opened", context.link().name(), session.name());
        faces.put(session, face);
        network.onOpened(face);
        greet(face);
        return handler;
    }

    @Override
    public void onClosed(ZenohSession session, String why) {
        handshakes.remove(session);
        Face face = faces.remove(session);
        if (face != null) {
            LOG.info("{}: session {} ended: {}", context.link().name(), session.name(), why);

            broker.close(face);
        }
    }

    @Override
    public final List<SessionInfo> sessions() {
        return faces.values().stream().map(this::describe).toList();
    }

    private SessionInfo describe(Face face) {
        ZenohSession session = face.session;
        long publishers =
                face.interests.values().stream().filter(Interest::isPublisher).count();
        long nowNs = context.link().nowNs();
        Map<String, String> details = new TreeMap<>(Map.of(
                "mode", face.remote.mode().name().toLowerCase(Locale.ROOT),
                "batch_bytes", String.valueOf(session.agreed().batchBytes()),
                "lease_ms", String.valueOf(TimeUnit.NANOSECONDS.toMillis(session.leaseNs())),
                "queryables", String.valueOf(face.count(DeclarationKind.QUERYABLE)),
                "tokens", String.valueOf(face.count(DeclarationKind.TOKEN)),
                "queued", String.valueOf(face.sender.queued())));
        if (!session.peer.identity().isEmpty()) {
            details.put("certificate", session.peer.identity());
        }
        return new SessionInfo(
                context.link().name(),
                face.id,
                face.remote.mode() == Init.Mode.ROUTER ? "" : firstNodeOf(face),
                session.peer.address(),
                nowNs - session.startedNs(),
                nowNs - session.heardNs(),
                (int) publishers,
                face.count(DeclarationKind.SUBSCRIBER),
                details);
    }

    /** The first ROS node that a session has announced, or an empty string. */
    private static String firstNodeOf(Face face) {
        return face.declared.values().stream()
                .map(declaration -> LivelinessTokens.nodeName(declaration.key))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("");
    }

    @Override
    public void close() {
        allSessions().forEach(session -> session.close(Zenoh.GENERIC, "the link is closing"));
        network.close();
    }
}
