package org.skybridge.itest;

import java.util.ArrayDeque;

/** What a test has opened, closed in reverse order when it ends. */
public final class Rig implements AutoCloseable {
    public final Background threads = new Background();

    private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();

    public <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        threads.close();
        if (!opened.isEmpty()) {
            AutoCloseable first = opened.removeLast();
            try (first) {
                close();
            }
        }
    }
}
