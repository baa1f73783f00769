package org.skybridge.dds;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Datagrams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A participant's two ports and its multicast memberships.
 *
 * <p>All is received on the discovery port. The user port is bound to loopback and sends all that is meant for this
 * host: the kernel routes nothing from there to another host, even if an address has just moved away.
 */
final class Sockets implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(Sockets.class);
    private static final InetAddress GROUP = Hosts.ipv4(0xefff0001);
    private static final int INDEXES = 120;
    private static final int PROBED_INDEXES = 33;
    /** What Fast DDS probes by default; Cyclone DDS and ROS 2 probe more. */
    private static final int INDEXES_THAT_ALL_PROBE = 4;

    private static final int MAX_INTERFACES = 32;

    private final Shared shared;
    private final int domain;
    private final int index;
    private final Datagrams.Socket discovery;
    private final Datagrams.Socket loopback;
    private final Datagrams.Receiver receiver;
    private final InetSocketAddress group;
    private final Map<InetAddress, Handle> memberships = new LinkedHashMap<>();
    private final Set<InetSocketAddress> localPorts = new LinkedHashSet<>();

    private Sockets(
            Shared shared,
            int domain,
            int index,
            Datagrams.Socket discovery,
            Datagrams.Socket loopback,
            Datagrams.Receiver receiver) {
        this.shared = shared;
        this.domain = domain;
        this.index = index;
        this.discovery = discovery;
        this.loopback = loopback;
        this.receiver = receiver;
        this.group = new InetSocketAddress(GROUP, Rtps.multicastPort(domain));
        for (int i = 0; i < PROBED_INDEXES; i++) {
            if (i != index) {
                localPorts.add(new InetSocketAddress(Hosts.LOOPBACK, Rtps.unicastPort(domain, i)));
            }
        }
    }

    /** Takes the lowest free participant index. */
    static Sockets open(Shared shared, int domain, Datagrams.Receiver receiver) {
        Datagrams datagrams = shared.link.datagrams();
        InetAddress address = shared.reach.loopbackOnly() ? Hosts.LOOPBACK : Hosts.ipv4(0);
        int index = 0;
        for (; index < INDEXES && Rtps.unicastPort(domain, index) < 0xffff; index++) {
            int port = Rtps.unicastPort(domain, index);
            Datagrams.Socket discovery = null;
            Datagrams.Socket loopback = null;
            try {
                discovery = datagrams.bind(new InetSocketAddress(address, port), receiver);
                if (discovery != null) {
                    loopback = datagrams.bind(new InetSocketAddress(Hosts.LOOPBACK, port + 1), receiver);
                    if (loopback != null) {
                        return new Sockets(shared, domain, index, discovery, loopback, receiver);
                    }
                }
            } catch (IOException e) {
                throw new RefusedException(
                        "cannot open UDP port " + port + " for DDS domain " + domain + ": " + e.getMessage(), e);
            } finally {
                if (discovery != null && loopback == null) {
                    discovery.close();
                }
            }
        }
        throw new RefusedException("DDS domain " + domain + " has no free participant index: UDP ports "
                + Rtps.unicastPort(domain, 0) + " to " + (Rtps.unicastPort(domain, index) - 1)
                + " are taken; stop some ROS 2 processes or use another domain");
    }

    int port() {
        return Rtps.unicastPort(domain, index);
    }

    /** Joins the discovery group on this host's present addresses, and leaves it on those that are gone. */
    void follow(List<InetAddress> addresses) {
        for (InetAddress address : List.copyOf(memberships.keySet())) {
            if (!addresses.contains(address)) {
                Objects.requireNonNull(memberships.remove(address)).close();
            }
        }
        for (InetAddress address : addresses) {
            if (shared.reach.multicasts() && !memberships.containsKey(address) && memberships.size() < MAX_INTERFACES) {
                try {
                    memberships.put(address, shared.link.datagrams().join(group, List.of(address), receiver));
                } catch (IOException e) {
                    LOG.info(
                            "{}: no multicast on {}: {}", shared.link.name(), address.getHostAddress(), e.getMessage());
                }
            }
        }
    }

    void send(ByteBuffer datagram, InetSocketAddress to, boolean onThisHost) {
        (onThisHost ? loopback : discovery).send(datagram, to);
    }

    /** Whether a participant that starts on this host will find us by itself, by multicast or by its own probes. */
    boolean isEasilyFound() {
        return index < INDEXES_THAT_ALL_PROBE && memberships.containsKey(Hosts.LOOPBACK);
    }

    /** Whether a broadcast that probes this host reaches the address. */
    boolean probes(InetSocketAddress address) {
        return localPorts.contains(address);
    }

    /** Sends to wherever an unknown participant may listen. */
    void broadcast(ByteBuffer datagram, boolean probesThisHost) {
        // Linux keeps a TTL of 0 off the wire only on an interface where this host is a member.
        int ttl = shared.reach.range() == Reach.Range.SUBNET ? 1 : 0;
        memberships.keySet().forEach(via -> discovery.multicast(datagram, group, via, ttl));
        if (probesThisHost) {
            localPorts.forEach(port -> loopback.send(datagram, port));
        }
        for (InetAddress peer : shared.reach.peers()) {
            for (int i = 0; i < PROBED_INDEXES; i++) {
                discovery.send(datagram, new InetSocketAddress(peer, Rtps.unicastPort(domain, i)));
            }
        }
    }

    @Override
    public void close() {
        follow(List.of());
        discovery.close();
        loopback.close();
    }
}
