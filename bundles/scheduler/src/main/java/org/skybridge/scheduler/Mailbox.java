package org.skybridge.scheduler;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/** Work that other threads hand to the loop. */
final class Mailbox {
    record Letter(String name, Runnable work) {}

    private static final int CAPACITY = 10_000;
    private static final long PATIENCE_SECONDS = 10;

    private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
    private final AtomicInteger size = new AtomicInteger();
    private final Runnable wakeUp;
    private volatile boolean closed;

    Mailbox(Runnable wakeUp) {
        this.wakeUp = wakeUp;
    }

    void post(String name, Runnable work) {
        if (closed) {
            throw new RefusedException("cannot " + name + ": the loop has stopped");
        }
        if (size.incrementAndGet() > CAPACITY) {
            size.decrementAndGet();
            throw new RefusedException("cannot " + name + ": " + CAPACITY + " pieces of work wait for the loop");
        }
        letters.add(new Letter(name, work));
        wakeUp.run();
    }

    <T> T call(String name, Supplier<T> work) {
        // Whoever sets it first decides whether the work runs: the loop, or the caller giving up.
        AtomicBoolean taken = new AtomicBoolean();
        CompletableFuture<T> result = new CompletableFuture<>();
        post(name, () -> {
            try {
                if (!taken.getAndSet(true)) {
                    result.complete(work.get());
                }
            } catch (RuntimeException | Error fault) {
                result.completeExceptionally(fault);
            }
        });
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return result.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
                } catch (InterruptedException e) {
                    // Callers unwind through here, and what they release must not be left half done.
                    interrupted = true;
                } catch (TimeoutException e) {
                    if (!taken.getAndSet(true)) {
                        throw new RefusedException(name + ": the loop did not answer in " + PATIENCE_SECONDS + " s", e);
                    }
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof RuntimeException fault) {
                        throw fault;
                    }
                    throw new IllegalStateException(name + " failed on the loop", e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    boolean hasWork() {
        return !letters.isEmpty();
    }

    int size() {
        return size.get();
    }

    @Nullable
    Letter take() {
        Letter letter = letters.poll();
        if (letter != null) {
            size.decrementAndGet();
        }
        return letter;
    }

    void close() {
        closed = true;
    }
}
