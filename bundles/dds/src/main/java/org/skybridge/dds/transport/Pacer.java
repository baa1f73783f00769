package org.skybridge.dds.transport;

import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;

/**
 * Keeps what is sent to one port at once within the 208 KiB that a Linux socket holds by default, as Fast DDS's do.
 *
 * <p>First transmissions go by the clock, since a best-effort reader never answers and Fast DDS only after 5 ms. Repairs
 * go by the turn: a request shows that the reader has emptied its socket.
 */
public final class Pacer {
    /** A sample up to this size is not paced, and fits in the socket beside a burst. */
    public static final int SMALL_BYTES = 16 << 10;

    private static final long PERIOD_NS = Rtps.MILLISECOND_NS;
    private static final int LOOPBACK_BURST_BYTES = 3 * Outbox.LOOPBACK_BYTES;
    /** The kernel charges 2,304 bytes for a full Ethernet frame. */
    private static final int NETWORK_BURST_BYTES = 112_000;

    public final int burstBytes;

    private long nextBurstNs = Long.MIN_VALUE;
    private int bytesLeft;
    private int repairBytesLeft;

    Pacer(boolean onThisHost) {
        burstBytes = onThisHost ? LOOPBACK_BURST_BYTES : NETWORK_BURST_BYTES;
        repairBytesLeft = burstBytes;
    }

    public static boolean isSmall(CacheChange change) {
        return change.length <= SMALL_BYTES;
    }

    /** False if they must wait until {@link #nextBurstNs}. */
    public boolean take(int bytes, long nowNs) {
        refill(nowNs);
        boolean fits = bytes <= bytesLeft;
        bytesLeft -= fits ? bytes : 0;
        return fits;
    }

    /** False if they must be asked for again. First transmissions give way to what is granted. */
    public boolean takeForRepair(int bytes, long nowNs) {
        if (bytes > repairBytesLeft) {
            return false;
        }
        refill(nowNs);
        repairBytesLeft -= bytes;
        bytesLeft = Math.max(0, bytesLeft - bytes);
        return true;
    }

    public long nextBurstNs() {
        return nextBurstNs;
    }

    void endTurn() {
        repairBytesLeft = burstBytes;
    }

    private void refill(long nowNs) {
        if (nowNs >= nextBurstNs) {
            nextBurstNs = nowNs + PERIOD_NS;
            bytesLeft = burstBytes;
        }
    }
}
