package org.skybridge.internal.support;

import java.security.PrivilegedAction;

/** Makes the threads of bundles. */
public final class Threads {
    private Threads() {}

    /**
     * An unstarted daemon that inherits nothing. A plain new thread keeps its creator's thread-locals, context loader
     * and, up to Java 23, protection domains, which can pin a bundle after it is replaced.
     */
    @SuppressWarnings("removal")
    public static Thread daemon(String name, Runnable work) {
        Thread thread = java.security.AccessController.doPrivileged(
                (PrivilegedAction<Thread>) () -> new Thread(null, work, name, 0, false));
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }
}
