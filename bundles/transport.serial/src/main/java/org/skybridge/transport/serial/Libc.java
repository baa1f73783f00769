package org.skybridge.transport.serial;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;

/**
 * The only class that touches JNA. It passes JDK types alone: a mapped interface, a structure or a registered class
 * would enter JNA's caches, and could keep this bundle's class loader alive after an update.
 */
final class Libc {
    static final int O_CLOEXEC = 0x80000;

    private Libc() {}

    /** Returns the function's result, or minus {@code errno} if it failed. */
    static int call(String function, Object... arguments) throws IOException {
        try {
            int result = library().getFunction(function).invokeInt(arguments);
            return result < 0 ? -Native.getLastError() : result;
        } catch (LinkageError e) {
            throw new IOException(
                    "serial ports need JNA's native library, which did not load (jna.tmpdir must name a folder that"
                            + " allows writing and execution): " + e.getMessage(),
                    e);
        }
    }

    static String describe(int errno) {
        return library().getFunction("strerror").invokeString(new Object[] {errno}, false);
    }

    private static NativeLibrary library() {
        return NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);
    }
}
