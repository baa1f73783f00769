package org.skybridge.transport.tcp;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Sockets;
import org.skybridge.api.wire.Transport;

/** {@code tcp://HOST:PORT} connects; {@code tcp-listen://[HOST]:PORT} lets devices connect. */
@Component
public final class TcpTransport implements Transport {
    private static final String DIAL = "tcp";
    private static final String LISTEN = "tcp-listen";

    /** For all of a host's addresses together. */
    private static final int CONNECT_TIMEOUT_MS = 4000;

    /** A whole fleet reconnects at once when the gateway restarts. */
    private static final int BACKLOG = 4096;

    @Override
    public Set<String> schemes() {
        return Set.of(DIAL, LISTEN);
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
        uri.hostAndPort();
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        List<InetSocketAddress> addresses = Sockets.resolve(uri.hostAndPort());
        return uri.scheme().equals(LISTEN) ? listen(addresses.get(0)) : dial(addresses);
    }

    private static Port listen(InetSocketAddress address) throws IOException {
        try {
            return new Port.Listener(Sockets.open(address, ServerSocketChannel::open, channel -> {
                // Connections of the last run may still be in TIME_WAIT.
                channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
                channel.bind(address, BACKLOG);
            }));
        } catch (IOException e) {
            throw Sockets.cannotListen("TCP", address, e);
        }
    }

    private static Port dial(List<InetSocketAddress> addresses) throws PortAbsentException {
        int timeoutMs = Math.max(1, CONNECT_TIMEOUT_MS / addresses.size());
        String problem = "";
        for (InetSocketAddress address : addresses) {
            try {
                SocketChannel channel =
                        Sockets.open(address, SocketChannel::open, opened -> connect(opened, address, timeoutMs));
                return new Port.Stream(channel, channel);
            } catch (IOException e) {
                problem = "nobody answers at TCP port " + address.getPort() + " on " + address.getHostString() + ": "
                        + e.getMessage();
            }
        }
        throw new PortAbsentException(problem);
    }

    private static void connect(SocketChannel channel, InetSocketAddress address, int timeoutMs) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.socket().connect(address, timeoutMs);
        // Dialling a free local port for long enough gets that very port as the source, and TCP accepts the call.
        if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            throw new ConnectException("Connection refused");
        }
    }
}
