package org.skybridge.transport.udp;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.Sockets;

/** {@code udp://HOST:PORT} talks to one peer; {@code udp-listen://[HOST]:PORT} hears any. */
@Component
public final class UdpTransport implements Transport {
    private static final String DIAL = "udp";
    private static final String LISTEN = "udp-listen";

    /** More than any kernel gives. It cuts the request down to its limit, and takes memory only for what waits. */
    private static final int RECEIVE_BUFFER_BYTES = Integer.MAX_VALUE / 2;

    @Override
    public Set<String> schemes() {
        return Set.of(DIAL, LISTEN);
    }

    @Override
    public Medium medium() {
        return Medium.DATAGRAM;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
        uri.hostAndPort();
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        List<InetSocketAddress> addresses = Sockets.resolve(uri.hostAndPort());
        return new Port.Datagram(uri.scheme().equals(LISTEN) ? listen(addresses.get(0)) : dial(addresses));
    }

    private static DatagramChannel listen(InetSocketAddress address) throws IOException {
        try {
            // No SO_REUSEADDR: with it a second gateway would bind too, and take this one's datagrams.
            return open(address, channel -> channel.bind(address));
        } catch (IOException e) {
            throw Sockets.cannotListen("UDP", address, e);
        }
    }

    /** Takes the first address to which there is a route. */
    private static DatagramChannel dial(List<InetSocketAddress> addresses) throws PortAbsentException {
        String problem = "";
        for (InetSocketAddress address : addresses) {
            try {
                return open(
                        address,
                        channel -> channel.setOption(
                                        StandardSocketOptions.SO_BROADCAST, isBroadcast(address.getAddress()))
                                .connect(address));
            } catch (IOException e) {
                problem = "cannot reach UDP port " + address.getPort() + " on " + address.getHostString() + ": "
                        + e.getMessage();
            }
        }
        throw new PortAbsentException(problem);
    }

    private static boolean isBroadcast(InetAddress host) throws IOException {
        return host.getHostAddress().equals("255.255.255.255")
                || NetworkInterface.networkInterfaces()
                        .flatMap(device -> device.getInterfaceAddresses().stream())
                        .anyMatch(own -> host.equals(own.getBroadcast()));
    }

    private static DatagramChannel open(InetSocketAddress address, Sockets.SetUp<DatagramChannel> attach)
            throws IOException {
        return Sockets.open(address, DatagramChannel::open, channel -> {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, RECEIVE_BUFFER_BYTES);
            attach.apply(channel);
        });
    }
}
