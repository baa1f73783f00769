package org.skybridge.xrce.agent;

import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.xrce.stream.ReliableOutput;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.wire.Xrce;

/**
 * Ends a session whose device is gone. A subscriber may never speak unasked, so silence only starts a series of
 * probes. Counting them, and not the time, keeps a stall of the gateway from ending a session.
 */
final class SessionTimeout implements Handle {
    private static final int TIMEOUT_PROBES = 6;
    private static final int HARD_LIVELINESS_PROBES = 3;
    private static final long SHORTEST_PAUSE_NS = 200 * Xrce.MILLISECOND_NS;

    private final StreamContext context;
    private final Task timer;
    private final Runnable onDead;
    private final long quietNs;
    private final long pauseNs;
    private final int maxProbes;
    private long heardNs;
    private int probes;

    /** {@code onDead} may spare the session, and is then run again after each further probe. */
    SessionTimeout(StreamContext context, long timeoutNs, long hardLivelinessNs, Runnable onDead) {
        this.context = context;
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
        timer = context.link().task("xrce liveness", this::onTimer);
        heardNs = context.link().nowNs();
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
        ReliableOutput.heartbeat(context, Xrce.RELIABLE);
        context.control().ping();
    }

    private void onTimer() {
        long nowNs = context.link().nowNs();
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
