package org.skybridge.xrce.agent;

import org.skybridge.xrce.wire.Xrce;

/** What a device's TIMESTAMPs say: how its clock stands to ours, and whether its time sync ever ends. */
final class DeviceClock {
    /** A larger reading is a date, which survives a reboot and so proves nothing. */
    private static final long LONGEST_UPTIME_NS = 5 * 365 * 86_400 * Xrce.SECOND_NS;

    private static final long JITTER_NS = 50 * Xrce.MILLISECOND_NS;
    /** Requests closer than this belong to one attempt to synchronise. */
    private static final long RETRY_NS = 400 * Xrce.MILLISECOND_NS;
    /** PX4 needs 5 s when the answers are quick, and its simulator up to 9 s. */
    private static final long LONGEST_SYNC_NS = 12 * Xrce.SECOND_NS;

    private final long bootToZeroNs;
    private long deviceNs;
    private long hostNs;
    private long attemptStartNs;

    /** {@code bootToZeroNs} turns a time on our clock into this host's uptime. */
    DeviceClock(long bootToZeroNs) {
        this.bootToZeroNs = bootToZeroNs;
    }

    void onTimestamp(long deviceNs, long hostNs) {
        if (!isKnown() || hostNs - this.hostNs > RETRY_NS) {
            attemptStartNs = hostNs;
        }
        this.deviceNs = deviceNs;
        this.hostNs = hostNs;
    }

    /** The device has gone on to other things. */
    void endAttempt() {
        attemptStartNs = hostNs;
    }

    boolean isStuckSyncing() {
        return hostNs - attemptStartNs > LONGEST_SYNC_NS;
    }

    boolean isKnown() {
        return hostNs != 0;
    }

    /** Whether both count from the same boot. A reboot sets the clock back by at least the earlier uptime. */
    boolean provesSameBootAs(DeviceClock earlier) {
        long toleranceNs = JITTER_NS + (hostNs - earlier.hostNs) / 1000;
        return isKnown()
                && earlier.isKnown()
                && earlier.deviceNs > 4 * toleranceNs
                && deviceNs > earlier.deviceNs
                && countsFromOwnBoot()
                && earlier.errorNs(deviceNs, hostNs) <= toleranceNs;
    }

    /** Whether a reading can be this clock's next one. It allows for a simulator that runs slow. */
    boolean admits(long readingNs, long nowNs) {
        return readingNs >= deviceNs && errorNs(readingNs, nowNs) <= 10 * JITTER_NS + (nowNs - hostNs) / 3;
    }

    /** A simulator may give this host's uptime, which runs on when the simulator is restarted. */
    private boolean countsFromOwnBoot() {
        return deviceNs < LONGEST_UPTIME_NS && Math.abs(deviceNs - hostNs - bootToZeroNs) > JITTER_NS;
    }

    private long errorNs(long readingNs, long atNs) {
        return Math.abs((readingNs - deviceNs) - (atNs - hostNs));
    }
}
