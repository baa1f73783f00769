package org.skybridge.xrce;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Crowd;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Device;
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

    final AgentOptions options;
    final AgentClock clock;
    final Strangers strangers;
    final Departures departures = new Departures();

    private final LinkContext link;

    private final Drops drops;
    private final Task review;
    private final Map<String, AgentSession> sessions = new LinkedHashMap<>();
    private final boolean tracing = LOG.isTraceEnabled();
    private final Header header = new Header();
    private final Submessage first = new Submessage();
    private final Continuity continuity = new Continuity();

    AgentEngine(LinkContext link, AgentOptions options) {
        this.link = link;
        this.options = options;
        drops = new Drops(link.health());
        strangers = new Strangers(link);
        clock = new AgentClock(link, options.clockTopic(), drops);
        review = link.task("xrce review", this::review);
        // By the end of the turn, the link's wires are open and the plan's rules are in force.
        link.task("xrce resume", this::begin).soon();
    }

    private void begin() {
        clock.start();
        for (Store.Slot slot : link.store().inherit()) {
            String obstacle = resume(slot);
            if (!obstacle.isEmpty()) {
                LOG.warn(
                        "{}: the saved session of {} is set aside: {}",
                        link.name(),
                        slot.peer().address(),
                        obstacle);
                slot.discard();
            }
        }
    }

    /** Returns why not, or an empty string. */
    private String resume(Store.Slot slot) {
        SessionRecord record;
        try {
            record = SessionRecord.read(slot.record());
        } catch (IOException e) {
            return Objects.requireNonNullElse(e.getMessage(), "its record is cut short");
        }
        Keeping.Vitals vitals = Keeping.Vitals.of(slot, link);
        String namespace =
                options.roster().admit(slot.peer().address(), record.hello().key());
        if (vitals.downSeconds() > options.sessionTimeoutNs() / Xrce.SECOND_NS) {
            return "it was left " + vitals.downSeconds() + " s ago, which is past session_timeout";
        } else if (namespace == null) {
            return "the link no longer admits the device";
        } else if (vitals.refused()) {
            // Whichever of two vehicles spoke first would get the commands.
            return "another session held its command topics";
        } else if (sessions.containsKey(record.name()) || slot.peer().session() != null) {
            return "another session has its name or its address";
        }
        Channel channel = openChannel(slot.peer(), record.hello());
        if (channel == null) {
            return "the link is full, or memory is short";
        }
        AgentSession session = new AgentSession(this, channel, slot, record, namespace);
        if (!session.streams.resume()) {
            session.close();
            session.keeping.suspend();
            return "its device has only part of a sample";
        }
        add(session);
        LOG.info("{}: session {} resumed at {}", link.name(), session.name, session.peer.address());
        Device earlier = slot.kept();
        if (earlier != null) {
            session.resumeAfterUpdate(earlier);
        } else {
            session.resumeAfterRestart(vitals);
        }
        session.keeping.noteVitals();
        return "";
    }

    private void review() {
        sessions.values().forEach(AgentSession::review);
        if (!sessions.isEmpty()) {
            review.at(link.nowNs() + Xrce.SECOND_NS);
        }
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
        AgentSession session = sessionOf(peer);
        if (!header.read(frame)) {
            drops.malformed.increment();
        } else if (session != null && header.belongsTo(session.streams.channel.terms())) {
            if (session.isContradictedBy(header, frame)) {
                end(session, "the device in its place is in another session");
                onFrame(peer, frame, receivedNs);
            } else {
                session.onFrame(header, frame, receivedNs);
            }
        } else if (!first.read(frame, header.body, frame.limit())) {
            drops.malformed.increment();
        } else if (header.outsideSession()) {
            onGreeting(peer, session, frame, receivedNs);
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
    public void seek(Peer peer) {
        AgentSession session = sessionOf(peer);
        if (session != null) {
            ReliableOutput.heartbeat(session.streams.channel, Xrce.RELIABLE);
            session.streams.askForTails();
        }
    }

    @Override
    public boolean continues(Peer peer, ByteBuffer frame) {
        AgentSession session = sessionOf(peer);
        return session != null
                && continuity.continues(session, frame, link.nowNs(), strangers.orphanSpokeBefore(session.heardNs()));
    }

    @Override
    public boolean continues(Peer peer, ByteBuffer frame, String address) {
        AgentSession session = sessionOf(peer);
        return session != null
                && continues(peer, frame)
                && session.namespace.equals(options.roster().admit(address, session.hello.key()));
    }

    @Override
    public List<SessionInfo> sessions() {
        return sessions.values().stream().map(AgentSession::info).toList();
    }

    @Override
    public void close() {
        // No session ends: the link's store keeps each for the next engine.
        for (AgentSession session : sessions.values()) {
            session.streams.flush();
            session.keeping.suspend();
            session.objects.endpoints.close();
        }
        for (AgentSession session : sessions.values()) {
            session.peer.session(null);
            session.close();
        }
        sessions.clear();
        review.close();
        clock.close();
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
        session.keeping.discard();
        departures.add(session, link.nowNs());
        LOG.info("{}: session {} ended: {}", link.name(), session.name, reason);
    }

    /** The sessions that a device may have left behind when it rebooted, and that still hold its command topics. */
    List<AgentSession> twinsOf(AgentSession session) {
        return sessions.values().stream()
                .filter(other -> other != session
                        && other.isConfirmed()
                        && other.hello.key() == session.hello.key()
                        && link.nowNs() - other.heardNs() < Succession.SILENCE_NS
                        && Crowd.host(other.peer.address()).equals(Crowd.host(session.address))
                        && other.objects.endpoints.readsCommands())
                .toList();
    }

    private void expire(AgentSession session) {
        end(session, "silent for " + (link.nowNs() - session.heardNs()) / Xrce.SECOND_NS + " s");
        session.peer.hangUp();
    }

    private void onGreeting(Peer peer, @Nullable AgentSession session, ByteBuffer frame, long receivedNs) {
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
            } else if (session != null && session.hello.equals(hello) && session.isEchoed(receivedNs)) {
                drops.outOfOrder.increment();
            } else {
                onHello(peer, session, hello);
            }
        } else {
            drops.unsupported.increment();
        }
    }

    private void onHello(Peer peer, @Nullable AgentSession old, Hello hello) {
        String namespace = options.roster().admit(peer.address(), hello.key());
        int status = namespace == null ? Xrce.DENIED : hello.status();
        boolean repeated = old != null && !old.hasSpoken() && old.hello.equals(hello);
        if (namespace != null && status == Xrce.OK && !repeated) {
            ObjectTable estate = estateOf(hello.key(), peer);
            if (old != null) {
                end(old, "the device began a new one");
            }
            boolean maybeEcho = old != null && old.hello.equals(hello) && peer.medium() == Medium.DATAGRAM;
            status = open(peer, hello, namespace, maybeEcho, estate) ? Xrce.OK : Xrce.RESOURCES;
        }
        AgentSession session = sessionOf(peer);
        if (status == Xrce.OK && session != null) {
            session.welcome(repeated ? List.of() : twinsOf(session));
            link.health().clear(REFUSED, link.name());
            strangers.onGreeting(peer);
            return;
        }
        new Control(peer, hello.session(), hello.key()).welcome(status);
        strangers.forget(peer.address());
        if (status == Xrce.DENIED) {
            refuse(
                    peer,
                    "with the key " + Integer.toUnsignedString(hello.key()) + ", it is not among the link's devices",
                    "list it there, if it is yours");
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

    /** The objects of the session with this key that was last heard from the peer's host. */
    private @Nullable ObjectTable estateOf(int key, Peer peer) {
        String host = Crowd.host(peer.address());
        return sessions.values().stream()
                .filter(other -> other.hello.key() == key
                        && other.objects.estate() != null
                        && Crowd.host(other.peer.address()).equals(host))
                .max(Comparator.comparingLong(AgentSession::heardNs))
                .map(other -> other.objects.estate())
                .orElse(null);
    }

    private boolean open(Peer peer, Hello hello, String namespace, boolean maybeEcho, @Nullable ObjectTable estate) {
        Channel channel = openChannel(peer, hello);
        if (channel == null) {
            return false;
        }
        SessionRecord record = new SessionRecord(freeName(hello.key()), peer.address(), hello, Map.of(), List.of());
        AgentSession session = new AgentSession(this, channel, link.store().open(peer), record, namespace);
        if (maybeEcho) {
            session.suspectEcho();
        }
        for (AgentSession other : sessions.values()) {
            if (other.hello.key() == hello.key() && other.namespace.equals(namespace)) {
                other.keeping.setSuperseded(true);
            }
        }
        session.objects.mayInherit(estate);
        session.onChange();
        add(session);
        LOG.info("{}: session {} opened from {}", link.name(), session.name, peer.address());
        return true;
    }

    private @Nullable Channel openChannel(Peer peer, Hello hello) {
        Terms terms = new Terms(
                hello.session(),
                hello.key(),
                hello.mtu(),
                options.history(),
                options.history(),
                AgentOptions.MAX_HISTORY);
        return makeRoom(peer) ? Channel.open(link, peer, terms, drops) : null;
    }

    private void add(AgentSession session) {
        sessions.put(session.name, session);
        session.peer.session(session);
        review.by(link.nowNs() + Xrce.SECOND_NS);
    }

    private boolean makeRoom(Peer newcomer) {
        if (sessions.size() == MAX_SESSIONS) {
            AgentSession quietest = Collections.min(sessions.values(), Comparator.comparingLong(AgentSession::heardNs));
            if (link.nowNs() - quietest.heardNs() >= GIVES_WAY_NS) {
                expire(quietest);
                return true;
            }
            AgentSession crowding = Crowd.givesWay(
                    sessions.values(), session -> session.address, AgentSession::heardNs, newcomer.address());
            if (crowding != null) {
                end(crowding, "the link is full, and its host has most of the sessions");
                crowding.peer.hangUp();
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
