package org.skybridge.dds.ros;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.transport.Pacer;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.writer.StatefulWriter;
import org.skybridge.dds.writer.TopicHistory;

/** The router's end of one of our writers. */
public final class TopicWriter implements Outlet, GraphPublisher.Member {
    private final SharedResources shared;
    private final RosDomain domain;
    private final TopicHistory history;
    private final StatefulWriter writer;
    private final CacheChange change = new CacheChange();
    private @Nullable Runnable onDemand;
    private long withheldBefore;
    private boolean closed;

    TopicWriter(SharedResources shared, RosDomain domain, EndpointData data) {
        this.shared = shared;
        this.domain = domain;
        history = new TopicHistory(shared.link.buffers(), shared.histories, data.durable() ? data.depth() : 0);
        writer = new StatefulWriter(shared, data, history, this::demandChanged);
        history.restore(shared.inherited, data.guid(), shared.link.nowNs());
        shared.inherited.take("topic writer", data.guid(), row -> {
            withheldBefore = row.nextLong();
            writer.setUndecided(row.nextBoolean());
        });
    }

    public StatefulWriter writer() {
        return writer;
    }

    /** Given once the writer is open, so that the router hears of no outlet that it does not have yet. */
    void onDemand(Runnable listener) {
        onDemand = listener;
    }

    void save(Snapshot to) {
        writer.save(to);
        history.save(to, writer.data().guid());
        to.add("topic writer", writer.data().guid(), withheldBefore, writer.isUndecided());
    }

    void releaseIdleMemory() {
        history.releaseIdleMemory();
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        return offer(sample, expiresNs, false);
    }

    @Override
    public boolean offerHistory(Sample sample) {
        return offer(sample, Long.MAX_VALUE, true);
    }

    private boolean offer(Sample sample, long expiresNs, boolean isHistory) {
        long nowNs = shared.link.nowNs();
        if (sample.encoding() == Sample.Encoding.OPAQUE) {
            shared.drops.notCdr.increment();
        } else if (sample.length() > Sample.MAX_BYTES) {
            shared.drops.tooLarge.increment();
        } else if (nowNs >= expiresNs) {
            shared.drops.expired.increment();
        } else if (!closed) {
            write(sample, expiresNs, nowNs, isHistory);
        }
        return true;
    }

    private void write(Sample sample, long expiresNs, long nowNs, boolean isHistory) {
        writer.setUndecided(false);
        long sourceWallNs = shared.link.wallNs(sample.receivedNs() == 0 ? nowNs : sample.receivedNs());
        int scheme = CacheChange.schemeOf(sample);
        change.reset(history.last() + 1, sourceWallNs).body(scheme, sample.buffer(), sample.offset(), sample.length());
        change.expiresNs = expiresNs;
        boolean mayWait = writer.hasReaders() && (!Pacer.isSmall(change) || history.first() <= history.last());
        if (!mayWait && !writer.hasReliableReaders() && !writer.data().durable()) {
            history.skip();
        } else if (!history.add(change, nowNs)) {
            shared.drops.noMemory.increment();
        }
        if (isHistory) {
            writer.sendAsHistory();
        } else {
            writer.send(change);
        }
        change.reset(0, CacheChange.NO_TIME);
    }

    @Override
    public boolean wanted() {
        return writer.hasReaders();
    }

    @Override
    public void withhold() {
        writer.setUndecided(writer.isUndecided() || history.firstRetained() <= history.last());
        withheldBefore = history.withholdThrough(history.last());
    }

    @Override
    public void restore() {
        history.withholdThrough(withheldBefore);
        writer.setUndecided(false);
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        domain.graph.name(writer.data(), nodes);
    }

    private void demandChanged() {
        if (onDemand != null && !closed) {
            onDemand.run();
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            domain.remove(this);
            history.close();
        }
    }
}
