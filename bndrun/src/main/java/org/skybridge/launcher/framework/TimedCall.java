package org.skybridge.launcher.framework;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.osgi.framework.BundleException;
import org.skybridge.internal.support.Threads;

/**
 * Runs a bundle's start, stop or update on a thread of its own, and waits for it for a limited time. Felix calls
 * activators on the caller's thread, so without this a plug-in that blocks would hold the launcher for ever.
 */
final class TimedCall {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** How long interrupted code gets to return. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    interface Work {
        void run() throws BundleException, InterruptedException;
    }

    /** The work took too long, and was interrupted. The message says where it was. */
    static final class TimedOut extends BundleException {
        private static final long serialVersionUID = 1;

        /** Whether the work ignored the interrupt, and so still holds its bundle's lock. */
        final boolean stillBlocked;

        private TimedOut(String message, boolean stillBlocked) {
            super(message);
            this.stillBlocked = stillBlocked;
        }
    }

    private TimedCall() {}

    /** {@code what} is the subject of the message, such as {@code the start of com.example.app}. */
    static void run(String what, Work work) throws BundleException, InterruptedException {
        FutureTask<?> task = new FutureTask<>(() -> {
            work.run();
            return null;
        });
        Thread thread = Threads.daemon("skybridge-lifecycle", task);
        thread.start();
        try {
            task.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof BundleException failure
                    ? failure
                    : new BundleException(what + " failed", e.getCause());
        } catch (TimeoutException e) {
            String message = what + " has not returned after " + TIMEOUT.toSeconds() + " s" + placeOf(thread);
            thread.interrupt();
            thread.join(GRACE.toMillis());
            throw new TimedOut(message, thread.isAlive());
        }
    }

    /** The innermost frame outside the JDK. It names the culprit even when another bundle's start has called it. */
    private static String placeOf(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .filter(frame -> frame.getModuleName() == null)
                .findFirst()
                .map(frame -> "; it is blocked in " + frame)
                .orElse("");
    }
}
