package org.skybridge.link.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.link.host.UdpEnds;

/** The way to one address over a UDP socket, on which each datagram is one frame. */
class UdpPath extends PeerPath {
    final UdpWire udp;
    UdpEnds ends;

    UdpPath(UdpWire udp, UdpEnds ends) {
        super(udp);
        this.udp = udp;
        this.ends = ends;
    }

    /** For each datagram from its address, with the socket's latest ends. Answers leave from where the last one arrived. */
    final void heardAt(@Nullable UdpEnds latest) {
        if (latest != ends && latest != null && latest.near != null) {
            boolean changed = !latest.near.equals(ends.near);
            ends = latest;
            if (changed && peer != null) {
                peer.onPlaceChanged();
            }
        }
    }

    void onDatagram(ByteBuffer datagram, long receivedNs) {
        wire.peers.onFrame(this, datagram, FrameCodec.NO_ADDRESS, receivedNs);
    }

    @Override
    public final String address() {
        return UdpWire.text(ends.far);
    }

    @Override
    public final String nearAddress() {
        return ends.near == null ? "" : ends.near.getHostAddress();
    }

    @Override
    public final int room() {
        return wire.lacksFraming() ? 0 : udp.pacer.room();
    }

    @Override
    public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
        udp.pacer.spend(frame.remaining());
        wire.monitor.wrote(frame.remaining());
        return write(frame);
    }

    boolean write(ByteBuffer frame) {
        return udp.socket.answer(frame, ends, 1);
    }

    @Override
    public final void inUse(boolean used) {
        udp.inUse(this, used);
    }
}
