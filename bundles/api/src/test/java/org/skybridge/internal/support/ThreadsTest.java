package org.skybridge.internal.support;

import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.Test;

public class ThreadsTest {
    /** Stands for a decoder, from whose callback a pool happens to grow. */
    public static final class Caller implements Executor {
        @Override
        public void execute(Runnable work) {
            work.run();
        }
    }

    private final List<Thread> made = new ArrayList<>();

    @Test
    public void aThreadDoesNotPinTheCodeThatCausedIt() throws Exception {
        WeakReference<ClassLoader> replaced = makeFromAnotherLoader();
        for (int i = 0; i < 100 && replaced.get() != null; i++) {
            System.gc();
        }
        assertNull(replaced.get());
        assertTrue(made.get(0).isDaemon());
    }

    private WeakReference<ClassLoader> makeFromAnotherLoader() throws Exception {
        URL classes = Caller.class.getProtectionDomain().getCodeSource().getLocation();
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
            Thread.currentThread().setContextClassLoader(loader);
            loader.loadClass(Caller.class.getName())
                    .asSubclass(Executor.class)
                    .getConstructor()
                    .newInstance()
                    .execute(() -> made.add(Threads.daemon("test", () -> {})));
            return new WeakReference<>(loader);
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }
}
