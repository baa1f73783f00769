package org.skybridge.api.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;

/** UDP over IPv4, for a protocol that chooses its own ports. On the loop. */
@ProviderType
public interface Datagrams {
    /** Takes a datagram, as {@link Engine#onFrame} takes a frame. */
    @ConsumerType
    interface Receiver {
        void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs);
    }

    /** An open socket. */
    @ProviderType
    interface Socket extends Handle {
        /** Sends at once, and leaves the position as it was. False if it was dropped, which the link counts. */
        boolean send(ByteBuffer datagram, InetSocketAddress to);

        /**
         * Sends through the interface that has a local address. With a TTL of 0 it reaches only this host, and with a
         * higher one only other hosts.
         */
        boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl);

        /** From now on, its input is read as background work, so that it holds up no other socket's. */
        void readInBackground();

        /** Hands the receiver what has arrived by now, without waiting for this socket's turn. */
        void drain();
    }

    /** A socket that only sends, to one address. */
    @ProviderType
    interface Sender extends Handle {
        /**
         * Sends at once, and leaves the position as it was. False if nothing was sent, as after a datagram that nobody
         * took. That is not counted as a drop: the caller still has its {@link Socket}.
         */
        boolean send(ByteBuffer datagram);
    }

    /** This host's addresses on interfaces that are up, loopback included. They change; do not ask per sample. */
    List<InetAddress> localAddresses();

    /** The addresses of the interface that has this local address, that address included. */
    List<InetAddress> addressesOfInterface(InetAddress local);

    /** The local address that a datagram to this host would come from; null if there is no route. It sends nothing. */
    @Nullable
    InetAddress sourceAddressFor(InetAddress host);

    /** Binds a port for itself alone, or any free one for port 0; null if the port is taken. */
    @Nullable
    Socket bind(InetSocketAddress address, Receiver receiver) throws IOException;

    /**
     * A sender to a port of this host, from a free loopback port. It spares the kernel a route look-up for each
     * datagram. Null if the link has 64 open, or if none can be had.
     */
    @Nullable
    Sender connect(InetSocketAddress to);

    /**
     * Receives a group's traffic on the interfaces that have these addresses, sharing the port with others. It is read
     * as background work. With one of this host's addresses as the group, and no interface, it shares that unicast port.
     */
    Handle join(InetSocketAddress group, List<InetAddress> via, Receiver receiver) throws IOException;
}
