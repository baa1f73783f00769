package org.skybridge.internal.linux;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Calls the C library by name. Only this package touches JNA, and it passes JDK types alone: another bundle's class
 * would enter JNA's caches, and keep that bundle's class loader alive after an update.
 *
 * <p>Pass an {@code int} for C's {@code long} or {@code size_t}. It fills one register on every processor, where a Java
 * {@code long} would shift the later arguments on a 32-bit one.
 */
public final class Libc {
    public static final int O_CLOEXEC = 0x80000;

    /** They are little-endian, and share Linux's generic constants and structures. PowerPC and MIPS have their own. */
    private static final Set<String> PROCESSORS = Set.of("amd64", "aarch64", "arm");

    private static @Nullable NativeLibrary library;

    private Libc() {}

    /** Returns the function's result, or minus {@code errno} if it failed. */
    public static int call(String function, Object... arguments) throws IOException {
        int result = library().getFunction(function).invokeInt(arguments);
        return result < 0 ? -Native.getLastError() : result;
    }

    /** As {@link #call}, but throws if the function failed. */
    public static int require(String function, Object... arguments) throws IOException {
        int result = call(function, arguments);
        if (result < 0) {
            throw new IOException(function + ": " + describe(-result));
        }
        return result;
    }

    public static String describe(int errno) throws IOException {
        return library().getFunction("strerror").invokeString(new Object[] {errno}, false);
    }

    /** Refuses a system whose constants and structures are not the callers', and loads the native library now. */
    public static void preload() throws IOException {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch");
        if (!system.equals("Linux") || !PROCESSORS.contains(processor)) {
            throw new IOException(
                    "this needs Linux on x86-64, ARM64 or 32-bit ARM, not " + system + " on " + processor);
        }
        library();
    }

    static synchronized NativeLibrary library() throws IOException {
        if (library == null) {
            library = load();
        }
        return library;
    }

    /**
     * Loading starts JNA's cleaner thread, and before Java 24 a thread keeps the class loaders of all the code that led
     * to its start. So one of the JDK's threads makes the call, with no code of this bundle on its stack, not even a
     * lambda.
     */
    private static NativeLibrary load() throws IOException {
        try {
            MethodHandle getInstance = MethodHandles.lookup()
                    .findStatic(
                            NativeLibrary.class,
                            "getInstance",
                            MethodType.methodType(NativeLibrary.class, String.class));
            Callable<?> call = MethodHandleProxies.asInterfaceInstance(
                    Callable.class, getInstance.bindTo(Platform.C_LIBRARY_NAME));
            FutureTask<?> loading = new FutureTask<>(call);
            ForkJoinPool.commonPool().execute(loading);
            return (NativeLibrary) loading.get();
        } catch (ExecutionException | ReflectiveOperationException e) {
            throw new IOException(
                    "JNA's native library did not load (jna.tmpdir must name a folder that"
                            + " allows writing and execution): " + e.getMessage(),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while loading JNA");
        }
    }
}
