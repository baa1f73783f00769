package org.skybridge.xrce;

import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Crowd;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.wire.Medium;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who gets a session: a device that asks for one, or one whose session was saved. */
final class Admission {
    static final int MAX_SESSIONS = 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
    private static final String REFUSED = "session_refused";

    /** When the table is full, a session that has been silent this long gives way to a new one. */
    private static final long GIVES_WAY_NS = 60 * Xrce.SECOND_NS;

    private final Agent agent;
    private final LinkContext link;
    private final AgentOptions options;

    Admission(Agent agent) {
        this.agent = agent;
        link = agent.link;
        options = agent.options;
    }

    /** Takes up the sessions that an earlier engine left. */
    void resumeSaved() {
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
        } else if (agent.hasSession(record.name()) || slot.peer().session() != null) {
            return "another session has its name or its address";
        }
        Channel channel = openChannel(slot.peer(), record.hello());
        if (channel == null) {
            return "the link is full, or memory is short";
        }
        AgentSession session = new AgentSession(agent, channel, slot, record, namespace);
        if (!session.streams.resume(session.device.dropsOf("its reliable topics"))) {
            session.close();
            session.keeping.suspend();
            return "its device has only part of a sample";
        }
        agent.add(session);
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

    /** Answers a CREATE_CLIENT. {@code old} is the session that the peer has. */
    void onHello(Peer peer, @Nullable AgentSession old, Hello hello) {
        String namespace = options.roster().admit(peer.address(), hello.key());
        int status = namespace == null ? Xrce.DENIED : hello.status();
        boolean repeated = old != null && !old.hasSpoken() && old.hello.equals(hello);
        if (namespace != null && status == Xrce.OK && !repeated) {
            ObjectTable estate = estateOf(hello.key(), peer);
            if (old != null) {
                agent.end(old, "the device began a new one");
            }
            boolean maybeEcho = old != null && old.hello.equals(hello) && peer.medium() == Medium.DATAGRAM;
            status = open(peer, hello, namespace, maybeEcho, estate) ? Xrce.OK : Xrce.RESOURCES;
        }
        AgentSession session = AgentSession.of(peer);
        if (status == Xrce.OK && session != null) {
            session.welcome();
            link.health().clear(REFUSED, link.name());
            agent.strangers.onGreeting(peer);
            return;
        }
        new Control(peer, hello.session(), hello.key()).welcome(status);
        agent.strangers.forget(peer.address());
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
        return agent.sessions().stream()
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
        AgentSession session = new AgentSession(agent, channel, link.store().open(peer), record, namespace);
        if (maybeEcho) {
            session.identity.suspectCopy();
        }
        for (AgentSession other : agent.sessions()) {
            if (other.hello.key() == hello.key() && other.namespace.equals(namespace)) {
                other.keeping.supersede();
            }
        }
        session.objects.mayInherit(estate);
        session.onChange();
        agent.add(session);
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
        return makeRoom(peer) ? Channel.open(link, peer, terms, agent.drops) : null;
    }

    private boolean makeRoom(Peer newcomer) {
        if (agent.sessions().size() == MAX_SESSIONS) {
            AgentSession quietest = Collections.min(agent.sessions(), Comparator.comparingLong(AgentSession::heardNs));
            if (link.nowNs() - quietest.heardNs() >= GIVES_WAY_NS) {
                agent.expire(quietest);
                return true;
            }
            AgentSession crowding = Crowd.givesWay(
                    agent.sessions(), session -> session.address, AgentSession::heardNs, newcomer.address());
            if (crowding != null) {
                agent.end(crowding, "the link is full, and its host has most of the sessions");
                crowding.peer.hangUp();
            }
        }
        return agent.sessions().size() < MAX_SESSIONS;
    }

    private String freeName(int key) {
        String hex = HexFormat.of().toHexDigits(key);
        String name = hex;
        for (int n = 2; agent.hasSession(name); n++) {
            name = hex + "-" + n;
        }
        return name;
    }
}
