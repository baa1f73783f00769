package org.skybridge.transport.serial;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import com.sun.jna.Native;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.linux.Libc;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;

/** The bundle, the C library's binding and JNA each get a fresh class loader, as in the framework. */
public class ClassLoaderTest {
    /** Defines one package tree itself, and leaves the rest to its parent. */
    private static final class BundleLoader extends URLClassLoader {
        private final String prefix;

        BundleLoader(Class<?> member, ClassLoader parent) {
            super(new URL[] {member.getProtectionDomain().getCodeSource().getLocation()}, parent);
            prefix = member.getPackageName();
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith(prefix)) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }

        boolean hasLoaded(Class<?> type) {
            return findLoadedClass(type.getName()) != null;
        }
    }

    private final BundleLoader jna = new BundleLoader(Native.class, getClass().getClassLoader());

    private final BundleLoader api = new BundleLoader(Libc.class, jna);

    private Transport install() throws ReflectiveOperationException {
        return new BundleLoader(SerialTransport.class, api)
                .loadClass(SerialTransport.class.getName())
                .asSubclass(Transport.class)
                .getConstructor()
                .newInstance();
    }

    @Test
    public void jnaIsNotLoadedBeforeAPortIsOpened() throws ReflectiveOperationException {
        install().check(LinkUri.parse("serial:/dev/ttyACM0?baud=921600"));
        assertFalse(jna.hasLoaded(Native.class));
    }

    @Test(timeout = 120_000)
    public void anOpenPortOutlivesTheBundleAndDoesNotPinIt() throws Exception {
        try (Pty pty = new Pty()) {
            LinkUri uri = LinkUri.parse("serial:" + pty.path());
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            try (RandomAccessFile file = openAndUninstall(uri, loaders)) {
                assertTrue(jna.hasLoaded(Native.class));
                Transport updated = install();
                Await.until("the old class loader to go", () -> {
                    assertEquals(11_520, retune(updated, uri));
                    System.gc();
                    return loaders.get(0).get() == null;
                });
                pty.output().write(3);
                assertEquals(3, file.read());
            }
        }
    }

    private static long retune(Transport transport, LinkUri uri) {
        try {
            return transport.retune(uri);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private RandomAccessFile openAndUninstall(LinkUri uri, List<WeakReference<ClassLoader>> loaders) throws Exception {
        Transport transport = install();
        loaders.add(new WeakReference<>(transport.getClass().getClassLoader()));
        return ((Port.Device) transport.open(uri)).file();
    }
}
