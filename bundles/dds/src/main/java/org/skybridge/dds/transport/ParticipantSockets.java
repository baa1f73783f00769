package org.skybridge.dds.transport;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Datagrams;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.wire.Rtps;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A participant's two ports and its multicast memberships.
 *
 * <p>Samples come to the user port. Discovery has the other, which is read as background work: a burst there neither
 * delays a sample nor takes its room in the kernel. A third socket is bound to loopback and sends all that is meant for
 * this host, since the kernel routes nothing from there to another host, even if an address has just moved away.
 */
public final class ParticipantSockets implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(ParticipantSockets.class);
    private static final InetAddress GROUP = Rtps.ipv4(0xefff0001);
    private static final int INDEXES = 120;
    private static final int PROBED_INDEXES = 33;
    /** What Fast DDS probes by default; Cyclone DDS and ROS 2 probe more. */
    private static final int INDEXES_THAT_ALL_PROBE = 4;

    private static final int MAX_INTERFACES = 32;

    private final SharedResources shared;
    private final int domain;
    private final int index;
    private final Datagrams.Socket discovery;
    private final Datagrams.Socket user;
    private final Datagrams.Socket loopback;
    private final Datagrams.Receiver receiver;
    private final InetSocketAddress group;
    private final Map<InetAddress, Handle> memberships = new LinkedHashMap<>();
    private final Set<InetSocketAddress> localPorts = new LinkedHashSet<>();

    private ParticipantSockets(
            SharedResources shared,
            int domain,
            int index,
            Datagrams.Socket discovery,
            Datagrams.Socket user,
            Datagrams.Socket loopback,
            Datagrams.Receiver receiver) {
        this.shared = shared;
        this.domain = domain;
        this.index = index;
        this.discovery = discovery;
        this.user = user;
        this.loopback = loopback;
        this.receiver = receiver;
        this.group = new InetSocketAddress(GROUP, Rtps.multicastPort(domain));
        for (int i = 0; i < PROBED_INDEXES; i++) {
            if (i != index) {
                localPorts.add(new InetSocketAddress(HostAddresses.LOOPBACK, Rtps.unicastPort(domain, i)));
            }
        }
    }

    /** Takes the lowest free participant index from {@code firstIndex} on. */
    public static ParticipantSockets open(
            SharedResources shared,
            int domain,
            int firstIndex,
            Datagrams.Receiver onDiscovery,
            Datagrams.Receiver onUser) {
        Datagrams datagrams = shared.link.datagrams();
        InetAddress address = shared.scope.loopbackOnly() ? HostAddresses.LOOPBACK : Rtps.ipv4(0);
        int index = firstIndex;
        for (; index < INDEXES && Rtps.unicastPort(domain, index) < 0xffff; index++) {
            int port = Rtps.unicastPort(domain, index);
            List<Datagrams.Socket> opened = new ArrayList<>();
            try {
                if (bind(datagrams, address, port, onDiscovery, opened)
                        && bind(datagrams, address, port + 1, onUser, opened)) {
                    opened.get(0).readInBackground();
                    // A user port that is bound to loopback serves as the third socket too.
                    if (address.isLoopbackAddress() || bind(datagrams, HostAddresses.LOOPBACK, 0, onUser, opened)) {
                        Datagrams.Socket loopback = opened.get(opened.size() - 1);
                        return new ParticipantSockets(
                                shared, domain, index, opened.get(0), opened.get(1), loopback, onDiscovery);
                    }
                }
                opened.forEach(Handle::close);
            } catch (IOException e) {
                opened.forEach(Handle::close);
                throw new RefusedException(
                        "cannot open UDP port " + port + " for DDS domain " + domain + ": " + e.getMessage(), e);
            }
        }
        throw new RefusedException("DDS domain " + domain + " has no free participant index: UDP ports "
                + Rtps.unicastPort(domain, 0) + " to " + (Rtps.unicastPort(domain, index) - 1)
                + " are taken; stop some ROS 2 processes or use another domain");
    }

    /** False if the port is taken. */
    private static boolean bind(
            Datagrams datagrams,
            InetAddress address,
            int port,
            Datagrams.Receiver receiver,
            List<Datagrams.Socket> opened)
            throws IOException {
        Datagrams.Socket socket = datagrams.bind(new InetSocketAddress(address, port), receiver);
        return socket != null && opened.add(socket);
    }

    public int index() {
        return index;
    }

    public int discoveryPort() {
        return Rtps.unicastPort(domain, index);
    }

    public int userPort() {
        return discoveryPort() + 1;
    }

    /** Delivers the samples that have arrived, so that no goodbye on the discovery port overtakes them. */
    public void drainUserPort() {
        user.drain();
    }

    /** Joins the discovery group on this host's present addresses, and leaves it on those that are gone. */
    public void follow(List<InetAddress> addresses) {
        for (InetAddress address : List.copyOf(memberships.keySet())) {
            if (!addresses.contains(address)) {
                Objects.requireNonNull(memberships.remove(address)).close();
            }
        }
        for (InetAddress address : addresses) {
            // Humble's nodes announce themselves by multicast even when they keep to loopback.
            boolean wanted = shared.scope.multicasts() || address.isLoopbackAddress();
            if (wanted && !memberships.containsKey(address) && memberships.size() < MAX_INTERFACES) {
                try {
                    memberships.put(address, shared.link.datagrams().join(group, List.of(address), receiver));
                } catch (IOException e) {
                    LOG.info(
                            "{}: no multicast on {}: {}", shared.link.name(), address.getHostAddress(), e.getMessage());
                }
            }
        }
    }

    public void send(ByteBuffer datagram, InetSocketAddress to, boolean onThisHost) {
        (onThisHost ? loopback : discovery).send(datagram, to);
    }

    /** Whether a participant that starts on this host will find us by itself, by multicast or by its own probes. */
    public boolean isEasilyFound() {
        return index < INDEXES_THAT_ALL_PROBE && memberships.containsKey(HostAddresses.LOOPBACK);
    }

    /**
     * Sends to wherever an unknown participant may listen.
     *
     * @param message makes the message for listeners that can reach these addresses of ours
     * @param sender runs each single send
     */
    public void broadcast(Function<List<InetAddress>, ByteBuffer> message, boolean probesThisHost, Executor sender) {
        // A listener on this host may hear any of these first, and keeps the first. So they all say the same.
        ByteBuffer local = message.apply(shared.hosts.own());
        for (InetAddress via : memberships.keySet()) {
            // Linux keeps a TTL of 0 off the wire only on an interface where this host is a member.
            sender.execute(() -> multicast(local, via, 0));
            if (shared.scope.range() == DiscoveryScope.Range.SUBNET && !via.isLoopbackAddress()) {
                sender.execute(
                        () -> multicast(message.apply(shared.link.datagrams().addressesOfInterface(via)), via, 1));
            }
        }
        if (probesThisHost) {
            localPorts.forEach(port -> sender.execute(() -> loopback.send(local, port)));
        }
        for (InetAddress peer : shared.scope.peers()) {
            sender.execute(() -> probe(peer, message.apply(shared.hosts.facing(peer))));
        }
    }

    private void multicast(ByteBuffer datagram, InetAddress via, int ttl) {
        if (memberships.containsKey(via)) {
            discovery.multicast(datagram, group, via, ttl);
        }
    }

    private void probe(InetAddress peer, ByteBuffer datagram) {
        for (int i = 0; i < PROBED_INDEXES; i++) {
            discovery.send(datagram, new InetSocketAddress(peer, Rtps.unicastPort(domain, i)));
        }
    }

    @Override
    public void close() {
        follow(List.of());
        discovery.close();
        user.close();
        loopback.close();
    }
}
