package org.skybridge.link;

import java.io.IOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Share;
import org.skybridge.api.wire.Port;

/** An open port. It carries a {@link Lane} to each far end. */
abstract class Wire implements MonitoredLine {
    static final int DRAIN_READS = 1024;

    final LinkScope link;
final WireListener listener;
    final long openedNs;
    final LineWatch line;
    final Share buffers;
    Address address;

    /** When it opened, or last carried a frame. */
    long heardNs;

    boolean carried;

    /** Whether another wire has taken its place, so that it is only read until its devices have moved. */
    boolean retiring;

    private long portBytesPerSecond;
    private boolean closed;

    Wire(LinkScope link, WireListener listener, Address address, long portBytesPerSecond) {
        this.link = link;
this.listener = listener;
        this.address = address;
        this.portBytesPerSecond = portBytesPerSecond;
        openedNs = heardNs = link.loop.nowNs();
        buffers = new Share(link.shop.buffers);
        line = new LineWatch(link, this);
    }

    /** Takes over a port, or closes it and throws. */
    static Wire of(LinkScope link, WireListener listener, Address address, Port port) throws IOException {
        try {
            if (port instanceof Port.Datagram datagram) {
                return new DatagramWire(link, listener, address, datagram.channel());
            }
            if (port instanceof Port.Listener server) {
                return new ListenerWire(link, listener, address, server.channel());
            }
            return new StreamWire(link, listener, address, port);
        } catch (IOException e) {
            link.shop.discard(port);
            throw e;
        }
    }

    abstract Collection<? extends Lane> lanes();

    /** Its one lane, if it leads to one far end only. */
    abstract @Nullable Lane onlyLane();

    /** The lane to a far end that need not have spoken yet; null where the far end has to connect. */
    @Nullable
    Lane laneTo(String far) {
        return onlyLane();
    }

    /** Reads all that has arrived. */
    abstract void drain();

    abstract void release();

    /** Takes up a change of address on the same port, or of the installed framings. */
    abstract void reconfigure();

    /** Whether its channels are of classes from this loader. */
    boolean isMadeBy(ClassLoader loader) {
        return false;
    }

    @Override public final Address address() { return address; }

@Override public final boolean listens() { return onlyLane() == null; }

@Override public final boolean hasSessions() { return listener.hasSessions(); }

@Override public final long bytesPerSecond() {
        return address.pace(portBytesPerSecond);
    }

    final void retuned(Address next, long nextPortBytesPerSecond) {
        line.close();
        address = next;
        onBaudChanged(nextPortBytesPerSecond);
    }

    @Override public final void onBaudChanged(long nextPortBytesPerSecond) { if (!closed) { portBytesPerSecond = nextPortBytesPerSecond; reconfigure(); } }

    final long portBytesPerSecond() {
        return portBytesPerSecond;
    }

    final boolean isClosed() {
        return closed;
    }

    final void close() {
        if (!closed) {
            closed = true;
            line.close();
            release();
            buffers.close();
        }
    }
}
