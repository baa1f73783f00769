package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.host.UdpEnds;

/**
 * A datagram socket for a protocol whose frames mark their own bounds. Each sender's datagrams are read as one stream, since
 * a serial forwarder cuts them anywhere. The frames of one turn share a datagram.
 *
 * <p>An address that names a far end is sent to from the start, and only that host is heard. If it is a broadcast or
 * multicast address, everyone who answers is served as a listener's client is, and the broadcasts stop meanwhile.
 */
final class FramedDatagramWire extends UdpWire {
    private final Task flush;
    private final FaultCounters faults;
    private final Map<InetSocketAddress, Path> clients = new LinkedHashMap<>();
    private final List<Path> gathering = new ArrayList<>();
    private final @Nullable Path named;
    private final boolean broadcasts;

    private @Nullable Framing framing;

    private @Nullable Path latest;

    private long receivedNs;

    FramedDatagramWire(LinkScope link, WireListener listener, LinkAddress address, DatagramChannel channel)
            throws IOException {
        this(link, listener, address, channel, (InetSocketAddress) channel.getRemoteAddress());
    }

    private FramedDatagramWire(
            LinkScope link,
            WireListener listener,
            LinkAddress address,
            DatagramChannel channel,
            @Nullable InetSocketAddress far)
            throws IOException {
        // A ground station is often not running. A connected socket would then throw an exception for each frame.
        super(link, listener, address, far == null ? channel : channel.disconnect());
        named = far == null ? null : new Path(new UdpEnds(far, null));
        broadcasts = far != null
                && (far.getAddress().isMulticastAddress() || channel.getOption(StandardSocketOptions.SO_BROADCAST));
        faults = new FaultCounters(link.health);

        flush = link.loop.task(link.name() + " output", this::flush);
        reconfigure();
    }

    @Override
    void onDatagram(ByteBuffer datagram, InetSocketAddress from, long arrivalNs) {
        monitor.read(datagram, 0, datagram.limit());
        Path path = pathFrom(from);
        FrameCodec codec = path == null ? null : path.codec();
        if (codec == null) {
            faults.add(FrameHandler.Fault.WRONG_ADDRESS, datagram.limit());
            return;
        }
        receivedNs = arrivalNs;
        codec.decode(datagram, 0, datagram.limit());
        if (codec.holdsFrame()) {
            codec.onPause();
        }
    }

    private @Nullable Path pathFrom(InetSocketAddress from) {
        if (named != null && !broadcasts) {
            return named.ends.far.getAddress().equals(from.getAddress()) ? named : null;
        }
        if (latest == null || !latest.ends.far.equals(from)) {
            Path known = clients.get(from);
            latest = known != null ? known : new Path(new UdpEnds(from, null));
        }
        latest.heardAt(socket.lastEnds());
        return latest;
    }

    private void flush() {
        for (int i = 0; i < gathering.size(); i++) {
            gathering.get(i).sendGathered();
        }
        gathering.clear();
    }

    @Override
    public Collection<? extends PeerPath> paths() {
        return Stream.concat(Stream.ofNullable(named), clients.values().stream())
                .toList();
    }

    @Override
    public @Nullable PeerPath onlyPath() {
        return named;
    }

    @Override
    public PeerPath pathTo(String far, String near) {
        if (named != null && (!broadcasts || named.address().equals(far))) {
            return named;
        }
        UdpEnds ends = parse(far, near);
        return clients.getOrDefault(ends.far, new Path(ends));
    }

    @Override
    public void reconfigure() {
        super.reconfigure();
        Framing next = link.services.providers.framing(address.framing());
        if (next == framing && next != null) {
            return;
        }
        flush();
        framing = next;
        latest = null;
        clients.values().forEach(path -> path.codec = null);
        if (named != null) {
            named.codec = null;
        }
        if (next == null) {
            socket.pause();
        } else {

            socket.resume();
        }
    }

    @Override
    void release() {
        flush();
        super.release();
        flush.close();
    }

    private final class Path extends UdpPath implements FrameHandler {

        @Nullable
        FrameCodec codec;

        private ByteBuffer gathered = ByteBuffer.allocate(0);
        private int frames;

        Path(UdpEnds ends) {
            super(FramedDatagramWire.this, ends);
        }

        @Nullable
        FrameCodec codec() {
            if (codec == null && framing != null) {
                codec = framing.newCodec(false, this);
            }
            return codec;
        }

        @Override
        public int room() {
            return framing == null ? 0 : pacer.room();
        }

        @Override
        public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
            if (this == named && !clients.isEmpty()) {
                return true;
            }
            FrameCodec encoder = codec();
            if (encoder == null || framing == null) {
                link.health.drops("send_failed").increment();
                return false;
            }
            if (gathered.capacity() == 0) {
                gathered = ByteBuffer.allocate(framing.datagramBytes());
            }
            if (frames == 0) {
                gathering.add(this);
                flush.soon();
            }
            if (!encoder.encode(frame, station, gathered)) {
                sendGathered();
                encoder.encode(frame, station, gathered);
            }
            frames++;
            pacer.spend(frame.remaining());
            monitor.wrote(frame.remaining());
            return true;
        }

        void sendGathered() {
            if (frames > 0) {
                ByteBuffer datagram = link.services.borrowDatagramBuffer();
                socket.answer(
                        datagram.clear()
                                .put(gathered.array(), gathered.arrayOffset(), gathered.position())
                                .flip(),
                        ends,
                        frames);
                link.services.giveBack(datagram);
            }
            gathered.clear();
            frames = 0;
        }

        @Override
        public void hangUp() {}

        @Override
        public void inUse(boolean used) {
            if (used && this != named) {
                clients.put(ends.far, this);
            } else {
                clients.remove(ends.far, this);
            }
            if (latest != this && latest != null && latest.ends.far.equals(ends.far)) {
                latest = null;
            }
        }

        @Override
        public void onFrame(ByteBuffer frame, int from) {
            listener.onFrame(this, frame, from, receivedNs);
        }

        @Override
        public void onFault(Fault fault, int bytes) {
            faults.add(fault, bytes);
        }

        @Override
        public void onRestart() {}

        @Override
        public void sendRaw(ByteBuffer bytes) {}
    }
}
