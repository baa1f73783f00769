package org.skybridge.dds.context;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.link.LinkContext;
import org.skybridge.dds.wire.Rtps;

/** Which addresses are this host's, which may get in, and where a participant is to be reached. */
public final class HostAddresses {
    public static final InetAddress LOOPBACK = Rtps.ipv4(0x7f000001);

    private static final long FRESH_NS = Rtps.SECOND_NS;

    /** Fast DDS keeps no more of a participant's addresses. */
    private static final int FAST_DDS_LOCATORS = 4;

    private final LinkContext link;
    private final DiscoveryScope scope;
    private List<InetAddress> own = List.of(LOOPBACK);
    private Set<InetAddress> ownSet = Set.of();
    private List<InetAddress> listed = List.of();
    private long askedNs;
    private int changes;

    HostAddresses(LinkContext link, DiscoveryScope scope) {
        this.link = link;
        this.scope = scope;
        refresh();
    }

    public void refresh() {
        askedNs = link.nowNs();
        List<InetAddress> fresh = link.datagrams().localAddresses();
        if (fresh.equals(listed)) {
            return;
        }
        listed = fresh;
        changes++;
        Set<InetAddress> found = new LinkedHashSet<>(List.of(LOOPBACK));
        fresh.stream()
                .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
                .forEach(found::add);
        ownSet = found;
        own = scope.loopbackOnly() ? List.of(LOOPBACK) : List.copyOf(found);
    }

    /** How often this host's addresses have changed. */
    public int changes() {
        return changes;
    }

    /** The addresses at which the link can be reached. Loopback comes first. */
    public List<InetAddress> own() {
        return own;
    }

    /** The addresses at which another host can reach the link: that of the route to it, or all if there is none. */
    public List<InetAddress> facing(InetAddress host) {
        InetAddress source = link.datagrams().sourceAddressFor(host);
        return source == null ? own : List.of(source);
    }

    /** What a discovery server's clients are all told: the addresses that the hosts in range are likeliest to reach. */
    public List<InetAddress> forClients() {
        Stream<InetAddress> facingPeers = scope.peers().stream().flatMap(peer -> facing(peer).stream());
        Stream<InetAddress> others = scope.range() == DiscoveryScope.Range.SUBNET ? own.stream() : Stream.of();
        return Stream.concat(
                        Stream.concat(facingPeers, others)
                                .filter(address -> !address.isLoopbackAddress())
                                .distinct()
                                .limit(FAST_DDS_LOCATORS - 1),
                        Stream.of(LOOPBACK))
                .toList();
    }

    /**
     * The host of a participant that a server tells of. One address in common with ours means nothing, since container
     * bridges have the same on every host. Of several, a peer's is taken, or else the nearest to one that we know.
     */
    public InetAddress hostOf(List<InetSocketAddress> locators, InetAddress server) {
        List<InetAddress> addresses = locators.stream()
                .map(InetSocketAddress::getAddress)
                .filter(address -> !address.isLoopbackAddress())
                .toList();
        return addresses.stream()
                .filter(address -> !isOwn(address))
                .max(Comparator.<InetAddress, Boolean>comparing(scope.peers()::contains)
                        .thenComparingInt(address -> nearness(address, server)))
                .orElse(addresses.isEmpty() ? server : LOOPBACK);
    }

    private int nearness(InetAddress address, InetAddress server) {
        int bits = ByteBuffer.wrap(address.getAddress()).getInt();
        return Stream.concat(own.stream(), Stream.of(server))
                .mapToInt(known -> Integer.numberOfLeadingZeros(
                        bits ^ ByteBuffer.wrap(known.getAddress()).getInt()))
                .max()
                .orElse(0);
    }

    public boolean isOwn(InetAddress address) {
        // The set comes first, since isLoopbackAddress allocates until it is compiled.
        return ownSet.contains(address) || address.isLoopbackAddress();
    }

    public boolean admits(InetAddress source) {
        if (scope.range() == DiscoveryScope.Range.SUBNET || scope.peers().contains(source) || isOwn(source)) {
            return true;
        }
        if (link.nowNs() - askedNs >= FRESH_NS) {
            refresh();
        }
        return isOwn(source);
    }

    /**
     * The one place to send to, out of locators that are not empty. It is always on the host that the participant
     * spoke from, so no announcement can turn traffic towards a third host.
     */
    public InetSocketAddress choose(List<InetSocketAddress> locators, InetAddress source, boolean onThisHost) {
        InetSocketAddress best = null;
        for (InetSocketAddress locator : locators) {
            InetAddress address = locator.getAddress();
            if (onThisHost ? address.isLoopbackAddress() : address.equals(source)) {
                return locator;
            }
            if (best == null && onThisHost && isOwn(address)) {
                best = locator;
            }
        }
        return best != null
                ? best
                : new InetSocketAddress(
                        onThisHost ? LOOPBACK : source, locators.get(0).getPort());
    }
}
