package org.skybridge.sim.machine;

import static org.skybridge.sim.machine.World.MS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What one run's gateway has logged, and what was done to it, by the virtual clock. */
public final class Journal {
    private static final ThreadLocal<Journal> CURRENT = new ThreadLocal<>();
    private static final Logger PRODUCT = Logger.getLogger("org.skybridge");

    static {
        PRODUCT.setUseParentHandlers(false);
        PRODUCT.addHandler(new Handler() {
            @Override
            public void publish(LogRecord record) {
                if (CURRENT.get() != null) {
                    CURRENT.get().add(record);
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        });
    }

    final List<String> errors = new ArrayList<>();

    private final World world;
    private final StringBuilder text = new StringBuilder();

    /** From now on it takes this thread's log. */
    Journal(World world) {
        this.world = world;
        CURRENT.set(this);
    }

    public void note(String line) {
        text.append(world.nowNs() / MS).append(" ms  ").append(line).append('\n');
    }

    private void add(LogRecord record) {
        Throwable thrown = record.getThrown();
        String line = record.getMessage()
                + (thrown == null
                        ? ""
                        : ": " + thrown + " at "
                                + Arrays.stream(thrown.getStackTrace()).limit(8).toList());
        note("    " + line);
        if (record.getLevel().equals(Level.SEVERE) || thrown != null) {
            errors.add(line);
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
