package org.skybridge.scheduler;

import java.io.IOException;
import java.nio.channels.Selector;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** The loop's clocks and its ways to sleep. All but the monotonic clock are the system's, unless simulated. */
public interface Platform {
    Platform SYSTEM = new Platform() {
        @Override
        public long monotonicNs() {
            return System.nanoTime();
        }

        @Override
        public long wallClockMs() {
            return System.currentTimeMillis();
        }
    };

    long monotonicNs();

    /** The system's allocates nothing. */
    default long wallClockMs() {
        return wallClock().toEpochMilli();
    }

    default Instant wallClock() {
        return Instant.now();
    }

    default Selector openSelector() throws IOException {
        return Selector.open();
    }

    default void park(long nanos) {
        LockSupport.parkNanos(nanos);
    }
}
