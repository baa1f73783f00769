package org.skybridge.xrce;

import java.util.List;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Topic;

/**
 * A vehicle that is back after a reboot, beside its own old session. Its samples take the old session's place at once,
 * but its commands wait until that has been silent for 3 s. If it speaks, these are two vehicles after all, and the
 * router refuses the second.
 */
final class Succession {
    /** A little longer than the router waits, so that the commands pass over at the first attempt. */
    static final long SILENCE_NS = 3020 * Xrce.MILLISECOND_NS;

    /** How long a session with the same key and host has to answer a probe before a new one is welcomed. */
    static final long PROBE_NS = 50 * Xrce.MILLISECOND_NS;

    private final LinkContext link;
    private final AgentSession heir;
    private final List<AgentSession> predecessors;
    private final Task timer;
    private boolean over;

    private Succession(LinkContext link, AgentSession heir, List<AgentSession> predecessors) {
        this.link = link;
        this.heir = heir;
        this.predecessors = predecessors;
        timer = link.task("xrce succession", this::onTimer);
        timer.at(predecessors.stream().mapToLong(AgentSession::heardNs).max().orElseThrow() + SILENCE_NS);
    }

    /** Begins one if the twins that read this command topic have all ignored the probe. */
    static void consider(LinkContext link, AgentSession heir, List<AgentSession> twins, Topic topic) {
        List<AgentSession> holders = twins.stream()
                .filter(twin -> twin.objects.endpoints.reads(topic))
                .toList();
        if (holders.isEmpty() || holders.stream().anyMatch(twin -> twin.heardNs() >= heir.openedNs)) {
            return;
        }
        Succession succession = new Succession(link, heir, holders);
        heir.successions.add(succession);
        heir.objects.endpoints.holdReadsBack();
        for (AgentSession predecessor : holders) {
            predecessor.successions.add(succession);
            predecessor.objects.endpoints.closeWriters();
        }
    }

    boolean hasHeir(AgentSession session) {
        return heir == session;
    }

    /** After a stall the router has yet to see the silence. It would refuse the heir, and drop its samples. */
    private void onTimer() {
        if (predecessors.stream().allMatch(predecessor -> predecessor.device.isSilent())) {
            end();
        } else {
            timer.at(link.nowNs() + Xrce.MILLISECOND_NS);
        }
    }

    void end() {
        if (over) {
            return;
        }
        over = true;
        timer.close();
        heir.successions.remove(this);
        heir.objects.endpoints.releaseReads();
        for (AgentSession predecessor : predecessors) {
            predecessor.successions.remove(this);
            if (predecessor.successions.stream().allMatch(other -> other.hasHeir(predecessor))) {
                predecessor.objects.endpoints.openWriters();
            }
        }
    }
}
