package org.skybridge.dds;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One of our writers: it sends each change once to each remote participant, and refuses none for a reader's sake. */
final class Writer implements LocalEndpoint {
    private final Shared shared;
    private final EndpointData data;
    private final History history;
    private final Runnable onDemand;
    private final List<Audience> audiences = new ArrayList<>(0);
    private final Map<RemoteEndpoint, ReaderProxy> readers = new LinkedHashMap<>(0);
    private int reliableReaders;
    private boolean undecided;

    /** {@code onDemand} is run when the first reader comes and when the last one goes. */
    Writer(Shared shared, EndpointData data, History history, Runnable onDemand) {
        this.shared = shared;
        this.data = data;
        this.history = history;
        this.onDemand = onDemand;
    }

    @Override
    public EndpointData data() {
        return data;
    }

    History history() {
        return history;
    }

    /** In the order in which they were matched. */
    Set<RemoteEndpoint> readers() {
        return readers.keySet(); }

    boolean hasReaders() {
        return !audiences.isEmpty();
    }

    boolean hasReliableReaders() {
        return reliableReaders > 0;
    }

    boolean isUndecided() {
        return undecided;
    }

    /** While retained samples are withheld and may yet be restored, a new durable reader is not told where it starts. */
    void setUndecided(boolean value) {
        boolean decides = undecided && !value;
        undecided = value;
        if (decides) {
            audiences.forEach(Audience::begin);
        }
    }

    /** Sends the newest change of the history. */
    void send(Change change) {
        boolean needed = reliableReaders > 0;
        for (int i = 0; i < audiences.size(); i++) {
            Feed feed = audiences.get(i).feed;
            feed.send(change);
            needed |= feed.isBehind();
        }
        if (!needed) {
            history.acknowledgedBelow(history.last() + 1);
        }
    }

    /** Treats the newest change as if it were from before every match, so that only durable readers get it. */
    void sendAsHistory() {
        audiences.forEach(Audience::takeAsHistory);
        trim();
    }

    /** Lets the history forget what no reader needs any more. */
    void trim() {
        long needed = history.last() + 1;
        for (int i = 0; i < audiences.size(); i++) {
            Audience audience = audiences.get(i);
            needed = Math.min(needed, Math.min(audience.feed.next(), audience.firstUnacknowledged()));
        }
        history.acknowledgedBelow(needed);
    }

    @Override
    public void match(RemoteEndpoint remote) {
        boolean firstReader = audiences.isEmpty();
        Audience audience = audiences.stream()
                .filter(a -> a.outbox == remote.outbox)
                .findFirst()
                .orElse(null);
        if (audience == null) {
            audience = new Audience(shared, this, remote.outbox);
            audiences.add(audience);
        }
        ReaderProxy reader = new ReaderProxy(shared, this, audience, remote);
        readers.put(remote, reader);
        remote.readerProxies.add(reader);
        reliableReaders += reader.reliable ? 1 : 0;
        audience.add(reader);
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
        audiences.removeIf(audience -> audience.removeLeavesEmpty(reader));
        trim();
        if (audiences.isEmpty()) {
            onDemand.run();
        }
    }
}
