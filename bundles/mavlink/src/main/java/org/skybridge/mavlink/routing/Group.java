package org.skybridge.mavlink.routing;

/** Redundant links that lead to the same systems. What one learns holds for all. */
final class Group {
    /** Heartbeats come each second, so two in a row are missing by then. */
    private static final long SILENT_NS = 2_500_000_000L;

    final AddressSet known = new AddressSet();
    private long activeHeardNs = -SILENT_NS;

    /** Only a heartbeat shows that the far end is there. A radio reports its own status either way. */
    void onActiveHeartbeat(long nowNs) {
        activeHeardNs = nowNs;
    }

    boolean needsStandby(long nowNs) {
        return nowNs - activeHeardNs >= SILENT_NS;
    }
}
