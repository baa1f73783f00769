package org.skybridge.systemd;

import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/** Feeds systemd's watchdog from a task of the loop, so that a stuck loop gets the gateway restarted. */
final class Watchdog implements Handle {
    /** A stall may then last three quarters of the timeout, wherever it begins. */
    private static final int FEEDS_PER_TIMEOUT = 4;

    private final Loop loop;
    private final NotifySocket socket;
    private final long periodNs;
    private final Task task;

    /** Any thread. */
    Watchdog(Loop loop, NotifySocket socket, long timeoutNs) {
        this.loop = loop;
        this.socket = socket;
        periodNs = timeoutNs / FEEDS_PER_TIMEOUT;
        task = loop.task("systemd watchdog", this::feed);
    }

    /** Any thread. */
    void start() {
        // The first call loads classes, which would hold up the loop.
        socket.offer("WATCHDOG=1");
        task.wake();
    }

    /** Empty unless systemd watches this very process. */
    static OptionalLong timeoutNs(Map<String, String> environment) {
        String self = String.valueOf(ProcessHandle.current().pid());
        String micros = environment.getOrDefault("WATCHDOG_USEC", "");
        return environment.getOrDefault("WATCHDOG_PID", self).equals(self) && micros.matches("[1-9][0-9]{0,14}")
                ? OptionalLong.of(TimeUnit.MICROSECONDS.toNanos(Long.parseLong(micros)))
                : OptionalLong.empty();
    }

    private void feed() {
        socket.offer("WATCHDOG=1");
        task.at(loop.nowNs() + periodNs);
    }

    @Override
    public void close() {
        loop.run("stop the systemd watchdog", task::close);
    }
}
