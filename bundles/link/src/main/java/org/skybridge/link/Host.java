package org.skybridge.link;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.DatagramChannel;
import java.util.List;
import java.util.concurrent.Executor;
import org.skybridge.api.Handle;

/** What links need of the machine beside their transports. Its executor runs work that may block, off the loop. */
public interface Host extends Executor, Handle {
    /** An unbound IPv4 socket. */
    DatagramChannel openDatagramChannel() throws IOException;

    /** The IPv4 addresses of the interfaces that are up. */
    List<InetAddress> addresses() throws IOException;
}
