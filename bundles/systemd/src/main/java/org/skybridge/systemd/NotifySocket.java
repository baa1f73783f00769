package org.skybridge.systemd;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.skybridge.internal.linux.Libc;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sending end of sd_notify(3), through the C library since the JDK has no Unix datagram sockets. */
final class NotifySocket implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(NotifySocket.class);
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_DONTWAIT = 0x40;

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
        descriptor = Libc.require("socket", AF_UNIX, SOCK_DGRAM | Libc.O_CLOEXEC, 0);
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
        try {
            Libc.require("sendto", descriptor, text, text.length, flags, address, address.length);
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("cannot notify systemd at {}: {}", name, e.getMessage());
            }
            failing = true;
        }
        return !failing;
    }

    @Override
    public void close() throws IOException {
        Libc.call("close", descriptor);
    }
}
