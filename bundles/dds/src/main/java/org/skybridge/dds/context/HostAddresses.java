package org.skybridge.dds.context;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.link.LinkContext;
import org.skybridge.dds.wire.Rtps;

/** Which addresses are this host's, which may get in, and where a participant is to be reached. */
public final class HostAddresses {
    public static final InetAddress LOOPBACK = Rtps.ipv4(0x7f000001);

    private static final long FRESH_NS = Rtps.SECOND_NS;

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
