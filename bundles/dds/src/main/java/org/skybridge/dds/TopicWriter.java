package org.skybridge.dds;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;

/** The router's end of one of our writers. */
final class TopicWriter implements Outlet, Graph.Member {
    private final Shared shared;
    private final RosDomain domain;
    private final SampleRing history;
    private final Writer writer;
    private final Change change = new Change();
    private @Nullable Runnable onDemand;
    private long withheldBefore;
    private boolean closed;

    TopicWriter(Shared shared, RosDomain domain, EndpointData data) {
        this.shared = shared;
        this.domain = domain;
        history = new SampleRing(shared.link.buffers(), shared.histories, data.durable() ? data.depth() : 0);
        writer = new Writer(shared, data, history, this::demandChanged);
    }

    Writer writer() {
        return writer;
    }

    /** Given once the writer is open, so that the router hears of no outlet that it does not have yet. */
    void onDemand(Runnable listener) {
        onDemand = listener;
    }

    void relax() {
        history.relax();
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
        int scheme = Change.schemeOf(sample);
        change.reset(history.last() + 1, sourceWallNs).body(scheme, sample.buffer(), sample.offset(), sample.length());
        change.expiresNs = expiresNs;
        boolean mayWait = writer.hasReaders() && (!Pace.isSmall(change) || history.first() <= history.last());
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
        change.reset(0, Change.NO_TIME);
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
