package org.skybridge.internal.support;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.wire.PortAbsentException;

/** What everything that opens an IP socket shares, so that all fail in the same words. Its methods may block. */
public final class Sockets {
    /** For all of a host's addresses together. */
    private static final int CONNECT_TIMEOUT_MS = 4000;

    /** A whole fleet reconnects at once when the gateway restarts. */
    private static final int BACKLOG = 4096;

    private Sockets() {}

    /** A bound TCP socket. */
    public static ServerSocketChannel listen(InetSocketAddress address) throws IOException {
        try {
            return open(address, ServerSocketChannel::open, channel -> {
                // Connections of the last run may still be in TIME_WAIT.
                channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
                channel.bind(address, BACKLOG);
            });
        } catch (IOException e) {
            throw cannotListen("TCP", address, e);
        }
    }

    /** A blocking TCP connection, with no Nagle delay, to the first of the addresses that answers. */
    public static SocketChannel dial(List<InetSocketAddress> addresses) throws PortAbsentException {
        int timeoutMs = Math.max(1, CONNECT_TIMEOUT_MS / addresses.size());
        String problem = "";
        for (InetSocketAddress address : addresses) {
            try {
                return open(address, SocketChannel::open, opened -> connect(opened, address, timeoutMs));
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

    /** Every address of the host, looked up now. A name that is unknown may become known. */
    public static List<InetSocketAddress> resolve(InetSocketAddress name) throws PortAbsentException {
        try {
            return Arrays.stream(InetAddress.getAllByName(name.getHostString()))
                    .map(address -> new InetSocketAddress(address, name.getPort()))
                    .toList();
        } catch (UnknownHostException e) {
            throw new PortAbsentException("no address is known for host '" + name.getHostString() + "'");
        }
    }

    /** Makes a channel of an address family. */
    @ConsumerType
    public interface Opener<C extends NetworkChannel> {
        C open(ProtocolFamily family) throws IOException;
    }

    /** Sets options on a new channel, and binds or connects it. */
    @ConsumerType
    public interface SetUp<C extends NetworkChannel> {
        void apply(C channel) throws IOException;
    }

    /**
     * Opens a channel of the address's own family, so that {@code 0.0.0.0} does not let IPv6 in. If setting it up
     * fails, it is closed.
     */
    public static <C extends NetworkChannel> C open(InetSocketAddress address, Opener<C> opener, SetUp<C> setUp)
            throws IOException {
        C channel;
        try {
            channel = opener.open(
                    address.getAddress() instanceof Inet4Address
                            ? StandardProtocolFamily.INET
                            : StandardProtocolFamily.INET6);
        } catch (UnsupportedOperationException e) {
            throw new IOException("this host has no IPv6", e);
        }
        try {
            setUp.apply(channel);
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /**
     * Puts a failed bind into plain words.
     *
     * @param kind {@code TCP} or {@code UDP}
     */
    public static IOException cannotListen(String kind, InetSocketAddress address, IOException cause) {
        String place = kind + " port " + address.getPort() + " on " + address.getHostString();
        // The JDK gives no error number, only the C library's text.
        String reason = String.valueOf(cause.getMessage());
        if (reason.contains("Permission denied")) {
            return new AccessDeniedException(place, null, "no permission to listen there; use a port from 1024 up");
        }
        if (reason.contains("already in use")) {
            return new BindException(place + " is already in use; stop the program that has it, or use another port");
        }
        if (reason.contains("Cannot assign")) {
            // The interface may still be coming up.
            return new PortAbsentException("cannot listen on " + place + ": this host does not have that address");
        }
        return new IOException("cannot listen on " + place + ": " + reason, cause);
    }
}
