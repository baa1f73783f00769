package org.skybridge.dds.reader;

import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;

/**
 * Keeps a writer's history from a volatile reader, and lets the writer's first new sample through.
 *
 * <p>The two sides match at different moments, so what the writer's first heartbeat covers may be either. On this host
 * the source time decides. Another host's clock tells nothing, so there it depends on how the change came.
 */
final class HistoryFilter {
    /** For so long after the match, a writer that has sent no heartbeat may be pushing its history. */
    private static final long PUSH_NS = 2 * Rtps.SECOND_NS;

    private static final long NO_HEARTBEAT = -1;

    private final RemoteEndpoint writer;
    private final WriterClock clock;
    private final long subscribedNs;
    private long matchedNs;
    private long firstHeartbeatLast = NO_HEARTBEAT;

    HistoryFilter(RemoteEndpoint writer, WriterClock clock, long subscribedNs, long matchedNs) {
        this.writer = writer;
        this.clock = clock;
        this.subscribedNs = subscribedNs;
        this.matchedNs = matchedNs;
    }

    void onFirstHeartbeat(long last) {
        firstHeartbeatLast = last;
    }

    boolean hasHeartbeat() {
        return firstHeartbeatLast != NO_HEARTBEAT;
    }

    /** The lowest number that is known to have been written after the match; 0 before the first heartbeat. */
    long firstOwed() {
        return firstHeartbeatLast + 1;
    }

    boolean mayBeHistory(CacheChange change, long receivedNs) {
        return hasHeartbeat() ? change.sequence < firstOwed() : receivedNs - matchedNs < PUSH_NS;
    }

    /** For a change that {@link #mayBeHistory}. It is {@code repaired} if it was known to be missing when it came. */
    boolean isHistory(CacheChange change, long receivedNs, boolean repaired) {
        if (clock.canDate(change)) {
            return clock.predatesMatch(change, repaired);
        }
        if (receivedNs < subscribedNs) {
            return true;
        }
        return switch (writer.participant.vendor) {
            // Fast DDS sends a volatile reader nothing from before its own match, but that may be an old one.
            case Rtps.VENDOR_FAST_DDS -> repaired && writer.wasMatchedBefore && writer.sinceNs >= subscribedNs;
            // Cyclone DDS sends whatever it is asked for, but names the reader in all but a first transmission.
            case Rtps.VENDOR_CYCLONE -> repaired && !change.toAllReaders;
            default -> repaired;
        };
    }

    /** False for a volatile writer that came after the subscription. What is given up of that one is a loss. */
    boolean writerMayHaveHistory() {
        return writer.data.durable() || writer.sinceNs <= subscribedNs;
    }

    void save(Snapshot to, Object subject) {
        to.add("filter", subject, matchedNs, firstHeartbeatLast);
    }

    void restore(Snapshot from, Object subject) {
        from.take("filter", subject, row -> {
            matchedNs = row.nextLong();
            firstHeartbeatLast = row.nextLong();
        });
    }
}
