package org.skybridge.dds;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.skybridge.api.Handle;

/** The history of a writer of requests or replies. Each is for one reader, and is kept until acknowledged or expired. */
final class Letters implements History, Handle {
    private static final int MAX_LETTERS = 4096;

    private final Shared shared;
    private final TreeMap<Long, Change> changes = new TreeMap<>();
    private long last;

    Letters(Shared shared) {
        this.shared = shared;
    }

    /** Numbers a change that {@link Envelope#seal} made, and takes over its buffer. */
    void add(Change change) {
        dropExpired();
        if (changes.size() == MAX_LETTERS) {
            shared.drops.readerOverrun.increment();
            acknowledgedBelow(first() + 1);
        }
        change.sequence = ++last;
        changes.put(last, change);
    }

    void dropExpired() {
        while (!changes.isEmpty() && shared.link.nowNs() >= read(first()).expiresNs) {
            acknowledgedBelow(first() + 1);
        }
    }

    @Override
    public long first() {
        return changes.isEmpty() ? last + 1 : changes.firstKey();
    }

    @Override
    public long last() {
        return last;
    }

    @Override
    public long firstRetained() {
        return last + 1;
    }

    @Override
    public long heldFrom(long sequence) {
        // Letters go only from the front.
        return Math.min(Math.max(sequence, first()), last + 1);
    }

    @Override
    public Change read(long sequence) {
        return Objects.requireNonNull(changes.get(sequence));
    }

    @Override
    public void acknowledgedBelow(long sequence) {
        Map<Long, Change> over = changes.headMap(sequence);
        over.values().forEach(change -> shared.histories.release(change.buffer));
        over.clear();
    }

    @Override
    public void close() {
        acknowledgedBelow(last + 1);
    }
}
