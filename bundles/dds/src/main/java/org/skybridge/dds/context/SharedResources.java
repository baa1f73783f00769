package org.skybridge.dds.context;

import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Buffers;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.support.BudgetShare;

/** What the participants of one link share: its context, scope, counters, memory budgets and batched tasks. */
public final class SharedResources {
    private static final long HISTORY_BYTES = 32L << 20;
    private static final long REASSEMBLY_BYTES = 40L << 20;

    public final LinkContext link;
    public final DiscoveryScope scope;
    public final RosEnvironment environment;
    public final HostAddresses hosts;
    public final DropCounters drops;
    public final Findings findings;

    public final Buffers histories;
    public final Buffers reassembly;
    /** Outboxes to send at the end of the turn. */
    public final BatchedTask unsent;
    /** Writers and readers that wait for an answer. */
    public final BatchedTask waiting;

    /** What the engine before this one left. It is empty once this one has started. */
    public final Snapshot inherited;

    private int count;

    public SharedResources(LinkContext link, DiscoveryScope scope, RosEnvironment environment) {
        this.environment = environment;
        this.link = link;
        this.scope = scope;
        inherited = new Snapshot(link.inherited());
        inherited.take("count", "", row -> count = row.nextInt());
        hosts = new HostAddresses(link, scope);
        drops = new DropCounters(link.health());
        findings = new Findings(link.health());

        histories = new BudgetShare(link.buffers(), HISTORY_BYTES);
        reassembly = new BudgetShare(link.buffers(), REASSEMBLY_BYTES);
        unsent = new BatchedTask(link, "dds send", 0);
        waiting = new BatchedTask(link, "dds repair", 40 * Rtps.MILLISECOND_NS);
    }

    /** For heartbeats and acknowledgements. It rises across matches, since a peer may remember an earlier one. */
    public int nextCount() {
        return ++count;
    }

    public void save(Snapshot to) {
        to.add("count", "", count);
    }
}
