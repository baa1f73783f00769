package org.skybridge.link;

import java.io.IOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Share;
import org.skybridge.api.wire.Port;

/** An open port. It carries a {@link Lane} to each far end. */
abstract class Wire {
    static final int DRAIN_READS = 1024;

    final Link link;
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

    Wire(Link link, Address address, long portBytesPerSecond) {
        this.link = link;
        this.address = address;
        this.portBytesPerSecond = portBytesPerSecond;
        openedNs = heardNs = link.shop.loop.nowNs();
        buffers = new Share(link.shop.buffers);
        line = new LineWatch(this);
    }

    /** Takes over a port, or closes it and throws. */
    static Wire of(Link link, Address address, Port port) throws IOException {
        try {
            if (port instanceof Port.Datagram datagram) {
                return new DatagramWire(link, address, datagram.channel());
            }
            if (port instanceof Port.Listener listener) {
                return new ListenerWire(link, address, listener.channel());
            }
            return new StreamWire(link, address, port);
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

    final long bytesPerSecond() {
        return address.pace(portBytesPerSecond);
    }

    final void retuned(Address next, long nextPortBytesPerSecond) {
        line.close();
        address = next;
        retuned(nextPortBytesPerSecond);
    }

    final void retuned(long nextPortBytesPerSecond) {
        portBytesPerSecond = nextPortBytesPerSecond;
        reconfigure();
    }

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
