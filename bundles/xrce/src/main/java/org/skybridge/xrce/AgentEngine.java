package org.skybridge.xrce;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.wire.Medium;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent on one link. Each peer has one session at most, which it keeps when its wire changes. */
final class AgentEngine implements Engine {
    static final int MAX_SESSIONS = 1024;

    private static final Logger LOG = LoggerFactory.getLogger(AgentEngine.class);
    private static final String REFUSED = "session_refused";
    /** When the table is full, a session that has been silent this long gives way to a new one. */
    private static final long GIVES_WAY_NS = 60 * Xrce.SECOND_NS;

    final Strangers strangers;
    final Departures departures = new Departures();

    private final LinkContext link;
    private final AgentOptions options;
    private final Drops drops;
    private final Map<String, AgentSession> sessions = new LinkedHashMap<>();
    private final Header header = new Header();
    private final Submessage first = new Submessage();
    private final Continuity continuity = new Continuity();

    AgentEngine(LinkContext link, AgentOptions options) {
        this.link = link;
        this.options = options;
        drops = new Drops(link.health());
        strangers = new Strangers(link);
    }

    @Override
    public void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
        AgentSession session = sessionOf(peer);
        if (!header.read(frame)) {
            drops.malformed.increment();
        } else if (session != null && header.belongsTo(session.streams.channel.terms())) {
            session.onFrame(header, frame, receivedNs);
        } else if (!first.read(frame, header.body, frame.limit())) {
            drops.malformed.increment();
        } else if (header.outsideSession()) {
            onGreeting(peer, session, frame);
        } else {
            onUnknownSession(peer);
        }
    }

    @Override
    public void onPeerLost(Peer peer) {
        AgentSession session = sessionOf(peer);
        if (session != null) {
            session.onWireLost();
        }
    }

    @Override
    public boolean continues(Peer peer, ByteBuffer frame) {
        AgentSession session = sessionOf(peer);
        return session != null
                && continuity.continues(session, frame, link.nowNs(), strangers.orphanSpokeBefore(session.heardNs()));
    }

    @Override
    public List<SessionInfo> sessions() {
        return sessions.values().stream().map(AgentSession::info).toList();
    }

    @Override
    public void close() {
        for (AgentSession session : List.copyOf(sessions.values())) {
            session.streams.flush();
            end(session, "the link is closing");
        }
        strangers.close();
    }

    /** The device has ignored every probe. */
    void onDead(AgentSession session) {
        // A serial line cannot fill up with dead sessions, and its device may only be asleep or halted in a debugger.
        boolean ownsLine = session.peer.medium() == Medium.SERIAL && (!session.isWireLost() || sessions.size() == 1);
        if (!ownsLine || session.hello.livelinessNs() > 0) {
            expire(session);
        }
    }

    void end(AgentSession session, String reason) {
        sessions.remove(session.name);
        session.peer.session(null);
        session.close();
        departures.add(session, link.nowNs());
        LOG.info("{}: session {} ended: {}", link.name(), session.name, reason);
    }

    private void expire(AgentSession session) {
        end(session, "silent for " + (link.nowNs() - session.heardNs()) / Xrce.SECOND_NS + " s");
        session.peer.hangUp();
    }

    private void onGreeting(Peer peer, @Nullable AgentSession session, ByteBuffer frame) {
        if (first.id == Xrce.GET_INFO) {
            answerPing(peer, session != null);
            if (session == null || !session.isWorking()) {
                strangers.onGreeting(peer);
            }
        } else if (first.id == Xrce.CREATE_CLIENT) {
            // eProsima's client leaves its properties out of the length.
            first.readToEnd(frame, header.body, frame.limit());
            Hello hello = Hello.read(first.payload);
            if (hello == null) {
                drops.malformed.increment();
            } else {
                onHello(peer, session, hello);
            }
        } else {
            drops.unsupported.increment();
        }
    }

    private void onHello(Peer peer, @Nullable AgentSession old, Hello hello) {
        int status = hello.status();
        boolean repeated = old != null && !old.hasSpoken() && old.hello.equals(hello);
        if (status == Xrce.OK && !repeated) {
            if (old != null) {
                end(old, "the device began a new one");
            }
            status = open(peer, hello) ? Xrce.OK : Xrce.RESOURCES;
        }
        new Control(peer, hello.session(), hello.key()).welcome(status);
        if (status == Xrce.OK) {
            link.health().clear(REFUSED, link.name());
            strangers.onGreeting(peer);
        } else if (status == Xrce.RESOURCES) {
            refuse(
                    peer,
                    "the link has " + MAX_SESSIONS + " sessions, or memory is short",
                    "spread devices over gateways");
        } else {
            refuse(peer, "its key, session id, MTU or XRCE version is not valid", "give it a key other than 0");
        }
    }

    private void refuse(Peer peer, String reason, String advice) {
        link.health()
                .raise(REFUSED, link.name(), "the device at " + peer.address() + " got no session: " + reason, advice);
    }

    private boolean open(Peer peer, Hello hello) {
        Terms terms = new Terms(hello.session(), hello.key(), hello.mtu(), options.history(), options.history());
        Channel channel = makeRoom() ? Channel.open(link, peer, terms, drops) : null;
        if (channel == null) {
            return false;
        }
        AgentSession session = new AgentSession(this, channel, hello, freeName(hello.key()), options);
        sessions.put(session.name, session);
        peer.session(session);
        LOG.info("{}: session {} opened from {}", link.name(), session.name, peer.address());
        return true;
    }

    private boolean makeRoom() {
        if (sessions.size() == MAX_SESSIONS) {
            AgentSession quietest = Collections.min(sessions.values(), Comparator.comparingLong(AgentSession::heardNs));
            if (link.nowNs() - quietest.heardNs() >= GIVES_WAY_NS) {
                expire(quietest);
            }
        }
        return sessions.size() < MAX_SESSIONS;
    }

    private String freeName(int key) {
        String hex = HexFormat.of().toHexDigits(key);
        String name = hex;
        for (int n = 2; sessions.containsKey(name); n++) {
            name = hex + "-" + n;
        }
        return name;
    }

    private void onUnknownSession(Peer peer) {
        if (header.stream == Xrce.NO_STREAM && first.id == Xrce.DELETE) {
            int request = first.payload.octets4();
            if (Xrce.objectOf(request) == Xrce.CLIENT_OBJECT) {
                new Control(peer, header.session, header.key).status(request, Xrce.OK);
                strangers.forget(peer.address());
                return;
            }
        }
        if (first.id == Xrce.GET_INFO) {
            answerPing(peer, false);
        } else {
            drops.unknownSession.increment();
        }
        strangers.onUnknownSession(peer);
    }

    private void answerPing(Peer peer, boolean hasSession) {
        int request = first.payload.octets4();
        if (first.payload.ok()) {
            new Control(peer, header.session, header.key).pong(request, hasSession);
        } else {
            drops.malformed.increment();
        }
    }

    private static @Nullable AgentSession sessionOf(Peer peer) {
        return peer.session() instanceof AgentSession session ? session : null;
    }
}
