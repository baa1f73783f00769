package org.skybridge.metrics;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import org.skybridge.api.Handle;
import org.skybridge.internal.support.Threads;

/**
 * A thread for each request, and none between requests. A client that stops half-way holds its thread, so when all are
 * taken the oldest request is ended, and the newest never waits. An interrupt closes the socket under a blocked thread.
 */
final class RequestThreads implements Executor, Handle {
    static final int MOST_REQUESTS = 16;

    private final ArrayDeque<Thread> running = new ArrayDeque<>();

    @Override
    public synchronized void execute(Runnable request) {
        if (running.size() == MOST_REQUESTS) {
            running.removeFirst().interrupt();
        }
        Thread thread = Threads.daemon("skybridge-metrics", () -> serve(request));
        running.addLast(thread);
        thread.start();
    }

    private void serve(Runnable request) {
        try {
            request.run();
        } finally {
            synchronized (this) {
                running.remove(Thread.currentThread());
            }
        }
    }

    @Override
    public synchronized void close() {
        running.forEach(Thread::interrupt);
    }
}
