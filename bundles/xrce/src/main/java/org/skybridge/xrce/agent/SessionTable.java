package org.skybridge.xrce.agent;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions of one {@code xrce-agent} link, and what they share. {@link Admission} adds them; they end here. */
final class SessionTable implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(SessionTable.class);

    final LinkContext link;
    final AgentOptions options;
    final XrceDrops drops;
    final AgentClock clock;
    final UnknownSenders unknownSenders;
    final EndedSessions ended = new EndedSessions();

    private final Map<String, AgentSession> all = new LinkedHashMap<>();
    private final Task review;

    SessionTable(LinkContext link, AgentOptions options) {
        this.link = link;
        this.options = options;
        drops = new XrceDrops(link.health());
        unknownSenders = new UnknownSenders(link);
        clock = new AgentClock(link, options.clockTopic(), drops);
        review = link.task("xrce review", this::review);
        DeviceNames.declare(
                options.remaps().stream()
                        .filter(rule -> !rule.from().startsWith("__"))
                        .toList(),
                link.exchange());
    }

    Collection<AgentSession> all() {
        return all.values();
    }

    boolean hasSession(String name) {
        return all.containsKey(name);
    }

    void add(AgentSession session) {
        all.put(session.name, session);
        session.peer.session(session);
        review.by(link.nowNs() + Xrce.SECOND_NS);
    }

    /** The device has ignored every probe. */
    void onDead(AgentSession session) {
        // A serial line cannot fill up with dead sessions, and its device may only be asleep or halted in a debugger.
        boolean ownsLine = session.peer.medium() == Medium.SERIAL && (!session.wireLost || all.size() == 1);
        if (!ownsLine || session.createClient.livelinessNs() > 0) {
            expire(session);
        }
    }

    void expire(AgentSession session) {
        end(session, "silent for " + (link.nowNs() - session.heardNs()) / Xrce.SECOND_NS + " s");
        session.peer.hangUp();
    }

    void end(AgentSession session, String reason) {
        all.remove(session.name);
        session.peer.session(null);
        session.close();
        session.saver.discard();
        ended.add(session, link.nowNs());
        LOG.info("{}: session {} ended: {}", link.name(), session.name, reason);
    }

    /** No session ends: the link's store keeps each for the next engine. */
    @Override
    public void close() {
        for (AgentSession session : all.values()) {
            session.streams.flush();
            session.saver.suspend();
            session.objects.endpoints.close();
        }
        for (AgentSession session : all.values()) {
            session.peer.session(null);
            session.close();
        }
        all.clear();
        review.close();
        clock.close();
        unknownSenders.close();
    }

    private void review() {
        all.values().forEach(AgentSession::review);
        if (!all.isEmpty()) {
            review.at(link.nowNs() + Xrce.SECOND_NS);
        }
    }
}
