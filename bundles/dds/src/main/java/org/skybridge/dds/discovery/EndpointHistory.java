package org.skybridge.dds.discovery;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.dds.writer.HistoryCache;

/** The history of a discovery writer: one change for each open endpoint, and goodbyes until all have heard them. */
final class EndpointHistory implements HistoryCache {
    private static final int MAX_GOODBYES = 2 * EndpointDiscovery.MAX_LOCAL_ENDPOINTS;

    private final TreeMap<Long, CacheChange> changes = new TreeMap<>();
    private final Map<Guid, Long> open = new HashMap<>();
    private final ArrayDeque<Long> goodbyes = new ArrayDeque<>();
    private long last;

    CacheChange announce(EndpointData endpoint, long wallNs) {
        CacheChange change = endpoint.write().toChange(++last, wallNs);
        open.put(endpoint.guid(), last);
        changes.put(last, change);
        return change;
    }

    CacheChange withdraw(Guid endpoint, long wallNs) {
        changes.remove(Objects.requireNonNull(open.remove(endpoint)));
        if (goodbyes.size() == MAX_GOODBYES) {
            changes.remove(goodbyes.remove());
        }
        CacheChange change = ParameterWriter.goodbye(endpoint, ++last, wallNs);
        goodbyes.add(last);
        changes.put(last, change);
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
