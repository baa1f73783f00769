package org.skybridge.link.socket;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Datagrams;

/** A port that an engine has bound. Between two engines it is parked: open, unread, and holding back what is sent. */
final class BoundSocket implements Datagrams.Socket {
    /** As the engine gave it, so the port may be 0. */
    final InetSocketAddress address;

    private final UdpSocket socket;
    private final Input input;
    private final List<Runnable> heldBack = new ArrayList<>(0);

    /** Passes datagrams to the present engine, and keeps no earlier one reachable. */
    static final class Input implements Datagrams.Receiver {
        private Datagrams.@Nullable Receiver receiver;

        Input(Datagrams.Receiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
            if (receiver != null) {
                receiver.onDatagram(datagram, from, receivedNs);
            }
        }
    }

    BoundSocket(InetSocketAddress address, UdpSocket socket, Input input) {
        this.address = address;
        this.socket = socket;
        this.input = input;
    }

    boolean isParked() {
        return input.receiver == null;
    }

    boolean isClosed() {
        return socket.isClosed();
    }

    void park() {
        input.receiver = null;
        socket.pause();
    }

    BoundSocket handTo(Datagrams.Receiver receiver) {
        input.receiver = receiver;
        socket.resume();
        return this;
    }

    void sendHeldBack() {
        heldBack.forEach(Runnable::run);
        heldBack.clear();
    }

    void forgetHeldBack() {
        heldBack.clear();
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        if (!isParked()) {
            return socket.send(datagram, to);
        }
        ByteBuffer copy = copy(datagram);
        return heldBack.add(() -> socket.send(copy, to));
    }

    @Override
    public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
        if (!isParked()) {
            return socket.multicast(datagram, group, via, ttl);
        }
        ByteBuffer copy = copy(datagram);
        return heldBack.add(() -> socket.multicast(copy, group, via, ttl));
    }

    private static ByteBuffer copy(ByteBuffer datagram) {
        return ByteBuffer.allocate(datagram.remaining())
                .put(datagram.duplicate())
                .flip();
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
            closeEvenIfParked();
        }
    }

    void closeEvenIfParked() {
        socket.close();
    }
}
