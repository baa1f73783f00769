package org.skybridge.link.wire;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;
import org.skybridge.link.host.UdpEnds;

/**
 * The way to one address for a protocol whose frames mark their own bounds. The sender's datagrams are read as one
 * stream, since a serial forwarder cuts them anywhere. The frames of one turn share a datagram.
 */
final class FramedUdpPath extends UdpPath implements FrameHandler {
    private final Task flush;
    private @Nullable Framing framing;
    private @Nullable FrameCodec codec;
    private ByteBuffer gathered = ByteBuffer.allocate(0);
    private int frames;
    private long receivedNs;

    FramedUdpPath(UdpWire udp, UdpEnds ends) {
        super(udp, ends);
        flush = link.task("output", this::flush);
        reconfigure();
    }

    @Override
    void reconfigure() {
        flush();
        if (framing != wire.framing) {
            framing = wire.framing;
            codec = framing == null ? null : framing.newCodec(false, this);
            gathered = ByteBuffer.allocate(framing == null ? 0 : framing.datagramBytes());
        }
    }

    /** The socket is not read while there is no framing. */
    @Override
    void onDatagram(ByteBuffer datagram, long arrivalNs) {
        FrameCodec decoder = Objects.requireNonNull(codec);
        receivedNs = arrivalNs;
        decoder.decode(datagram, 0, datagram.limit());
        if (decoder.holdsFrame()) {
            decoder.onPause();
        }
    }

    @Override
    public void onFrame(ByteBuffer frame, int from) {
        wire.peers.onFrame(this, frame, from, receivedNs);
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        link.health.count(fault, bytes);
    }

    /** Broadcasts stop while anyone answers them. */
    @Override
    public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
        return (this == wire.onlyPath && !udp.clients.isEmpty())
                || super.send(frame, station, expiresNs, report, samples);
    }

    @Override
    boolean write(ByteBuffer frame) {
        if (codec == null) {
            link.health.drops("send_failed").increment();
            return false;
        }
        if (!codec.encode(frame, FrameCodec.NO_ADDRESS, gathered)) {
            flush();
            codec.encode(frame, FrameCodec.NO_ADDRESS, gathered);
        }
        frames++;
        flush.soon();
        return true;
    }

    private void flush() {
        if (frames > 0) {
            ByteBuffer datagram = link.services.borrowDatagramBuffer().clear();
            datagram.put(gathered.array(), gathered.arrayOffset(), gathered.position());
            udp.socket.answer(datagram.flip(), ends, frames);
            link.services.giveBack(datagram);
            gathered.clear();
            frames = 0;
        }
    }

    @Override
    void close() {
        flush();
    }
}
