package org.skybridge.sim.machine;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.nio.channels.SelectionKey;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;

/** One of the gateway's UDP sockets. It has what links use of one, and no multicast. */
final class VirtualDatagramChannel extends DatagramChannel implements Ready {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Datagram(byte[] bytes, InetSocketAddress from) {}

    private final Wiring wiring;
    private final Queue<Datagram> input = new ArrayDeque<>();
    private InetSocketAddress local;
    private InetSocketAddress remote;

    VirtualDatagramChannel(Wiring wiring) {
        super(SelectorProvider.provider());
        this.wiring = wiring;
    }

    void arrive(byte[] bytes, InetSocketAddress from) {
        wiring.tap.arrived(bytes);
        input.add(new Datagram(bytes, from));
        wiring.selector.stir();
    }

    @Override
    public int readyOps() {
        return input.isEmpty() ? 0 : SelectionKey.OP_READ;
    }

    @Override
    public DatagramChannel bind(SocketAddress address) throws BindException {
        InetSocketAddress wanted = (InetSocketAddress) address;
        if (wiring.isTaken(wanted.getPort())) {
            throw new BindException("Address already in use");
        }
        local = wanted.getPort() == 0 ? new InetSocketAddress(wanted.getAddress(), wiring.freePort()) : wanted;
        wiring.sockets.put(local.getPort(), this);
        return this;
    }

    @Override
    public DatagramChannel connect(SocketAddress address) throws BindException {
        remote = (InetSocketAddress) address;
        boolean near = remote.getAddress().isLoopbackAddress();
        return local != null ? this : bind(new InetSocketAddress(near ? Wiring.LOOPBACK : Wiring.GATEWAY, 0));
    }

    @Override
    public SocketAddress receive(ByteBuffer into) {
        Datagram next = input.poll();
        if (next == null) {
            return null;
        }
        wiring.tap.read(next.bytes());
        into.put(next.bytes());
        return next.from();
    }

    @Override
    public int send(ByteBuffer datagram, SocketAddress to) {
        byte[] bytes = Wiring.copy(datagram);
        datagram.position(datagram.limit());
        wiring.tap.written(bytes);
        wiring.send(bytes, local.getPort(), (InetSocketAddress) to);
        return bytes.length;
    }

    @Override
    protected void implCloseSelectableChannel() {
        if (local != null) {
            wiring.sockets.remove(local.getPort());
        }
    }

    @Override
    public SocketAddress getLocalAddress() {
        return local;
    }

    @Override
    public SocketAddress getRemoteAddress() {
        return remote;
    }

    @Override
    public boolean isConnected() {
        return remote != null;
    }

    @Override
    protected void implConfigureBlocking(boolean blocks) {}

    @Override
    public <T> DatagramChannel setOption(SocketOption<T> name, T value) {
        return this;
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return Set.of();
    }

    @Override
    public <T> T getOption(SocketOption<T> name) {
        if (name.equals(StandardSocketOptions.SO_BROADCAST)) {
            return name.type().cast(false);
        }
        throw new UnsupportedOperationException();
    }

    @Override
    public DatagramSocket socket() {
        throw new UnsupportedOperationException();
    }

    @Override
    public DatagramChannel disconnect() {
        remote = null;
        return this;
    }

    @Override
    public int read(ByteBuffer into) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long read(ByteBuffer[] into, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int write(ByteBuffer bytes) {
        return send(bytes, remote);
    }

    @Override
    public long write(ByteBuffer[] bytes, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MembershipKey join(InetAddress group, NetworkInterface via) throws IOException {
        throw new IOException("the simulation has no multicast");
    }

    @Override
    public MembershipKey join(InetAddress group, NetworkInterface via, InetAddress source) {
        throw new UnsupportedOperationException();
    }
}
