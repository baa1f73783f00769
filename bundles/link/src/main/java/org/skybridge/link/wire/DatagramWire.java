package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.output.LinePacer;
import org.skybridge.link.socket.UdpSocket;

/** A datagram socket. Each sender with a session has a path; any other gets one for the one datagram. */
final class DatagramWire extends Wire {
    private final UdpSocket socket;
    private final LinePacer pacer;
    private final Map<InetSocketAddress, DatagramPath> paths = new LinkedHashMap<>();
    private final @Nullable DatagramPath only;
    private @Nullable DatagramPath latest;

    DatagramWire(LinkScope link, WireListener listener, LinkAddress address, DatagramChannel channel)
            throws IOException {
        super(link, listener, address, 0);
        socket = new UdpSocket(
                link.services, link.health, channel, this::onDatagram, () -> listener.onUnreachable(this));
        pacer = new LinePacer(link.loop, link.name(), link::resume);
        InetSocketAddress far = socket.connectedTo();
        only = far == null ? null : new DatagramPath(far);
        reconfigure();
    }

    static String text(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return address.toString();
    }

    /** A sender's address is a literal, so no name is looked up. */
    static InetSocketAddress parse(String far) {
        InetSocketAddress named = new LinkUri("udp", far, Map.of()).hostAndPort();
        return new InetSocketAddress(named.getHostString(), named.getPort());
    }

    private void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        monitor.read(datagram, 0, datagram.limit());
        DatagramPath path = only != null ? only : latest;
        if (path == null || (only == null && !path.far.equals(from))) {
            path = paths.get(from);
            latest = path;
        }
        listener.onFrame(path != null ? path : new DatagramPath(from), datagram, FrameCodec.NO_ADDRESS, receivedNs);
    }

    @Override
    public Collection<DatagramPath> paths() {
        return only != null ? List.of(only) : List.copyOf(paths.values());
    }

    @Override
    public @Nullable PeerPath onlyPath() {
        return only;
    }

    @Override
    public PeerPath pathTo(String far) {
        if (only != null) {
            return only;
        }
        InetSocketAddress to = parse(far);
        return paths.getOrDefault(to, new DatagramPath(to));
    }

    @Override
    public void drain() {
        socket.read(DRAIN_READS);
    }

    @Override
    public void reconfigure() {
        pacer.rate(bytesPerSecond());
    }

    @Override
    void release() {
        socket.close();
        pacer.close();
    }

    private final class DatagramPath extends PeerPath {
        final InetSocketAddress far;

        DatagramPath(InetSocketAddress far) {
            super(DatagramWire.this);
            this.far = far;
        }

        @Override
        public String address() {
            return text(far);
        }

        @Override
        public int room() {
            return pacer.room();
        }

        @Override
        public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
            pacer.spend(frame.remaining());
            monitor.wrote(frame.remaining());
            return socket.send(frame, far);
        }

        @Override
        public void hangUp() {
            if (link.dials()) {
                listener.onHangUp(this);
            }
        }

        @Override
        public void inUse(boolean used) {
            latest = null;
            if (used) {
                paths.put(far, this);
            } else {
                paths.remove(far, this);
            }
        }
    }
}
