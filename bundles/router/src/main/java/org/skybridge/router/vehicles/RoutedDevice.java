package org.skybridge.router.vehicles;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;

/** A device as every part of the router knows it: who it is, what its link calls its topics, and whether it is served. */
public final class RoutedDevice {
    public final RoutedLink link;
    public final String name;
    public final long openedNs;
    public final DeviceLiveness liveness;

    /** The vehicle that holds the commands which this one asked for. */
    @Nullable
    RoutedDevice refusedFor;

    /** The refused device that may be this one after a reboot, and whose samples flow in place of this one's. */
    public @Nullable RoutedDevice successor;

    /** Tells the device's engine that {@link #isRefused} may have changed. */
    public Runnable onRefusalChanged = () -> {};

    /** Whether its readers and servers get its own samples and calls. */
    public boolean hearsItself = true;

    final RoutingTable table;

    private final long key;
    private final String address;

    private final String label;
    private @Nullable RoutedDevice earlierSession;

    public RoutedDevice(
            RoutedLink link, String name, long key, String address, long openedNs, RoutingTable table, Loop loop) {
        this.link = link;
        this.name = name;
        this.key = key;
        this.address = address.replaceAll("^\\W+|\\W+$", "").replaceAll("\\W", "_");
        this.openedNs = openedNs;
        this.table = table;
        label = link.labelOf(name);
        liveness = new DeviceLiveness(loop, link.health, label, this::isRefused);
    }

    public String label() {
        return label;
    }

    /** Whether nothing may be sent to it. */
    public boolean isRefused() {
        return refusedFor != null;
    }

    /** Whether its own samples and calls go nowhere. */
    public boolean isMuted() {
        return refusedFor != null ? refusedFor.successor != this : successor != null;
    }

    /** Whether it may be the other one, back after their link has started anew. */
    boolean takesPlaceOf(RoutedDevice other) {
        return link.name().equals(other.link.name()) && key == other.key && address.equals(other.address);
    }

    boolean mayBeRebootOf(RoutedDevice other) {
        return link == other.link
                && key == other.key
                && !address.isEmpty()
                && address.equals(other.address)
                && other.liveness.heardNs() <= openedNs;
    }

    /** This is the same device as a closed one, and it has not rebooted since. */
    public void continues(RoutedDevice earlier) {
        // Only one step back is ever asked about, and a longer chain would keep every session in memory.
        earlier.earlierSession = null;
        earlierSession = earlier;
    }

    public boolean isContinuationOf(@Nullable RoutedDevice other) {
        return other != null && other == earlierSession;
    }

    /** A declared topic as the rest of the gateway knows it. */
    public Topic withNamespace(Topic declared) {
        return new Topic(
                domainOf(declared.domain()), nameOf(declared.name()), declared.type(), declared.hash(), declared.qos());
    }

    /** The gateway's own calls name their domain, even if that is 0. */
    public Service withNamespace(Service declared) {
        return link.isLocal()
                ? declared
                : new Service(domainOf(declared.domain()), nameOf(declared.name()), declared.type());
    }

    /** The node of an endpoint that is declared under one name and shown on a network under another; or empty. */
    public String nodeAt(String node, String declared, String shown) {
        return NodeNames.of(node, namespace(), declared, shown);
    }

    int domainOf(int declared) {
        return link.domainFor(declared != 0 ? declared : table.defaultDomain());
    }

    public String nameOf(String declared) {
        return declared.startsWith("/") ? namespace() + declared : declared;
    }

    private String namespace() {
        return name.isEmpty()
                ? ""
                : link.spec
                        .namespace()
                        .replace("{key}", Long.toUnsignedString(key))
                        .replace("{address}", address);
    }
}
