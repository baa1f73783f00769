package org.skybridge.link.socket;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Datagrams;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;

/** A socket of an engine's own. Between two engines it is parked: open, unread, and holding back what is sent. */
final class BoundSocket implements Datagrams.Socket {
    /** As the engine gave it, so the port may be 0. Null for a shared port, which is not kept for the next engine. */
    final @Nullable InetSocketAddress address;

    final UdpSocket socket;

    /** What the last engine sent as it closed. It goes out only if no engine takes over. */
    final List<Runnable> heldBack = new ArrayList<>(0);

    /** Null while it is parked, so that no earlier engine stays reachable. */
    private Datagrams.@Nullable Receiver receiver;

    BoundSocket(LinkServices services, LinkHealth health, DatagramChannel channel, @Nullable InetSocketAddress address)
            throws IOException {
        this.address = address;
        Datagrams.Receiver counted = (datagram, from, receivedNs) -> {
            health.framesIn++;
            if (receiver != null) {
                receiver.onDatagram(datagram, from, receivedNs);
            }
        };
        socket = new UdpSocket(services, health, channel, counted, () -> {});
    }

    boolean isParked() {
        return receiver == null;
    }

    void park() {
        receiver = null;
        if (address == null) {
            socket.close();
        } else {
            socket.pause();
        }
    }

    BoundSocket handTo(Datagrams.Receiver next) {
        receiver = next;
        socket.resume();
        return this;
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        return isParked() ? holdBack(datagram, copy -> socket.send(copy, to)) : socket.send(datagram, to);
    }

    @Override
    public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
        return isParked()
                ? holdBack(datagram, copy -> socket.multicast(copy, group, via, ttl))
                : socket.multicast(datagram, group, via, ttl);
    }

    private boolean holdBack(ByteBuffer datagram, Consumer<ByteBuffer> send) {
        ByteBuffer copy = ByteBuffer.allocate(datagram.remaining()).put(datagram.duplicate());
        return heldBack.add(() -> send.accept(copy.flip()));
    }

    @Override
    public void readInBackground() {
        socket.readInBackground();
    }

    @Override
    public void drain() {
        socket.drain();
    }

    /** A parked one stays open. */
    @Override
    public void close() {
        if (!isParked()) {
            socket.close();
        }
    }
}
