package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.host.UdpEnds;

/** A datagram socket. Each sender with a session has a path; any other gets one for the one datagram. */
final class DatagramWire extends UdpWire {
    private final Map<InetSocketAddress, DatagramPath> paths = new LinkedHashMap<>();
    private final @Nullable DatagramPath only;
    private @Nullable DatagramPath latest;

    DatagramWire(LinkScope link, WireListener listener, LinkAddress address, DatagramChannel channel)
            throws IOException {
        super(link, listener, address, channel);
        InetSocketAddress far = socket.connectedTo();
        only = far == null ? null : new DatagramPath(new UdpEnds(far, null));
        reconfigure();
    }

    @Override
    void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        monitor.read(datagram, 0, datagram.limit());
        DatagramPath path = only != null ? only : latest;
        if (path == null || (only == null && !path.ends.far.equals(from))) {
            path = paths.get(from);
            latest = path;
        }
        if (path == null) {
            path = new DatagramPath(new UdpEnds(from, null));
        }
        path.heardAt(socket.lastEnds());
        listener.onFrame(path, datagram, FrameCodec.NO_ADDRESS, receivedNs);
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
    public PeerPath pathTo(String far, String near) {
        if (only != null) {
            return only;
        }
        UdpEnds ends = parse(far, near);
        return paths.getOrDefault(ends.far, new DatagramPath(ends));
    }

    private final class DatagramPath extends UdpPath {
        DatagramPath(UdpEnds ends) {
            super(DatagramWire.this, ends);
        }

        @Override
        public int room() {
            return pacer.room();
        }

        @Override
        public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
            pacer.spend(frame.remaining());
            monitor.wrote(frame.remaining());
            return socket.answer(frame, ends, 1);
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
                paths.put(ends.far, this);
            } else {
                paths.remove(ends.far, this);
            }
        }
    }
}
