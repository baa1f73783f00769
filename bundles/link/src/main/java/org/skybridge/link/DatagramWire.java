package org.skybridge.link;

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

/** A datagram socket. Each sender with a session has a lane; any other gets one for the one datagram. */
final class DatagramWire extends Wire {
    private final UdpSocket socket;
    private final Pacer pacer;
    private final Map<InetSocketAddress, DatagramLane> lanes = new LinkedHashMap<>();
    private final @Nullable DatagramLane only;
    private @Nullable DatagramLane latest;

    DatagramWire(LinkScope link, WireListener listener, Address address, DatagramChannel channel) throws IOException {
        super(link, listener, address, 0);
        socket = new UdpSocket(link.shop, link.health, channel, this::onDatagram, () -> listener.onUnreachable(this));
        pacer = new Pacer(link.loop, link.name(), link::resume);
        InetSocketAddress far = socket.connectedTo();
        only = far == null ? null : new DatagramLane(far);
        reconfigure();
    }

    static String text(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return address.toString();
    }

    private void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        line.read(datagram, 0, datagram.limit());
        DatagramLane lane = only != null ? only : latest;
        if (lane == null || (only == null && !lane.far.equals(from))) {
            lane = lanes.get(from);
            latest = lane;
        }
        listener.onFrame(lane != null ? lane : new DatagramLane(from), datagram, FrameCodec.NO_ADDRESS, receivedNs);
    }

    @Override
    Collection<DatagramLane> lanes() {
        return only != null ? List.of(only) : List.copyOf(lanes.values());
    }

    @Override
    @Nullable
    Lane onlyLane() {
        return only;
    }

    @Override
    Lane laneTo(String far) {
        if (only != null) {
            return only;
        }
        // A sender's address is a literal, so no name is looked up.
        InetSocketAddress named = new LinkUri("udp", far, Map.of()).hostAndPort();
        InetSocketAddress to = new InetSocketAddress(named.getHostString(), named.getPort());
        return lanes.getOrDefault(to, new DatagramLane(to));
    }

    @Override
    void drain() {
        socket.read(DRAIN_READS);
    }

    @Override
    void reconfigure() {
        pacer.rate(bytesPerSecond());
    }

    @Override
    void release() {
        socket.close();
        pacer.close();
    }

    private final class DatagramLane extends Lane {
        final InetSocketAddress far;

        DatagramLane(InetSocketAddress far) {
            super(DatagramWire.this);
            this.far = far;
        }

        @Override
        String address() {
            return text(far);
        }

        @Override
        int room() {
            return pacer.room();
        }

        @Override
        boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
            pacer.spend(frame.remaining());
            line.wrote(frame.remaining());
            return socket.send(frame, far);
        }

        @Override
        void hangUp() {
            if (link.dials()) {
                listener.onHangUp(this);
            }
        }

        @Override
        void inUse(boolean used) {
            latest = null;
            if (used) {
                lanes.put(far, this);
            } else {
                lanes.remove(far, this);
            }
        }
    }
}
