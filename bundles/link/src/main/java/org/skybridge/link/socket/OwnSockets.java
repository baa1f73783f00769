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
import org.skybridge.internal.support.Sockets;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sockets that an engine has opened for itself. Its bound ones can be kept for the next engine. */
public final class OwnSockets implements Datagrams, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(OwnSockets.class);

    /** The kernel cuts it down to its own limit. */
    private static final int KERNEL_BUFFER_BYTES = 4 << 20;

    static final int MAX_SENDERS = 64;

    private final LinkServices services;
    private final LinkHealth health;
    private final List<BoundSocket> bound = new ArrayList<>();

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
        for (BoundSocket socket : bound) {
            if (socket.isParked() && address.equals(socket.address)) {
                return socket.handTo(receiver);
            }
        }
        try {
            return open(address, channel -> channel.bind(address)).handTo(receiver);
        } catch (BindException taken) {
            return null;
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
        BoundSocket socket = open(null, channel -> {
            // Bound to the group's own address, it gets none of the unicast traffic for that port.
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(group);
            for (InetAddress address : via) {
                NetworkInterface device = NetworkInterface.getByInetAddress(address);
                if (device == null) {
                    throw new IOException("no interface has the address " + address.getHostAddress());
                }
                channel.join(group.getAddress(), device);
            }
        });
        socket.readInBackground();
        return socket.handTo(receiver);
    }

    private BoundSocket open(@Nullable InetSocketAddress address, Sockets.SetUp<DatagramChannel> setUp)
            throws IOException {
        bound.removeIf(old -> old.socket.isClosed());
        DatagramChannel channel = services.host.openDatagramChannel();
        try {
            setUp.apply(channel);
            channel.setOption(StandardSocketOptions.SO_RCVBUF, KERNEL_BUFFER_BYTES);
            channel.setOption(StandardSocketOptions.SO_SNDBUF, KERNEL_BUFFER_BYTES);
            BoundSocket socket = new BoundSocket(services, health, channel, address);
            bound.add(socket);
            return socket;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Keeps the ports that are the engine's alone for the next engine, and closes the rest. */
    public void park() {
        bound.removeIf(old -> old.socket.isClosed());
        bound.forEach(BoundSocket::park);
        senders.forEach(ConnectedSender::close);
    }

    /** The next engine has started, and has bound all that it wants. */
    public void onTakenOver() {
        bound.forEach(each -> each.heldBack.clear());
        bound.stream().filter(BoundSocket::isParked).forEach(unwanted -> unwanted.socket.close());
        bound.removeIf(BoundSocket::isParked);
    }

    @Override
    public void close() {
        bound.forEach(each -> each.heldBack.forEach(Runnable::run));
        bound.forEach(each -> each.socket.close());
        bound.clear();
        senders.forEach(ConnectedSender::close);
    }
}
