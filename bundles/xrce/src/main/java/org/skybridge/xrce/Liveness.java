package org.skybridge.xrce;

import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;

/**
 * Tells a dead device from a quiet one. A subscriber may never speak unasked, so silence only starts a series of
 * probes. Counting them, and not the time, keeps a stall of the gateway from ending a session.
 */
final class Liveness implements Handle {
    private static final int TIMEOUT_PROBES = 6;
    private static final int HARD_LIVELINESS_PROBES = 3;
    private static final long SHORTEST_PAUSE_NS = 200 * Xrce.MILLISECOND_NS;

    private final Channel channel;
    private final Task timer;
    private final Runnable onDead;
    private final long quietNs;
    private final long pauseNs;
    private final int maxProbes;
    private long heardNs;
    private int probes;

    /** {@code onDead} may spare the session, and is then run again after each further probe. */
    Liveness(Channel channel, long timeoutNs, long hardLivelinessNs, Runnable onDead) {
        this.channel = channel;
        this.onDead = onDead;
        if (hardLivelinessNs > 0) {
            quietNs = hardLivelinessNs;
            maxProbes = HARD_LIVELINESS_PROBES;
            pauseNs = Math.max(SHORTEST_PAUSE_NS, Math.min(hardLivelinessNs, Xrce.SECOND_NS));
        } else {
            quietNs = timeoutNs == Xrce.NEVER ? Xrce.NEVER : timeoutNs / 2;
            maxProbes = TIMEOUT_PROBES;
            pauseNs = quietNs / TIMEOUT_PROBES;
        }
        timer = channel.link().task("xrce liveness", this::onTimer);
        heardNs = channel.link().nowNs();
        if (quietNs != Xrce.NEVER) {
            timer.at(heardNs + quietNs);
        }
    }

    void heard(long nowNs) {
        heardNs = nowNs;
        probes = 0;
    }

    long heardNs() {
        return heardNs;
    }

    boolean ignoresProbes() {
        return probes > 1;
    }

    @Override
    public void close() {
        timer.close();
    }

    /** Every client with a reliable input stream answers the one, and newer clients the other. */
    void probe() {
        ReliableOutput.heartbeat(channel, Xrce.RELIABLE);
        channel.control().ping();
    }

    private void onTimer() {
        long nowNs = channel.link().nowNs();
        if (nowNs < heardNs + quietNs) {
            timer.at(heardNs + quietNs);
            return;
        }
        timer.at(nowNs + pauseNs);
        probe();
        if (probes < maxProbes) {
            probes++;
        } else {
            onDead.run();
        }
    }
}
