package org.skybridge.zenoh.ros;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.fleet.VehicleTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.AccessControl;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;

/**
 * Makes a zenoh-pico session a vehicle for as long as it subscribes to one of the {@link Commands}. It claims those
 * commands at the gateway's router, which alone decides who holds them. While the router refuses the vehicle, the keys
 * under the vehicle's prefixes, such as {@code 0/uav1/fmu}, are refused in both directions.
 */
final class PicoVehicle implements AccessControl {
    /** What one subscriber has claimed at the router. */
    private record SubscriberClaim(String prefix, List<Handle> handles) {}

    private final ZenohNetwork network;
    private final LinkContext link;
    private final Broker broker;
    private final Face face;
    private final Map<Declaration, SubscriberClaim> claims = new HashMap<>();

    /** The number of claims under each prefix. */
    private final Map<String, Integer> prefixes = new HashMap<>();

    /** Null while the session is no vehicle. */
    private @Nullable VehicleProbe probe;

    private boolean refused;
    private long allowedSinceNs;

    PicoVehicle(ZenohNetwork network, Face face) {
        this.network = network;
        this.link = network.context.link();
        this.broker = network.broker;
        this.face = face;
    }

    /** Whether the session is a vehicle that the router does not take for dead. */
    boolean isAlive() {
        return probe != null && !probe.device.isSilent();
    }

    @Override
    public void onHeard(long nowNs) {
        if (probe != null) {
            probe.onHeard(nowNs);
        }
    }

    @Override
    public void onDeclared(Declaration declaration) {
        String prefix =
                declaration.kind == DeclarationKind.SUBSCRIBER ? network.context.vehicleOf(declaration.key) : null;
        if (prefix == null) {
            return;
        }
        if (probe == null) {
            Device opened = link.exchange().openDevice(face.toString(), 0);
            opened.onRefusalChanged(() -> setRefused(opened.isRefused()));
            probe = new VehicleProbe(link, broker.queries, face, opened);
        }
        Device device = probe.device;
        int domain = link.exchange().domain();
        // The prefix is claimed too, for a subscriber with wildcards and for a twin that takes other commands.
        List<Handle> handles = Stream.of(
                        TopicKeys.topic(declaration.key, domain), new Topic(domain, prefix, "", Qos.DEFAULT))
                .filter(Objects::nonNull)
                .map(device::claim)
                .toList();
        claims.put(declaration, new SubscriberClaim(prefix, handles));
        prefixes.merge(prefix, 1, Integer::sum);
        setRefused(device.isRefused());
    }

    @Override
    public void onUndeclared(Declaration declaration) {
        release(claims.remove(declaration));
    }

    /** Makes each claim anew before it releases the old one, so that the vehicle keeps what is still a command. */
    void onCommandsChanged() {
        for (Declaration declaration : face.declarations()) {
            SubscriberClaim earlier = claims.remove(declaration);
            onDeclared(declaration);
            release(earlier);
        }
        broker.onAccessChanged();
    }

    private void release(@Nullable SubscriberClaim claim) {
        if (claim == null) {
            return;
        }
        claim.handles().forEach(Handle::close);
        prefixes.computeIfPresent(claim.prefix(), (prefix, count) -> count == 1 ? null : count - 1);
        if (prefixes.isEmpty() && probe != null) {
            probe.device.close();
            probe = null;
            setRefused(false);
        }
    }

    private void setRefused(boolean now) {
        if (refused != now) {
            refused = now;
            allowedSinceNs = link.nowNs();
            broker.onAccessChanged();
        }
    }

    @Override
    public boolean refuses(KeyExpr key) {
        VehicleTokens fleet = network.vehicleTokens;
        return (refused || fleet.withholds(key) || fleet.mutes(key)) && isUnderPrefix(key);
    }

    @Override
    public boolean isVehicle() {
        return probe != null;
    }

    /** A vehicle that takes over gets nothing that was sent to the one before. */
    @Override
    public long allowedSinceNs(KeyExpr key) {
        return isUnderPrefix(key) ? allowedSinceNs : Long.MIN_VALUE;
    }

    private boolean isUnderPrefix(KeyExpr key) {
        String text = key.text();
        for (int end = text.length(); end > 0 && !prefixes.isEmpty(); end = text.lastIndexOf('/', end - 1)) {
            if (prefixes.containsKey(text.substring(0, end))) {
                return true;
            }
        }
        return false;
    }
}
