package org.skybridge.link.wire;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.host.UdpEnds;
import org.skybridge.link.output.LinePacer;
import org.skybridge.link.socket.UdpSocket;

/**
 * A datagram socket. It keeps the path of each sender with a session, and that of the latest sender.
 *
 * <p>An address that names a far end is sent to from the start, and only that host is heard. Where frames are forwarded,
 * it may be a broadcast or multicast address. Then everyone who answers is served as a listener's client is.
 */
final class UdpWire extends Wire {
    final UdpSocket socket;
    final LinePacer pacer;
    final Map<InetSocketAddress, UdpPath> clients = new LinkedHashMap<>();

    private final @Nullable UdpPath named;
    private final boolean hearsAnyone;
    private @Nullable UdpPath latest;

    UdpWire(WireOwner owner, LinkAddress address, Port.Datagram port) throws IOException {
        super(owner, address, port);
        DatagramChannel channel = port.channel();
        InetSocketAddress far = (InetSocketAddress) channel.getRemoteAddress();
        hearsAnyone = far == null || (link.forwardsFrames && isGroup(far, channel));
        if (far == null) {
            listenAddress = (InetSocketAddress) channel.getLocalAddress();
        } else if (link.forwardsFrames) {
            // A ground station is often not running. A connected socket would then throw an exception for each frame.
            channel.disconnect();
        }
        Runnable onUnreachable = () -> owner.onUnreachable().accept(this);
        socket = new UdpSocket(link.services, link.health, channel, this::onDatagram, onUnreachable);
        pacer = new LinePacer(link);
        onlyPath = named = far == null ? null : newPath(new UdpEnds(far, null));
        if (listenAddress != null && listenAddress.getAddress().isAnyLocalAddress()) {
            answerFromAskedAddress();
        }
        reconfigure();
    }

    private static boolean isGroup(InetSocketAddress far, DatagramChannel channel) throws IOException {
        return far.getAddress().isMulticastAddress() || channel.getOption(StandardSocketOptions.SO_BROADCAST);
    }

    /** Left to itself, the kernel answers from the address of its route. A device hears only the one that it asked. */
    private void answerFromAskedAddress() {
        socket.useKernelCalls(
                () -> peers.onReachable(this),
                fault -> findings.raise(
                        "first_address_only",
                        address.uri().target(),
                        "a device that asks at a second address of this host may get no answer: "
                                + UserFiles.reason(fault),
                        "Listen on the address that the device uses."));
    }

    private UdpPath newPath(UdpEnds ends) {
        return link.forwardsFrames ? new FramedUdpPath(this, ends) : new UdpPath(this, ends);
    }

    private void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        monitor.read(datagram, 0, datagram.limit());
        if (hearsAnyone) {
            if (latest == null || !latest.ends.far.equals(from)) {
                UdpPath known = clients.get(from);
                latest = known != null ? known : newPath(new UdpEnds(from, null));
            }
            latest.heardAt(socket.lastEnds());
            latest.onDatagram(datagram, receivedNs);
        } else if (named != null && named.ends.far.getAddress().equals(from.getAddress())) {
            named.onDatagram(datagram, receivedNs);
        } else {
            link.health.count(FrameHandler.Fault.WRONG_ADDRESS, datagram.limit());
        }
    }

    void inUse(UdpPath path, boolean used) {
        if (used && path != named) {
            clients.put(path.ends.far, path);
            // The framing may have changed while nothing listed this path.
            path.reconfigure();
        } else {
            clients.remove(path.ends.far, path);
        }
        if (latest != path && latest != null && latest.ends.far.equals(path.ends.far)) {
            latest = null;
        }
    }

    @Override
    public List<PeerPath> paths() {
        return Stream.<PeerPath>concat(Stream.ofNullable(named), clients.values().stream())
                .toList();
    }

    /** Both addresses are literals, as a path gave them, so no name is looked up. */
    @Override
    public PeerPath pathTo(String far, String near) {
        if (named != null && (!hearsAnyone || named.address().equals(far))) {
            return named;
        }
        InetSocketAddress name = new LinkUri("udp", far, Map.of()).hostAndPort();
        InetSocketAddress to = new InetSocketAddress(name.getHostString(), name.getPort());
        InetAddress from = near.isEmpty() ? null : new InetSocketAddress(near, 0).getAddress();
        return clients.getOrDefault(to, newPath(new UdpEnds(to, from)));
    }

    static String text(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return address.toString();
    }

    @Override
    public void drain() {
        socket.read(DRAIN_READS);
    }

    @Override
    public void reconfigure() {
        super.reconfigure();
        latest = null;
        pacer.rate(bytesPerSecond());
        if (lacksFraming()) {
            socket.pause();
        } else {
            socket.resume();
        }
    }

    @Override
    void release() {
        socket.close();
        pacer.close();
    }
}
