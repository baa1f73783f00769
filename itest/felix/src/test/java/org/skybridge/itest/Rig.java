package org.skybridge.itest;

import java.util.ArrayDeque;

/** What a test has opened, closed in reverse order when it ends. */
final class Rig implements AutoCloseable {
    final Background threads = new Background();

    private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();

    <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        threads.close();
        if (!opened.isEmpty()) {
            AutoCloseable last = opened.pop();
            try (last) {
                close();
            }
        }
    }
}
