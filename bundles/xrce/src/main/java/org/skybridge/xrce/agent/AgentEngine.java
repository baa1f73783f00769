package org.skybridge.xrce.agent;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.stream.ReliableOutput;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.ControlSender;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each frame of an {@code xrce-agent} link to its session, and answers those that have none. Each peer has one
 * session at most, which it keeps when its wire changes.
 */
final class AgentEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(AgentEngine.class);

    private final LinkContext link;
    private final SessionTable sessions;
    private final Admission admission;
    private final UnknownSenders unknownSenders;
    private final XrceDrops drops;
    private final Handle discovery;
    private final boolean tracing = LOG.isTraceEnabled();
    private final Header header = new Header();
    private final Submessage first = new Submessage();

    /** For a frame that the link asks about. */
    private final Header candidate = new Header();

    AgentEngine(LinkContext link, AgentOptions options) {
        this.link = link;
        sessions = new SessionTable(link, options);
        admission = new Admission(sessions);
        unknownSenders = sessions.unknownSenders;
        drops = sessions.drops;
        discovery = options.discoveryPort() == 0 ? () -> {} : new AgentDiscovery(link, options.discoveryPort());
        // By the end of the turn, the link's wires are open and the plan's rules are in force.
        link.task("xrce resume", this::begin).soon();
    }

    private void begin() {
        sessions.clock.start();
        admission.resumeSaved();
    }

    @Override
    public void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
        if (tracing) {
            byte[] bytes = new byte[frame.remaining()];
            frame.get(frame.position(), bytes);
            LOG.trace(
                    "{}: from {}: {}",
                    link.name(),
                    peer.address(),
                    HexFormat.of().formatHex(bytes));
        }
        AgentSession session = AgentSession.of(peer);
        if (!header.read(frame)) {
            drops.malformed.increment();
        } else if (session != null && header.belongsTo(session.streams.context.parameters())) {
            if (!session.identity.accept(header, frame)) {
                sessions.end(session, "the device in its place is in another session");
                onFrame(peer, frame, receivedNs);
            } else {
                session.onFrame(header, frame, receivedNs);
            }
        } else if (!first.read(frame, header.body, frame.limit())) {
            drops.malformed.increment();
        } else if (header.outsideSession()) {
            onMessageOutsideSession(peer, session, frame, receivedNs);
        } else {
            onUnknownSession(peer);
        }
    }

    @Override
    public void onPeerLost(Peer peer) {
        if (peer.session() instanceof AgentSession session) {
            session.wireLost = true;
        }
    }

    @Override
    public void onPortReopened(Peer peer) {
        if (peer.session() instanceof AgentSession session) {
            session.onPortReopened();
        }
    }

    @Override
    public void seek(Peer peer) {
        if (peer.session() instanceof AgentSession session) {
            ReliableOutput.heartbeat(session.streams.context, Xrce.RELIABLE);
            session.streams.askForTails();
        }
    }

    @Override
    public boolean continues(Peer peer, ByteBuffer frame, String address) {
        return peer.session() instanceof AgentSession session
                && candidate.read(frame)
                && session.identity.isContinuedBy(
                        candidate, frame, unknownSenders.unknownSessionSpokeBefore(session.heardNs()))
                && session.namespace.equals(sessions.options.allowList().admit(address, session.createClient.key()));
    }

    @Override
    public List<SessionInfo> sessions() {
        return sessions.all().stream().map(AgentSession::info).toList();
    }

    @Override
    public void close() {
        discovery.close();
        sessions.close();
    }

    private void onMessageOutsideSession(Peer peer, @Nullable AgentSession session, ByteBuffer frame, long receivedNs) {
        if (first.id == Xrce.GET_INFO) {
            answerPing(peer, session != null);
            if (session == null || !session.isWorking()) {
                unknownSenders.onSessionRequest(peer);
            }
        } else if (first.id == Xrce.CREATE_CLIENT) {
            // eProsima's client leaves its properties out of the length.
            first.readToEnd(frame, header.body, frame.limit());
            CreateClient request = CreateClient.read(first.payload);
            if (request == null) {
                drops.malformed.increment();
            } else if (session != null && session.createClient.equals(request) && session.isNetworkCopy(receivedNs)) {
                drops.outOfOrder.increment();
            } else {
                admission.onCreateClient(peer, session, request);
            }
        } else {
            drops.unsupported.increment();
        }
    }

    private void onUnknownSession(Peer peer) {
        if (header.stream == Xrce.NO_STREAM && first.id == Xrce.DELETE) {
            int request = first.payload.octets4();
            if (Xrce.objectOf(request) == Xrce.CLIENT_OBJECT) {
                new ControlSender(peer, header.session, header.key).status(request, Xrce.OK);
                unknownSenders.forget(peer.address());
                return;
            }
        }
        if (first.id == Xrce.GET_INFO) {
            answerPing(peer, false);
        } else {
            drops.unknownSession.increment();
        }
        unknownSenders.onUnknownSession(peer);
    }

    private void answerPing(Peer peer, boolean hasSession) {
        int request = first.payload.octets4();
        if (first.payload.ok()) {
            new ControlSender(peer, header.session, header.key).info(request, hasSession);
        } else {
            drops.malformed.increment();
        }
    }
}
