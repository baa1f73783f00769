package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.Ports;
import org.skybridge.link.diagnosis.LineMonitor;
import org.skybridge.link.diagnosis.MonitoredLine;

/** An open port. It carries a {@link PeerPath} to each far end. */
public abstract class Wire implements MonitoredLine {
    static final int DRAIN_READS = 1024;

    public final Port port;
    public final long openedNs;
    public final LineMonitor monitor;

    /** They are cleared when it closes. */
    public final FindingSet findings;

    public LinkAddress address;

    /** Its one path, if it leads to one far end only. */
    public @Nullable PeerPath onlyPath;

    /** Its own address, if far ends reach it by IP. */
    public @Nullable InetSocketAddress listenAddress;

    /** When it opened, or last carried a frame. */
    public long heardNs;

    public boolean hasCarriedFrames;

    /** Whether another wire has taken its place, so that it is only read until its devices have moved. */
    public boolean retiring;

    final LinkScope link;
    final PathListener peers;
    final BudgetShare buffers;

    /** Null if it needs none, or while that framing is not installed. */
    @Nullable
    Framing framing;

    private final WireOwner owner;
    private long portBytesPerSecond;
    private boolean closed;

    Wire(WireOwner owner, LinkAddress address, Port port) {
        this.owner = owner;
        this.address = address;
        this.port = port;
        link = owner.link();
        peers = owner.peers();
        portBytesPerSecond = port instanceof Port.Device device ? device.bytesPerSecond() : 0;
        framing = link.services.providers.framing(address.framing());
        openedNs = heardNs = link.loop.nowNs();
        buffers = new BudgetShare(link.services.buffers);
        findings = new FindingSet(link.health);
        monitor = new LineMonitor(link, this);
    }

    /** Takes over a port, or closes it and throws. */
    public static Wire of(WireOwner owner, LinkAddress address, Port port) throws IOException {
        try {
            if (port instanceof Port.Datagram datagram) {
                return new UdpWire(owner, address, datagram);
            } else if (port instanceof Port.Packets packets) {
                return new PacketWire(owner, address, packets);
            } else if (port instanceof Port.Listener listener) {
                return new ListenerWire(owner, address, listener);
            }
            return new StreamWire(owner, address, port);
        } catch (IOException e) {
            Ports.discard(port);
            throw e;
        }
    }

    /** A copy, which may be walked while paths come and go. */
    public abstract List<PeerPath> paths();

    /** The path to a far end that need not have spoken yet; null where the far end has to connect. */
    public @Nullable PeerPath pathTo(String far, String near) {
        return onlyPath;
    }

    /** Reads all that has arrived. */
    public void drain() {
        paths().forEach(PeerPath::drain);
    }

    /** Takes up a change of address on the same port, or of the installed framings. */
    public void reconfigure() {
        framing = link.services.providers.framing(address.framing());
        paths().forEach(PeerPath::reconfigure);
    }

    public final boolean lacksFraming() {
        return framing == null && !address.framing().isEmpty();
    }

    /** Has its owner close it, and open its address again. */
    public final void fail(String reason) {
        owner.onLost().accept(this, reason);
    }

    @Override
    public final LinkAddress address() {
        return address;
    }

    @Override
    public final boolean listens() {
        return onlyPath == null;
    }

    @Override
    public final long bytesPerSecond() {
        return address.pace(portBytesPerSecond);
    }

    /** Goes on under another address of the same port. */
    public final void moveTo(LinkAddress next) {
        monitor.close();
        address = next;
        reconfigure();
    }

    @Override
    public final void onBaudChanged(long nextPortBytesPerSecond) {
        if (!closed) {
            portBytesPerSecond = nextPortBytesPerSecond;
            reconfigure();
        }
    }

    public final boolean isClosed() {
        return closed;
    }

    /** Closes what the wire has beside its paths. */
    void release() {}

    public final void close() {
        if (!closed) {
            closed = true;
            monitor.close();
            findings.close();
            paths().forEach(PeerPath::close);
            release();
            buffers.close();
        }
    }
}
