package org.skybridge.registry;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.skybridge.internal.support.Threads;

/** Runs an application's callback once for each signal, so that one which blocks holds up no publisher. */
final class CallbackThread {
    private final AtomicLong owed = new AtomicLong();
    private final Thread thread;
    private volatile boolean ended;

    CallbackThread(String reader, Runnable callback) {
        thread = Threads.daemon("skybridge-callback " + reader, () -> serve(callback));
        thread.start();
    }

    /** On the publisher's thread. */
    void signal() {
        if (owed.getAndIncrement() == 0) {
            LockSupport.unpark(thread);
        }
    }

    /** Any thread. A callback that is running is interrupted, unless it is the caller. */
    void end() {
        ended = true;
        if (!Thread.currentThread().equals(thread)) {
            thread.interrupt();
        }
    }

    private void serve(Runnable callback) {
        while (true) {
            // An interrupt that the callback left behind would keep the thread from parking.
            Thread.interrupted();
            if (ended) {
                return;
            }
            if (owed.get() == 0) {
                LockSupport.park(this);
            } else {
                callback.run();
                owed.decrementAndGet();
            }
        }
    }
}
