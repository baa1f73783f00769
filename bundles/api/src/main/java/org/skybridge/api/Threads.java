package org.skybridge.api;

import java.security.PrivilegedAction;

/** Makes the threads of bundles. */
public final class Threads {
    private Threads() {}

    /**
     * An unstarted daemon that inherits nothing. Up to Java 23, a plain new thread keeps the class loaders of its
     * creator's whole stack and ancestry, and so would pin bundles after they are replaced.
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
