package org.skybridge.sim.machine;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;

/** One of the gateway's listening TCP sockets. */
final class VirtualListener extends ServerSocketChannel implements Ready {
    private final Wiring wiring;
    private final int port;
    private final Queue<VirtualStream> backlog = new ArrayDeque<>();

    VirtualListener(Wiring wiring, int port) {
        super(SelectorProvider.provider());
        this.wiring = wiring;
        this.port = port;
        wiring.listeners.put(port, this);
    }

    VirtualStream connect(Plug plug) {
        VirtualStream stream = new VirtualStream(wiring, plug, false);
        backlog.add(stream);
        wiring.selector.stir();
        return stream;
    }

    @Override
    public int readyOps() {
        return backlog.isEmpty() ? 0 : SelectionKey.OP_ACCEPT;
    }

    @Override
    public SocketChannel accept() {
        return backlog.poll();
    }

    @Override
    protected void implCloseSelectableChannel() throws IOException {
        wiring.listeners.remove(port);
        for (VirtualStream stream : backlog) {
            stream.close();
        }
    }

    @Override
    protected void implConfigureBlocking(boolean blocks) {}

    @Override
    public <T> ServerSocketChannel setOption(SocketOption<T> name, T value) {
        return this;
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return Set.of();
    }

    @Override
    public <T> T getOption(SocketOption<T> name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SocketAddress getLocalAddress() {
        return null;
    }

    @Override
    public ServerSocketChannel bind(SocketAddress local, int queued) {
        throw new UnsupportedOperationException();
    }

    @Override
    public ServerSocket socket() {
        throw new UnsupportedOperationException();
    }
}
