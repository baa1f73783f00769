package org.skybridge.router.vehicles;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/**
 * Tells a quiet device from one that is gone. A device that only subscribes may never speak unasked, so it is probed
 * when it is a vehicle or has been sent something. It is silent once it has ignored the probes and 3 s have passed.
 */
public final class DeviceLiveness {
    private static final String FINDING = "device_silent";
    private static final long SILENCE_NS = 3_000_000_000L;
    private static final long QUIET_NS = 2_000_000_000L;
    private static final long PROBE_PAUSE_NS = 200_000_000;
    private static final long SILENT_PROBE_PAUSE_NS = 1_000_000_000;

    /** Counting probes as well as time keeps a stall of the gateway from passing for the device's silence. */
    private static final int PROBES = 5;

    private final Loop loop;
    private final Health health;
    private final String device;
    private final BooleanSupplier isRefused;
    private final Task timer;
    private @Nullable Runnable probe;
    private long heardNs;
    private int unanswered;
    private boolean owesAnswer;
    private boolean vehicle;
    private boolean timing;
    private boolean reported;

    DeviceLiveness(Loop loop, Health health, String device, BooleanSupplier isRefused) {
        this.health = health;
        this.isRefused = isRefused;
        this.loop = loop;
        this.device = device;
        heardNs = loop.nowNs();
        timer = loop.task("device liveness", this::onTimer);
    }

    /** A session that has just been opened or resumed has yet to show that its device is there. */
    public void probeWith(Runnable action) {
        probe = action;
        onSent();
    }

    public long heardNs() {
        return heardNs;
    }

    public void heard(long nowNs) {
        heardNs = nowNs;
        unanswered = 0;
        owesAnswer = false;
        if (reported) {
            clearFinding();
        }
        if (vehicle) {
            startTimer();
        }
    }

    public void onSent() {
        owesAnswer = true;
        startTimer();
    }

    /** From now on the device is probed whenever it is quiet, so that the answer is known when a rival comes. */
    void watchAsVehicle() {
        vehicle = true;
        startTimer();
    }

    public void probeNow() {
        if (probe != null && unanswered == 0) {
            sendProbe(probe);
        }
    }

    /** By the time of the loop's last look at its input: after a stall, the device's frames may not be read yet. */
    public boolean isSilent() {
        return loop.arrivalNs() - heardNs >= SILENCE_NS && (probe == null || unanswered > PROBES);
    }

    private void startTimer() {
        if (!timing && probe != null) {
            timing = true;
            timer.at(heardNs + QUIET_NS);
        }
    }

    private void onTimer() {
        timing = false;
        if (probe == null || (unanswered == 0 && !owesAnswer && !vehicle)) {
            return;
        }
        if (unanswered == 0 && loop.nowNs() < heardNs + QUIET_NS) {
            startTimer();
        } else if (isSilent() && isRefused.getAsBoolean()) {
            // Another session has taken over, so nothing is lost with this one.
            clearFinding();
        } else {
            if (isSilent()) {
                report();
            }
            sendProbe(probe);
        }
    }

    private void sendProbe(Runnable action) {
        timing = true;
        timer.at(loop.nowNs() + (isSilent() ? SILENT_PROBE_PAUSE_NS : PROBE_PAUSE_NS));
        unanswered = Math.min(unanswered + 1, PROBES + 1);
        action.run();
    }

    private void report() {
        reported = true;
        health.raise(
                FINDING,
                device,
                device + " has not answered for " + (loop.nowNs() - heardNs) / 1_000_000_000
                        + " s, so nothing that is sent to it is known to arrive",
                "Check its power and its link. If it has restarted with a new session, this one ends by itself.");
    }

    private void clearFinding() {
        reported = false;
        health.clear(FINDING, device);
    }

    public void close() {
        timer.close();
        probe = null;
        clearFinding();
    }
}
