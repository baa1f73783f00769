package org.skybridge.xrce.agent;

import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.xrce.agent.objects.ObjectTable;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.wire.ControlSender;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.SessionParameters;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who gets a session: a device that asks for one, or one whose session was saved. */
final class Admission {
    static final int MAX_SESSIONS = 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
    private static final String REFUSED = "session_refused";

    /** When the table is full, a session that has been silent this long gives way to a new one. */
    private static final long GIVES_WAY_NS = 60 * Xrce.SECOND_NS;

    private final SessionTable sessions;
    private final LinkContext link;
    private final AgentOptions options;

    Admission(SessionTable sessions) {
        this.sessions = sessions;
        link = sessions.link;
        options = sessions.options;
    }

    /** Takes up the sessions that an earlier engine left. */
    void resumeSaved() {
        for (Store.Slot slot : link.store().inherit()) {
            String problem = resume(slot);
            if (!problem.isEmpty()) {
                LOG.warn(
                        "{}: the saved session of {} is set aside: {}",
                        link.name(),
                        slot.peer().address(),
                        problem);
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
        SessionSaver.LastState lastState = SessionSaver.LastState.of(slot, link);
        String namespace = options.allowList()
                .admit(slot.peer().address(), record.createClient().key());
        if (lastState.downSeconds() > options.sessionTimeoutNs() / Xrce.SECOND_NS) {
            return "it was left " + lastState.downSeconds() + " s ago, which is past session_timeout";
        } else if (namespace == null) {
            return "the link no longer admits the device";
        } else if (lastState.refused()) {
            // Whichever of two vehicles spoke first would get the commands.
            return "another session held its command topics";
        } else if (sessions.hasSession(record.name()) || slot.peer().session() != null) {
            return "another session has its name or its address";
        }
        StreamContext context = openStreamContext(slot.peer(), record.createClient());
        if (context == null) {
            return "the link is full, or memory is short";
        }
        AgentSession session = new AgentSession(sessions, context, slot, record, namespace);
        if (!session.streams.resume(session.device.dropsOf("its reliable topics"))) {
            session.close();
            session.saver.suspend();
            return "its device has only part of a sample";
        }
        sessions.add(session);
        LOG.info("{}: session {} resumed at {}", link.name(), session.name, session.peer.address());
        Device earlier = slot.kept();
        if (earlier != null) {
            session.resumeAfterUpdate(earlier);
        } else {
            session.resumeAfterRestart(lastState);
        }
        session.saver.saveState();
        return "";
    }

    /** Answers a CREATE_CLIENT. {@code old} is the session that the peer has. */
    void onCreateClient(Peer peer, @Nullable AgentSession old, CreateClient request) {
        String namespace = options.allowList().admit(peer.address(), request.key());
        int status = namespace == null ? Xrce.DENIED : request.status();
        boolean repeated = old != null && !old.spoken && old.createClient.equals(request);
        if (namespace != null && status == Xrce.OK && !repeated) {
            ObjectTable previousObjects = reusableObjectsOf(request.key(), peer);
            if (old != null) {
                sessions.end(old, "the device began a new one");
            }
            boolean mayBeCopy = old != null && old.createClient.equals(request) && peer.medium() == Medium.DATAGRAM;
            status = open(peer, request, namespace, mayBeCopy, previousObjects) ? Xrce.OK : Xrce.RESOURCES;
        }
        AgentSession session = AgentSession.of(peer);
        if (status == Xrce.OK && session != null) {
            session.acceptCreateClient();
            link.health().clear(REFUSED, link.name());
            sessions.unknownSenders.onSessionRequest(peer);
            return;
        }
        new ControlSender(peer, request.session(), request.key()).statusAgent(status);
        sessions.unknownSenders.forget(peer.address());
        String key = Integer.toUnsignedString(request.key());
        switch (status) {
            case Xrce.DENIED ->
                refuse(
                        peer,
                        "with the key " + key + ", it is not among the link's devices",
                        "list it there, if it is yours");
            case Xrce.RESOURCES ->
                refuse(
                        peer,
                        "the link has " + MAX_SESSIONS + " sessions, or memory is short",
                        "spread devices over gateways");
            default ->
                refuse(peer, "its key, session id, MTU or XRCE version is not valid", "give it a key other than 0");
        }
    }

    private void refuse(Peer peer, String reason, String advice) {
        String problem = "the device at " + peer.address() + " got no session: " + reason;
        link.health().raise(REFUSED, link.name(), problem, advice);
    }

    /** The objects of the session with this key that was last heard from the peer's host. */
    private @Nullable ObjectTable reusableObjectsOf(int key, Peer peer) {
        String host = HostFairness.host(peer.address());
        return sessions.all().stream()
                .filter(other -> other.createClient.key() == key
                        && other.objects.reusableObjects() != null
                        && HostFairness.host(other.peer.address()).equals(host))
                .max(Comparator.comparingLong(AgentSession::heardNs))
                .map(other -> other.objects.reusableObjects())
                .orElse(null);
    }

    private boolean open(
            Peer peer,
            CreateClient request,
            String namespace,
            boolean mayBeCopy,
            @Nullable ObjectTable previousObjects) {
        StreamContext context = openStreamContext(peer, request);
        if (context == null) {
            return false;
        }
        SessionRecord record = new SessionRecord(freeName(request.key()), peer.address(), request, Map.of(), List.of());
        AgentSession session = new AgentSession(sessions, context, link.store().open(peer), record, namespace);
        if (mayBeCopy) {
            session.identity.suspectCopy();
        }
        for (AgentSession other : sessions.all()) {
            if (other.createClient.key() == request.key() && other.namespace.equals(namespace)) {
                other.saver.supersede();
            }
        }
        session.objects.offerPreviousObjects(previousObjects);
        session.saver.onChange();
        sessions.add(session);
        LOG.info("{}: session {} opened from {}", link.name(), session.name, peer.address());
        return true;
    }

    private @Nullable StreamContext openStreamContext(Peer peer, CreateClient request) {
        int slots = options.history();
        var parameters = new SessionParameters(
                request.session(), request.key(), request.mtu(), slots, slots, AgentOptions.MAX_HISTORY);
        return makeRoom(peer) ? StreamContext.open(link, peer, parameters, sessions.drops) : null;
    }

    private boolean makeRoom(Peer newcomer) {
        if (sessions.all().size() == MAX_SESSIONS) {
            AgentSession quietest = Collections.min(sessions.all(), Comparator.comparingLong(AgentSession::heardNs));
            if (link.nowNs() - quietest.heardNs() >= GIVES_WAY_NS) {
                sessions.expire(quietest);
                return true;
            }
            AgentSession crowding = HostFairness.givesWay(
                    sessions.all(), session -> session.address, AgentSession::heardNs, newcomer.address());
            if (crowding != null) {
                sessions.end(crowding, "the link is full, and its host has most of the sessions");
                crowding.peer.hangUp();
            }
        }
        return sessions.all().size() < MAX_SESSIONS;
    }

    private String freeName(int key) {
        String hex = HexFormat.of().toHexDigits(key);
        String name = hex;
        for (int n = 2; sessions.hasSession(name); n++) {
            name = hex + "-" + n;
        }
        return name;
    }
}
