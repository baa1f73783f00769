package org.skybridge.internal.linux;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;

/** The C library's functions that the loop calls. They are mapped directly, so they allocate nothing. Each returns -1 if it fails. */
public final class DirectCalls {
    private static boolean bound;

    private DirectCalls() {}

    /** Before any other method. It may block. */
    public static synchronized void bind() throws IOException {
        if (!bound) {
            Libc.preload();
            Native.register(DirectCalls.class, Libc.library());
            bound = true;
        }
    }

    public static native int ioctl(int descriptor, int request, int[] result);

    public static native int ioctl(int descriptor, int request, int argument);

    public static native int getsockname(int descriptor, byte[] name, int[] length);

    public static native int getpeername(int descriptor, byte[] name, int[] length);

    public static native int getsockopt(int descriptor, int level, int option, int[] value, int[] length);

    public static native int setsockopt(int descriptor, int level, int option, int[] value, int length);

    static native int recvmsg(int descriptor, Pointer header, int flags);

    static native int sendmsg(int descriptor, Pointer header, int flags);
}
