package org.skybridge.systemd;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.skybridge.api.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sending end of sd_notify(3), through JNA since the JDK has no Unix datagram sockets. */
final class NotifySocket implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(NotifySocket.class);
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int SOCK_CLOEXEC = 0x80000;

    private final NativeLibrary libc = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);
    private final String name;
    private final byte[] address;
    private final int descriptor;
    private volatile boolean failing;

    /** The name is a path, or {@code @} and a name in the abstract namespace. */
    NotifySocket(String name) throws IOException {
        this.name = name;
        byte[] path = name.replaceFirst("^@", "\0").getBytes(StandardCharsets.UTF_8);
        address = ByteBuffer.allocate(Short.BYTES + path.length)
                .order(ByteOrder.nativeOrder())
                .putShort((short) AF_UNIX)
                .put(path)
                .array();
        descriptor = call("socket", AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        if (descriptor < 0) {
            throw new IOException(lastError());
        }
    }

    /** Waits while systemd's queue is full, as it can be at boot. */
    boolean send(String state) {
        return send(state, 0);
    }

    /** Never waits. */
    void offer(String state) {
        send(state, MSG_DONTWAIT);
    }

    /** Logs the first of a run of failures. */
    private boolean send(String state, int flags) {
        byte[] text = state.getBytes(StandardCharsets.US_ASCII);
        boolean sent =
                call("sendto", descriptor, text, new NativeLong(text.length), flags, address, address.length) >= 0;
        if (!sent && !failing) {
            LOG.warn("cannot notify systemd at {}: {}", name, lastError());
        }
        failing = !sent;
        return sent;
    }

    @Override
    public void close() {
        call("close", descriptor);
    }

    private int call(String function, Object... arguments) {
        return libc.getFunction(function).invokeInt(arguments);
    }

    private String lastError() {
        Object[] errno = {Native.getLastError()};
        return libc.getFunction("strerror").invokeString(errno, false);
    }
}
