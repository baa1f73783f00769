package org.skybridge.link.host;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.wire.Port;

/** What links need of the machine beside their transports. Its executor runs work that may block, off the loop. */
public interface Host extends Executor, Handle {
    /**
     * The kernel's side of a terminal or a TCP connection; null where it cannot be seen. Off the loop.
     *
     * @param terminal as in {@link Port.Device}
     */
    default @Nullable KernelQueue kernelQueue(SelectableChannel channel, int terminal) throws IOException {
        return null;
    }

    /** The kernel's own calls for a bound socket that is not connected; null where they cannot be had. Off the loop. */
    default @Nullable LinuxDatagrams kernelDatagrams(DatagramChannel channel) throws IOException {
        return null;
    }

    /** An unbound IPv4 socket. */
    DatagramChannel openDatagramChannel() throws IOException;

    /** The IPv4 addresses of the interfaces that are up. */
    List<InetAddress> addresses() throws IOException;
}
