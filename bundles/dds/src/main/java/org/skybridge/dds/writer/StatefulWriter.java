package org.skybridge.dds.writer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;

/** One of our writers: it sends each change once to each remote participant, and refuses none for a reader's sake. */
public final class StatefulWriter implements LocalEndpoint {
    private final SharedResources shared;
    private final EndpointData data;
    private final HistoryCache history;
    private final Runnable onDemand;
    private final List<ReaderGroup> groups = new ArrayList<>(0);
    private final Map<RemoteEndpoint, ReaderProxy> readers = new LinkedHashMap<>(0);
    private int reliableReaders;
    private boolean undecided;

    /** {@code onDemand} is run when the first reader comes and when the last one goes. */
    public StatefulWriter(SharedResources shared, EndpointData data, HistoryCache history, Runnable onDemand) {
        this.shared = shared;
        this.data = data;
        this.history = history;
        this.onDemand = onDemand;
    }

    @Override
    public EndpointData data() {
        return data;
    }

    public HistoryCache history() {
        return history;
    }

    /** In the order in which they were matched. */
    public Set<RemoteEndpoint> readers() {
        return readers.keySet();
    }

    public boolean hasReaders() {
        return !groups.isEmpty();
    }

    public boolean hasReliableReaders() {
        return reliableReaders > 0;
    }

    public boolean isUndecided() {
        return undecided;
    }

    /** While retained samples are withheld and may yet be restored, a new durable reader is not told where it starts. */
    public void setUndecided(boolean value) {
        boolean decides = undecided && !value;
        undecided = value;
        if (decides) {
            groups.forEach(ReaderGroup::begin);
        }
    }

    /** Sends the newest change of the history. */
    public void send(CacheChange change) {
        boolean needed = reliableReaders > 0;
        for (int i = 0; i < groups.size(); i++) {
            UnsentChanges unsent = groups.get(i).unsent;
            unsent.send(change);
            needed |= unsent.isBehind();
        }
        if (!needed) {
            history.acknowledgedBelow(history.last() + 1);
        }
    }

    /** Treats the newest change as if it were from before every match, so that only durable readers get it. */
    public void sendAsHistory() {
        groups.forEach(ReaderGroup::takeAsHistory);
        trim();
    }

    /** Lets the history forget what no reader needs any more. */
    void trim() {
        long needed = history.last() + 1;
        for (int i = 0; i < groups.size(); i++) {
            ReaderGroup group = groups.get(i);
            needed = Math.min(needed, Math.min(group.unsent.next(), group.firstUnacknowledged()));
        }
        history.acknowledgedBelow(needed);
    }

    @Override
    public void match(RemoteEndpoint remote) {
        boolean firstReader = groups.isEmpty();
        ReaderGroup group = groups.stream()
                .filter(a -> a.outbox == remote.outbox)
                .findFirst()
                .orElse(null);
        if (group == null) {
            group = new ReaderGroup(shared, this, remote.outbox);
            groups.add(group);
        }
        ReaderProxy reader = new ReaderProxy(shared, this, group, remote);
        reader.restore(shared.inherited, List.of(data.guid(), remote.data.guid()));
        readers.put(remote, reader);
        remote.readerProxies.add(reader);
        reliableReaders += reader.reliable ? 1 : 0;
        group.add(reader);
        if (firstReader) {
            onDemand.run();
        }
    }

    @Override
    public void unmatch(RemoteEndpoint remote) {
        ReaderProxy reader = readers.remove(remote);
        if (reader == null) {
            return;
        }
        remote.readerProxies.remove(reader);
        reliableReaders -= reader.reliable ? 1 : 0;
        groups.removeIf(group -> group.removeAndCloseIfEmpty(reader));
        trim();
        if (groups.isEmpty()) {
            onDemand.run();
        }
    }

    /** Sends what still waits for its first transmission, and saves what each reader has. The history is its owner's. */
    public void save(Snapshot to) {
        groups.forEach(group -> group.unsent.flush());
        readers.forEach((remote, reader) -> reader.save(to, List.of(data.guid(), remote.data.guid())));
    }
}
