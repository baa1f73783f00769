package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.Ports;
import org.skybridge.link.output.StreamChannels;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listening socket, and the connections that it has accepted. */
final class ListenerWire extends Wire {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerWire.class);
    private static final int MAX_CONNECTIONS = 512;
    private static final int ACCEPTS_PER_TURN = 16;
    private static final long ACCEPT_PAUSE_NS = 100_000_000;

    private final ServerSocketChannel channel;
    private final Port.@Nullable Security security;
    private final Handshakes handshakes;
    private final Watch watch;
    private final Task acceptAgain;
    private final Set<Connection> connections = new LinkedHashSet<>();

    ListenerWire(WireOwner owner, LinkAddress address, Port.Listener port) throws IOException {
        super(owner, address, port);
        channel = port.channel();
        listenAddress = channel.getLocalAddress() instanceof InetSocketAddress local ? local : null;
        security = port.security();
        handshakes = new Handshakes(link, this::admit);
        watch = link.watch("accept", channel, (readable, writable) -> accept());
        acceptAgain = link.task("accept", () -> watch.interest(true, false));
    }

    private void accept() {
        try {
            for (int left = ACCEPTS_PER_TURN; left > 0; left--) {
                SocketChannel socket = channel.accept();
                if (socket == null) {
                    return;
                }
                if (security == null) {
                    admit(socket, socket);
                } else {
                    secure(socket, security);
                }
            }
        } catch (IOException e) {
            // Out of descriptors, most likely. The socket stays ready, so it must not be watched for a moment.
            LOG.warn("{}: cannot accept a connection: {}", link.name(), UserFiles.reason(e));
            watch.interest(false, false);
            acceptAgain.at(link.loop.nowNs() + ACCEPT_PAUSE_NS);
        }
    }

    private void secure(SocketChannel socket, Port.Security with) {
        try {
            handshakes.begin(socket, with.secure(socket), UdpWire.text(socket.getRemoteAddress()));
        } catch (IOException e) {
            Ports.close(socket);
        }
    }

    private void admit(SocketChannel socket, ByteChannel bytes) {
        try {
            String from = UdpWire.text(socket.getRemoteAddress());
            if (connections.size() >= MAX_CONNECTIONS && !makeRoom(from)) {
                LOG.warn("{}: refused a connection; the limit is {}", link.name(), MAX_CONNECTIONS);
                socket.close();
                return;
            }
            if (socket.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            Connection connection = new Connection(this, from, StreamChannels.of(socket, bytes), this::end);
            connections.add(connection);
            if (security != null) {
                connection.readSoon();
            }
            peers.announce(connection);
        } catch (IOException e) {
            LOG.debug("{}: lost a connection while accepting it: {}", link.name(), e.toString());
            Ports.close(socket);
        }
    }

    /** Neither connections with no session nor one host's crowd of them may lock devices out. */
    private boolean makeRoom(String newcomer) {
        link.health.drops("too_many_connections").increment();
        Connection leaving = connections.stream()
                .filter(each -> !each.hasSession())
                .findFirst()
                .orElse(null);
        if (leaving == null) {
            leaving = HostFairness.givesWay(
                    connections,
                    Connection::address,
                    each -> Objects.requireNonNull(each.peer).heardNs(),
                    newcomer);
        }
        if (leaving != null) {
            end(leaving, "made way for a newer one");
        }
        return leaving != null;
    }

    private void end(Connection connection, String reason) {
        if (connections.remove(connection)) {
            LOG.debug("{}: the connection from {} ended: {}", link.name(), connection.address(), reason);
            connection.close();
            peers.onPathLost(connection);
        }
    }

    @Override
    public List<PeerPath> paths() {
        return List.copyOf(connections);
    }

    @Override
    void release() {
        handshakes.close();
        connections.clear();
        watch.close();
        acceptAgain.close();
        Ports.close(channel);
    }
}
