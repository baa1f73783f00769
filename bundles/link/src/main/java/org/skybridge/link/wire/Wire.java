package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.security.ProtectionDomain;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.diagnosis.LineMonitor;
import org.skybridge.link.diagnosis.MonitoredLine;

/** An open port. It carries a {@link PeerPath} to each far end. */
public abstract class Wire implements MonitoredLine {
    static final int DRAIN_READS = 1024;

    final LinkScope link;
    public final WireListener listener;
    public final long openedNs;
    public final LineMonitor monitor;
    final BudgetShare buffers;
    public LinkAddress address;

    /** When it opened, or last carried a frame. */
    public long heardNs;

    public boolean hasCarriedFrames;

    /** Whether another wire has taken its place, so that it is only read until its devices have moved. */
    public boolean retiring;

    private long portBytesPerSecond;
    private @Nullable SocketAddress bound;
    private boolean closed;

    Wire(LinkScope link, WireListener listener, LinkAddress address, long portBytesPerSecond) {
        this.link = link;
        this.listener = listener;
        this.address = address;
        this.portBytesPerSecond = portBytesPerSecond;
        openedNs = heardNs = link.loop.nowNs();
        buffers = new BudgetShare(link.services.buffers);
        monitor = new LineMonitor(link, this);
    }

    /** Takes over a port, or closes it and throws. */
    public static Wire of(LinkScope link, WireListener listener, LinkAddress address, Port port) throws IOException {
        try {
            if (port instanceof Port.Datagram datagram) {
                SocketAddress local = datagram.channel().getLocalAddress();
                return boundTo(
                        local,
                        link.forwardsFrames()
                                ? new FramedDatagramWire(link, listener, address, datagram.channel())
                                : new DatagramWire(link, listener, address, datagram.channel()));
            }
            if (port instanceof Port.Packets packets) {
                return new PacketWire(link, listener, address, packets);
            }
            if (port instanceof Port.Listener server) {
                SocketAddress local = server.channel().getLocalAddress();
                return boundTo(local, new ListenerWire(link, listener, address, server));
            }
            return new StreamWire(link, listener, address, port);
        } catch (IOException e) {
            link.services.discard(port);
            throw e;
        }
    }

    private static Wire boundTo(@Nullable SocketAddress local, Wire wire) {
        wire.bound = local;
        return wire;
    }

    public abstract Collection<? extends PeerPath> paths();

    /** Its one path, if it leads to one far end only. */
    public abstract @Nullable PeerPath onlyPath();

    /** The path to a far end that need not have spoken yet; null where the far end has to connect. */
    public @Nullable PeerPath pathTo(String far, String near) {
        return onlyPath();
    }

    /** Whether a far end's address stays its own while the port is closed. */
    public boolean hasFixedAddresses() {
        return false;
    }

    /** Its own address, if far ends reach it by IP. */
    public final Optional<InetSocketAddress> listenAddress() {
        return bound instanceof InetSocketAddress inet && listens() ? Optional.of(inet) : Optional.empty();
    }

    /** Reads all that has arrived. */
    public abstract void drain();

    abstract void release();

    /** Takes up a change of address on the same port, or of the installed framings. */
    public abstract void reconfigure();

    /** Whether its channels are of a bundle's own classes. Bundles may share a loader, but never a domain. */
    public boolean isMadeBy(ProtectionDomain bundle) {
        return false;
    }

    @Override
    public final LinkAddress address() {
        return address;
    }

    @Override
    public final boolean listens() {
        return onlyPath() == null;
    }

    @Override
    public final boolean hasSessions() {
        return listener.hasSessions();
    }

    @Override
    public final long bytesPerSecond() {
        return address.pace(portBytesPerSecond);
    }

    public final void retuned(LinkAddress next, long nextPortBytesPerSecond) {
        monitor.close();
        address = next;
        onBaudChanged(nextPortBytesPerSecond);
    }

    @Override
    public final void onBaudChanged(long nextPortBytesPerSecond) {
        if (!closed) {
            portBytesPerSecond = nextPortBytesPerSecond;
            reconfigure();
        }
    }

    public final long portBytesPerSecond() {
        return portBytesPerSecond;
    }

    public final boolean isClosed() {
        return closed;
    }

    public final void close() {
        if (!closed) {
            closed = true;
            monitor.close();
            release();
            buffers.close();
        }
    }
}
