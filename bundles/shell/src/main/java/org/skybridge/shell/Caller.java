package org.skybridge.shell;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.felix.service.command.CommandSession;
import org.skybridge.api.RefusedException;

/**
 * Whoever runs a command. Commands that last are asked to end, and not interrupted: an interrupt would close any
 * channel that the thread touches.
 *
 * @param columns the width of the terminal, or 0 if the output goes elsewhere
 */
record Caller(int columns, int rows, AtomicBoolean gone) {
    static final String VARIABLE = ".sky.caller";
    static final long SECOND_NS = 1_000_000_000;
    private static final long GLANCE_NS = 100_000_000;

    static Caller of(CommandSession session) {
        return session.get(VARIABLE) instanceof Caller caller ? caller : new Caller(0, 0, new AtomicBoolean());
    }

    /** Reads the value of {@code -n}; with none there is no limit. */
    static long count(String text) {
        if (text.isEmpty()) {
            return Long.MAX_VALUE;
        }
        if (!text.matches("0*[1-9]\\d{0,17}")) {
            throw new RefusedException("-n needs a whole number above 0, not '" + text + "'");
        }
        return Long.parseLong(text);
    }

    /** Sleeps for a moment, until the deadline at most, or until the thread is unparked. Throws to end the command. */
    void doze(long deadlineNs) {
        if (gone.get() || Thread.currentThread().isInterrupted()) {
            throw new RefusedException("the command was ended, since its shell has stopped");
        }
        LockSupport.parkNanos(Math.min(GLANCE_NS, deadlineNs - System.nanoTime()));
    }

    void sleepUntil(long deadlineNs) {
        do {
            doze(deadlineNs);
        } while (deadlineNs - System.nanoTime() > 0);
    }
}
