package org.skybridge.shell.commands;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.felix.service.command.CommandSession;
import org.skybridge.api.RefusedException;

/**
 * The client for which a command runs. A command ends itself when it sees that its client is gone. It is not
 * interrupted, because an interrupt would close any channel that its thread is using.
 *
 * @param columns the width of the terminal, or 0 if the output goes elsewhere
 */
public record ShellClient(int columns, int rows, AtomicBoolean gone) {
    public static final String VARIABLE = ".sky.caller";
    public static final long SECOND_NS = 1_000_000_000;
    private static final long LONGEST_PAUSE_NS = 100_000_000;

    static ShellClient of(CommandSession session) {
        return session.get(VARIABLE) instanceof ShellClient caller
                ? caller
                : new ShellClient(0, 0, new AtomicBoolean());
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

    /** Sleeps until the deadline, an unpark or the next check, whichever is first. Throws if the client is gone. */
    void pause(long deadlineNs) {
        if (gone.get() || Thread.currentThread().isInterrupted()) {
            throw new RefusedException("the command was ended, since its shell has stopped");
        }
        LockSupport.parkNanos(Math.min(LONGEST_PAUSE_NS, deadlineNs - System.nanoTime()));
    }

    void sleepUntil(long deadlineNs) {
        do {
            pause(deadlineNs);
        } while (deadlineNs - System.nanoTime() > 0);
    }
}
