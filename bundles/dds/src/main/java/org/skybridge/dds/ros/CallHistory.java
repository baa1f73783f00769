package org.skybridge.dds.ros;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.writer.HistoryCache;

/** The history of a writer of requests or replies. Each is for one reader, and is kept until acknowledged or expired. */
final class CallHistory implements HistoryCache, Handle {
    private static final int MAX_CHANGES = 4096;

    private final SharedResources shared;
    private final TreeMap<Long, CacheChange> changes = new TreeMap<>();
    private long last;

    CallHistory(SharedResources shared) {
        this.shared = shared;
    }

    /** Numbers a change that {@link CallCorrelation#wrap} made, and takes over its buffer. */
    void add(CacheChange change) {
        dropExpired();
        if (changes.size() == MAX_CHANGES) {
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
        // Changes are removed only from the front.
        return Math.min(Math.max(sequence, first()), last + 1);
    }

    @Override
    public CacheChange read(long sequence) {
        return Objects.requireNonNull(changes.get(sequence));
    }

    @Override
    public void acknowledgedBelow(long sequence) {
        Map<Long, CacheChange> over = changes.headMap(sequence);
        over.values().forEach(change -> shared.histories.release(change.buffer));
        over.clear();
    }

    @Override
    public void close() {
        acknowledgedBelow(last + 1);
    }

    void save(Snapshot to, Object subject) {
        to.add("calls", subject, last);
        changes.values()
                .forEach(change -> to.add(
                        "call",
                        subject,
                        change,
                        Objects.requireNonNull(change.addressee).address()));
    }

    void restore(Snapshot from, Object subject) {
        from.take("calls", subject, row -> {
            last = row.nextLong();
        });
        from.takeAll("call", subject, row -> {
            CacheChange change = charged(shared, row.nextChange());
            InetSocketAddress port = row.next(InetSocketAddress.class);
            if (change == null) {
                // Changes leave only from the front.
                acknowledgedBelow(last + 1);
            } else {
                change.addressee = () -> port;
                changes.put(change.sequence, change);
            }
        });
    }

    /** Moves a restored change's body into the budget; null, and counted, if there is no room. */
    static @Nullable CacheChange charged(SharedResources shared, CacheChange change) {
        ByteBuffer body = shared.histories.take(Math.max(1, change.length));
        if (body == null) {
            shared.drops.noMemory.increment();
            return null;
        }
        return change.body(change.scheme, body.put(0, change.buffer, change.offset, change.length), 0, change.length);
    }
}
