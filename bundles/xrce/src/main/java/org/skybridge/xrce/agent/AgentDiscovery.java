package org.skybridge.xrce.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.xrce.wire.ControlSender;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/** Answers clients that look for an agent, by multicast or at one address. Only one that can reach the link hears of it. */
final class AgentDiscovery implements Handle {
    private static final String GROUP = "239.255.0.2";
    private static final long REVIEW_NS = 2 * Xrce.SECOND_NS;

    private final LinkContext link;
    private final Datagrams network;
    private final int port;
    private final Task timer;
    private final FindingSet unavailable;
    private final Header header = new Header();
    private final Submessage request = new Submessage();
    private final List<Handle> sockets = new ArrayList<>();
    private Datagrams.@Nullable Socket sender;

    /** The addresses that the sockets were opened for. */
    private List<InetAddress> local = List.of();

    AgentDiscovery(LinkContext link, int port) {
        this.link = link;
        this.port = port;
        network = link.datagrams();
        unavailable = new FindingSet(link.health());
        timer = link.task("xrce discovery", this::followAddresses);
        timer.soon();
    }

    private void followAddresses() {
        timer.at(link.nowNs() + REVIEW_NS);
        List<InetAddress> now = network.localAddresses();
        if (now.equals(local)) {
            return;
        }
        closeSockets();
        try {
            // The port is shared, since 7400 is also where DDS's domain 0 gets its multicast.
            for (InetAddress address : now) {
                sockets.add(network.join(new InetSocketAddress(address, port), List.of(), this::onDatagram));
                if (network.addressesOfInterface(address).get(0).equals(address)) {
                    sockets.add(network.join(new InetSocketAddress(GROUP, port), List.of(address), this::onDatagram));
                }
            }
            sender = Objects.requireNonNull(
                    network.bind(new InetSocketAddress("0.0.0.0", 0), (datagram, from, ns) -> {}));
            sockets.add(sender);
            local = now;
            unavailable.close();
        } catch (IOException e) {
            String problem = "clients cannot discover this agent on port " + port + ": " + UserFiles.reason(e);
            String advice = "stop the program that holds the port, or choose another one for discovery";
            unavailable.raise("discovery_unavailable", "", problem, advice);
        }
    }

    private void onDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        if (sender == null
                || !header.read(datagram)
                || !header.outsideSession()
                || !request.read(datagram, header.body, datagram.limit())
                || request.id != Xrce.GET_INFO) {
            return;
        }
        int id = request.payload.octets4();
        List<InetSocketAddress> locators = link.listenAddresses().stream()
                .map(listening -> locatorFor(from.getAddress(), listening))
                .filter(Objects::nonNull)
                .toList();
        if (request.payload.ok() && !locators.isEmpty()) {
            Datagrams.Socket socket = sender;
            new ControlSender(message -> socket.send(message, from), header.session, header.key)
                    .info(id, false, locators);
        }
    }

    /** Where a client reaches a listening socket; null if it is not meant to. */
    private @Nullable InetSocketAddress locatorFor(InetAddress client, InetSocketAddress listening) {
        InetAddress towardsClient = network.sourceAddressFor(client);
        InetAddress bound = listening.getAddress();
        if (towardsClient == null) {
            return null;
        }
        if (bound.isAnyLocalAddress()) {
            return new InetSocketAddress(towardsClient, listening.getPort());
        }
        boolean onThisHost = client.isLoopbackAddress() || local.contains(client);
        return onThisHost || network.addressesOfInterface(bound).contains(towardsClient) ? listening : null;
    }

    private void closeSockets() {
        sockets.forEach(Handle::close);
        sockets.clear();
        sender = null;
        local = List.of();
    }

    @Override
    public void close() {
        timer.close();
        closeSockets();
        unavailable.close();
    }
}
