package org.skybridge.link.context;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/** A call into a transport, which may be anyone's. One that hung or threw must not hold up every later change. */
public final class TransportCall {
    /** Longer than a name server and a connection take to give up. */
    private static final int TIMEOUT_SECONDS = 20;

    private @Nullable Thread caller = Thread.currentThread();
    private boolean late;

    private TransportCall() {}

    /** Off the loop. The work is interrupted if it takes too long. */
    public static <T> T make(Callable<T> work) throws IOException {
        TransportCall call = new TransportCall();
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        var unused =
                done.completeOnTimeout(false, TIMEOUT_SECONDS, TimeUnit.SECONDS).thenRun(call::interrupt);
        try {
            return work.call();
        } catch (Exception | Error fault) {
            if (call.end()) {
                throw new IOException("the transport did not return in " + TIMEOUT_SECONDS + " s", fault);
            } else if (fault instanceof IOException plain) {
                throw plain;
            } else if (fault instanceof RefusedException refusal) {
                throw refusal;
            }
            throw new IOException("the transport failed: " + fault, fault);
        } finally {
            call.end();
            done.complete(true);
        }
    }

    private synchronized void interrupt() {
        if (caller != null) {
            late = true;
            caller.interrupt();
        }
    }

    /** Returns whether it was too late, and takes the interrupt back if so. */
    private synchronized boolean end() {
        caller = null;
        if (late) {
            Thread.interrupted();
        }
        return late;
    }
}
