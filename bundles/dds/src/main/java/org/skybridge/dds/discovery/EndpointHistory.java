package org.skybridge.dds.discovery;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.dds.wire.SampleIdentity;
import org.skybridge.dds.writer.HistoryCache;

/** The history of a discovery writer: one change for each open endpoint, and goodbyes until all have heard them. */
final class EndpointHistory implements HistoryCache {
    private static final int MAX_GOODBYES = 2 * EndpointDiscovery.MAX_LOCAL_ENDPOINTS;

    private final TreeMap<Long, CacheChange> changes = new TreeMap<>();
    private final Map<Guid, Long> open = new HashMap<>();
    private final ArrayDeque<Long> goodbyes = new ArrayDeque<>();
    /** Announced by the engine before, and not opened again yet. */
    private final Set<Guid> inherited = new LinkedHashSet<>();

    private final @Nullable Guid origin;
    private long last;

    /** A discovery server renumbers what it passes on, so each change for one must name its {@code origin} and number. */
    EndpointHistory(@Nullable Guid origin) {
        this.origin = origin;
    }

    /** True if the endpoint is inherited, and so needs no announcement. */
    boolean adopt(Guid endpoint) {
        return inherited.remove(endpoint);
    }

    List<Guid> takeUnadopted() {
        List<Guid> rest = List.copyOf(inherited);
        inherited.clear();
        return rest;
    }

    void save(Snapshot to, Guid writer) {
        to.add("announced", writer, last);
        open.forEach((endpoint, sequence) -> to.add("announcement", writer, endpoint, read(sequence)));
        goodbyes.forEach(sequence -> to.add("goodbye", writer, read(sequence)));
    }

    void restore(Snapshot from, Guid writer) {
        from.take("announced", writer, row -> last = row.nextLong());
        from.takeAll("announcement", writer, row -> {
            Guid endpoint = row.nextGuid();
            inherited.add(endpoint);
            open.put(endpoint, hold(row.nextChange()));
        });
        from.takeAll("goodbye", writer, row -> goodbyes.add(hold(row.nextChange())));
    }

    private long hold(CacheChange change) {
        change.related = origin == null ? null : new SampleIdentity(origin, change.sequence);
        changes.put(change.sequence, change);
        return change.sequence;
    }

    CacheChange announce(EndpointData endpoint, long wallNs) {
        CacheChange change = endpoint.write().toChange(++last, wallNs);
        open.put(endpoint.guid(), hold(change));
        return change;
    }

    CacheChange withdraw(Guid endpoint, long wallNs) {
        changes.remove(Objects.requireNonNull(open.remove(endpoint)));
        if (goodbyes.size() == MAX_GOODBYES) {
            changes.remove(goodbyes.remove());
        }
        CacheChange change = ParameterWriter.goodbye(endpoint, ++last, wallNs);
        goodbyes.add(hold(change));
        return change;
    }

    @Override
    public long first() {
        return heldFrom(1);
    }

    @Override
    public long last() {
        return last;
    }

    @Override
    public long firstRetained() {
        return first();
    }

    @Override
    public long heldFrom(long sequence) {
        return Objects.requireNonNullElse(changes.ceilingKey(sequence), last + 1);
    }

    @Override
    public CacheChange read(long sequence) {
        return Objects.requireNonNull(changes.get(sequence));
    }

    @Override
    public void acknowledgedBelow(long sequence) {
        while (!goodbyes.isEmpty() && goodbyes.element() < sequence) {
            changes.remove(goodbyes.remove());
        }
    }
}
