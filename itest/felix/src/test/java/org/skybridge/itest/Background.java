package org.skybridge.itest;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.skybridge.testkit.Await;

/** A rig's threads. The first failure in one of them fails the next wait. */
public final class Background implements AutoCloseable {
    public interface Work {
        void run() throws Exception;
    }

    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private volatile boolean closed;

    /** The work must end when what it reads is closed. */
    public void start(String name, Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (Exception | AssertionError e) {
                        if (!closed) {
                            failure.compareAndSet(null, e);
                        }
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
    }

    public void every(String name, long periodMs, Work work) {
        start(name, () -> {
            while (!closed) {
                work.run();
                LockSupport.parkNanos(periodMs * 1_000_000);
            }
        });
    }

    public void await(String what, BooleanSupplier condition) {
        Await.until(what, () -> failure.get() != null || condition.getAsBoolean());
        if (failure.get() != null) {
            throw new AssertionError("a thread failed before " + what, failure.get());
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
