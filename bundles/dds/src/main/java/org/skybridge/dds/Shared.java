package org.skybridge.dds;

import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Share;

/** What the participants of one link have in common. */
final class Shared {
    private static final long HISTORY_BYTES = 32L << 20;
    private static final long REASSEMBLY_BYTES = 40L << 20;

    final LinkContext link;
    final Reach reach;
    final Hosts hosts;
    final Drops drops;
    final Findings findings;
    
    final Buffers histories;
    final Buffers reassembly;
    /** Outboxes to send at the end of the turn. */
    final Agenda unsent;
    /** Writers and readers that wait for an answer. */
    final Agenda waiting;

    private int count;

    Shared(LinkContext link, Reach reach) {
        this.link = link;
        this.reach = reach;
        hosts = new Hosts(link, reach);
        drops = new Drops(link.health());
        findings = new Findings(link.health());
        
        histories = new Share(link.buffers(), HISTORY_BYTES);
        reassembly = new Share(link.buffers(), REASSEMBLY_BYTES);
        unsent = new Agenda(link, "dds send", 0);
        waiting = new Agenda(link, "dds repair", 40 * Rtps.MILLISECOND_NS);
    }

    /** For heartbeats and acknowledgements. It rises across matches, since a peer may remember an earlier one. */
    int nextCount() {
        return ++count;
    }
}
