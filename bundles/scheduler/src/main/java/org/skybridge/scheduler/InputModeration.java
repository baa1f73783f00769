package org.skybridge.scheduler;

/**
 * Bounds how often input wakes the loop, as a network card bounds its interrupts. A loop of high priority would wake for
 * each sample of a flood and send it alone, and so leave its readers on this host too little time to read. With a bound,
 * samples share turns and datagrams.
 */
final class InputModeration {
    /** 20,000 turns a second, which is ten times a flight controller's samples. */
    static final long INTERVAL_NS = 50_000;

    /** So many turns may come at any pace, so that no burst waits. */
    static final int BURST_TURNS = 1000;

    private long nextTurnNs;

    /** For a turn that has input. */
    void onInput(long nowNs) {
        nextTurnNs = Math.min(Math.max(nextTurnNs, nowNs - BURST_TURNS * INTERVAL_NS), nowNs) + INTERVAL_NS;
    }

    /** How long to leave the input alone. */
    long restNs(long nowNs) {
        return Math.max(0, nextTurnNs - nowNs);
    }
}
