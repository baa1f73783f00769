package org.skybridge.xrce;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions of one {@code xrce-agent} link, and what they share. {@link Admission} adds them; they end here. */
final class Agent implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    final LinkContext link;
    final AgentOptions options;
    final Drops drops;
    final AgentClock clock;
    final Strangers strangers;
    final Departures departures = new Departures();

    private final Map<String, AgentSession> sessions = new LinkedHashMap<>();
    private final Task review;

    Agent(LinkContext link, AgentOptions options) {
        this.link = link;
        this.options = options;
        drops = new Drops(link.health());
        strangers = new Strangers(link);
        clock = new AgentClock(link, options.clockTopic(), drops);
        review = link.task("xrce review", this::review);
        Names.declare(
                options.remaps().stream()
                        .filter(rule -> !rule.from().startsWith("__"))
                        .toList(),
                link.exchange());
    }

    Collection<AgentSession> sessions() {
        return sessions.values();
    }

    boolean hasSession(String name) {
        return sessions.containsKey(name);
    }

    void add(AgentSession session) {
        sessions.put(session.name, session);
        session.peer.session(session);
        review.by(link.nowNs() + Xrce.SECOND_NS);
    }

    /** The device has ignored every probe. */
    void onDead(AgentSession session) {
        // A serial line cannot fill up with dead sessions, and its device may only be asleep or halted in a debugger.
        boolean ownsLine = session.peer.medium() == Medium.SERIAL && (!session.isWireLost() || sessions.size() == 1);
        if (!ownsLine || session.hello.livelinessNs() > 0) {
            expire(session);
        }
    }

    void expire(AgentSession session) {
        end(session, "silent for " + (link.nowNs() - session.heardNs()) / Xrce.SECOND_NS + " s");
        session.peer.hangUp();
    }

    void end(AgentSession session, String reason) {
        sessions.remove(session.name);
        session.peer.session(null);
        session.close();
        session.keeping.discard();
        departures.add(session, link.nowNs());
        LOG.info("{}: session {} ended: {}", link.name(), session.name, reason);
    }

    /** No session ends: the link's store keeps each for the next engine. */
    @Override
    public void close() {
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

    private void review() {
        sessions.values().forEach(AgentSession::review);
        if (!sessions.isEmpty()) {
            review.at(link.nowNs() + Xrce.SECOND_NS);
        }
    }
}
