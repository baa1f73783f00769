package org.skybridge.link.wire;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.ByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.ProtectionDomain;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.LinkServices;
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
    private final Map<SocketChannel, Connection> connections = new LinkedHashMap<>();

    ListenerWire(LinkScope link, WireListener listener, LinkAddress address, Port.Listener port) throws IOException {
        super(link, listener, address, 0);
        channel = port.channel();
        security = port.security();
        handshakes = new Handshakes(link, this::admit);
        watch = link.loop.watch(link.name() + " accept", channel, (readable, writable) -> accept());
        acceptAgain = link.loop.task(link.name() + " accept", () -> watch.interest(true, false));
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
            LinkServices.close(socket);
        }
    }

    private void admit(SocketChannel socket, ByteChannel bytes) {
        try {
            String from = UdpWire.text(socket.getRemoteAddress());
            if (connections.size() >= MAX_CONNECTIONS && !makeRoom(from)) {
                link.health.drops("too_many_connections").increment();
                LOG.warn("{}: refused a connection; the limit is {}", link.name(), MAX_CONNECTIONS);
                socket.close();
                return;
            }
            if (socket.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            Connection connection =
                    new Connection(this, from, StreamChannels.of(socket, bytes), reason -> end(socket, reason));
            connections.put(socket, connection);
            if (security != null) {
                connection.readSoon();
            }
            listener.onAccepted(connection);
            if (!listener.hasSessions()) {
                connection.greet();
            }
        } catch (IOException e) {
            LOG.debug("{}: lost a connection while accepting it: {}", link.name(), e.toString());
            LinkServices.close(socket);
        }
    }

    /** Neither connections with no session nor one host's crowd of them may lock devices out. */
    private boolean makeRoom(String newcomer) {
        Map.Entry<SocketChannel, Connection> leaving = connections.entrySet().stream()
                .filter(entry -> !entry.getValue().hasSession())
                .findFirst()
                .orElse(null);
        if (leaving == null) {
            leaving = HostFairness.givesWay(
                    connections.entrySet(),
                    entry -> entry.getValue().address(),
                    entry -> Objects.requireNonNull(entry.getValue().peer).heardNs(),
                    newcomer);
        }
        if (leaving != null) {
            link.health.drops("too_many_connections").increment();
            end(leaving.getKey(), "made way for a newer one");
        }
        return leaving != null;
    }

    private void end(SocketChannel socket, String reason) {
        Connection connection = connections.remove(socket);
        if (connection != null) {
            LOG.debug("{}: the connection from {} ended: {}", link.name(), connection.address(), reason);
            connection.close();
            listener.onPathLost(connection);
        }
    }

    @Override
    public Collection<Connection> paths() {
        return List.copyOf(connections.values());
    }

    @Override
    public @Nullable PeerPath onlyPath() {
        return null;
    }

    @Override
    public void drain() {
        paths().forEach(connection -> connection.read(DRAIN_READS));
    }

    @Override
    public void reconfigure() {
        paths().forEach(Connection::reconfigure);
    }

    @Override
    public boolean isMadeBy(ProtectionDomain bundle) {
        return security != null && security.getClass().getProtectionDomain() == bundle;
    }

    @Override
    void release() {
        handshakes.close();
        paths().forEach(Connection::close);
        connections.clear();
        watch.close();
        acceptAgain.close();
        LinkServices.close(channel);
    }
}
