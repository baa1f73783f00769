package org.skybridge.api;

import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.annotation.versioning.ConsumerType;

/** Something that is held until closed. Closing twice is harmless. */
@ConsumerType
public interface Handle extends AutoCloseable {
    @Override
    void close();

    /** A handle that runs its action when it is first closed. */
    static Handle once(Runnable action) {
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                action.run();
            }
        };
    }
}
