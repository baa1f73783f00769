package org.skybridge.link.socket;

import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sockets that one engine has opened for itself. */
public final class OwnSockets implements Datagrams, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(OwnSockets.class);

    /** The kernel cuts it down to its own limit. */
    private static final int KERNEL_BUFFER_BYTES = 4 << 20;

    static final int MAX_SENDERS = 64;

    private final LinkServices services;
    private final LinkHealth health;
    private final List<UdpSocket> sockets = new ArrayList<>();
    private final List<ConnectedSender> senders = new ArrayList<>();

    public OwnSockets(LinkServices services, LinkHealth health) {
        this.services = services;
        this.health = health;
    }

    @Override
    public List<InetAddress> localAddresses() {
        try {
            return services.host.addresses();
        } catch (IOException e) {
            LOG.warn("{}: cannot list the network interfaces: {}", health.link, UserFiles.reason(e));
            return List.of();
        }
    }

    @Override
    public List<InetAddress> addressesOfInterface(InetAddress local) {
        try {
            NetworkInterface device = NetworkInterface.getByInetAddress(local);
            if (device != null) {
                return device.inetAddresses()
                        .filter(Inet4Address.class::isInstance)
                        .toList();
            }
        } catch (IOException e) {
            // The interface has gone, which the next list of addresses shows.
        }
        return List.of(local);
    }

    @Override
    public @Nullable InetAddress sourceAddressFor(InetAddress host) {
        try (DatagramChannel channel = services.host.openDatagramChannel()) {
            // Connecting a UDP socket only looks the route up, and any port will do.
            channel.connect(new InetSocketAddress(host, 1));
            return ((InetSocketAddress) channel.getLocalAddress()).getAddress();
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public @Nullable Socket bind(InetSocketAddress address, Receiver receiver) throws IOException {
        DatagramChannel channel = services.host.openDatagramChannel();
        try {
            return adopt(channel.bind(address), receiver);
        } catch (IOException e) {
            channel.close();
            if (e instanceof BindException) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public @Nullable Sender connect(InetSocketAddress to) {
        senders.removeIf(ConnectedSender::isClosed);
        if (senders.size() == MAX_SENDERS) {
            return null;
        }
        try {
            ConnectedSender sender = new ConnectedSender(services.host, health, to);
            senders.add(sender);
            return sender;
        } catch (IOException e) {
            LOG.debug("{}: no connected socket for {}: {}", health.link, to, UserFiles.reason(e));
            return null;
        }
    }

    @Override
    public Handle join(InetSocketAddress group, List<InetAddress> via, Receiver receiver) throws IOException {
        DatagramChannel channel = services.host.openDatagramChannel();
        try {
            // Bound to the group's own address, it gets none of the unicast traffic for that port.
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(group);
            for (InetAddress address : via) {
                NetworkInterface device = NetworkInterface.getByInetAddress(address);
                if (device == null) {
                    throw new IOException("no interface has the address " + address.getHostAddress());
                }
                channel.join(group.getAddress(), device);
            }
            UdpSocket socket = adopt(channel, receiver);
            socket.readInBackground();
            return socket;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private UdpSocket adopt(DatagramChannel channel, Receiver receiver) throws IOException {
        channel.setOption(StandardSocketOptions.SO_RCVBUF, KERNEL_BUFFER_BYTES);
        channel.setOption(StandardSocketOptions.SO_SNDBUF, KERNEL_BUFFER_BYTES);
        Receiver counted = (datagram, from, receivedNs) -> {
            health.framesIn++;
            receiver.onDatagram(datagram, from, receivedNs);
        };
        UdpSocket socket = new UdpSocket(services, health, channel, counted, () -> {});
        sockets.removeIf(UdpSocket::isClosed);
        sockets.add(socket);
        return socket;
    }

    @Override
    public void close() {
        sockets.forEach(UdpSocket::close);
        sockets.clear();
        senders.forEach(ConnectedSender::close);
        senders.clear();
    }
}
