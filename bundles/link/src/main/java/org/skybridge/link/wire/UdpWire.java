package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Map;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.host.UdpEnds;
import org.skybridge.link.output.LinePacer;
import org.skybridge.link.socket.UdpSocket;

/** What the wires on a UDP socket share. */
abstract class UdpWire extends Wire {
    private static final String FIRST_ADDRESS_ONLY = "first_address_only";

    final UdpSocket socket;
    final LinePacer pacer;

    UdpWire(LinkScope link, WireListener listener, LinkAddress address, DatagramChannel channel) throws IOException {
        super(link, listener, address, 0);
        socket = new UdpSocket(
                link.services, link.health, channel, this::onDatagram, () -> listener.onUnreachable(this));
        pacer = new LinePacer(link.loop, link.name(), link::resume);
        // Left to itself, the kernel answers from the address of its route. A device hears only the one that it asked.
        if (address.listens()
                && channel.getLocalAddress() instanceof InetSocketAddress local
                && local.getAddress().isAnyLocalAddress()) {
            socket.useKernelCalls(
                    () -> listener.onReachable(this),
                    fault -> link.health.raise(
                            FIRST_ADDRESS_ONLY,
                            address.uri().target(),
                            "a device that asks at a second address of this host may get no answer: "
                                    + UserFiles.reason(fault),
                            "Listen on the address that the device uses."));
        }
    }

    abstract void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs);

    static String text(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return address.toString();
    }

    /** From what a path has said of itself. Both are literals, so no name is looked up. */
    static UdpEnds parse(String far, String near) {
        InetSocketAddress named = new LinkUri("udp", far, Map.of()).hostAndPort();
        return new UdpEnds(
                new InetSocketAddress(named.getHostString(), named.getPort()),
                near.isEmpty() ? null : new InetSocketAddress(near, 0).getAddress());
    }

    @Override
    public final void drain() {
        socket.read(DRAIN_READS);
    }

    @Override
    public void reconfigure() {
        pacer.rate(bytesPerSecond());
    }

    @Override
    void release() {
        link.health.clear(FIRST_ADDRESS_ONLY, address.uri().target());
        socket.close();
        pacer.close();
    }
}
