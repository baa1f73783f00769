package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.fleet.VehicleTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.AccessControl;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.Face;

/**
 * Makes a zenoh-pico session a vehicle for as long as it subscribes to one of the {@link Commands}. It claims those
 * commands at the gateway's router, which alone decides who holds them. While the router refuses the vehicle, the keys
 * under the vehicle's prefixes, such as {@code 0/uav1/fmu}, are refused in both directions.
 */
final class PicoVehicle implements AccessControl {
    private final ZenohNetwork network;
    private final LinkContext link;
    private final Face face;

    /** What each of its subscribers has claimed at the router. */
    private final Map<Declaration, Handle> claims = new LinkedHashMap<>();

    /** The prefix of each claim. */
    private final List<String> prefixes = new ArrayList<>();

    /** Null while the session is no vehicle. */
    private @Nullable VehicleProbe probe;

    private boolean refused;
    private long allowedSinceNs;

    PicoVehicle(ZenohNetwork network, Face face) {
        this.network = network;
        this.link = network.context.link();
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

    void onSubscriber(Declaration subscriber) {
        claims.put(subscriber, claim(subscriber.key));
        subscriber.held.add(
                () -> Objects.requireNonNull(claims.remove(subscriber)).close());
    }

    /** Makes each claim anew before it releases the old one, so that the vehicle keeps what is still a command. */
    void onCommandsChanged() {
        claims.entrySet()
                .forEach(entry -> entry.setValue(claim(entry.getKey().key)).close());
        network.broker.onAccessChanged();
    }

    private Handle claim(KeyExpr key) {
        String prefix = network.context.vehicleOf(key);
        if (prefix == null) {
            return Handles.NONE;
        }
        if (probe == null) {
            Device opened = link.exchange().openDevice(face.session.name(), 0);
            opened.onRefusalChanged(() -> setRefused(opened.isRefused()));
            probe = new VehicleProbe(link, network.broker.queries, face, opened);
        }
        Device device = probe.device;
        int domain = link.exchange().domain();
        Topic command = TopicKeys.topic(key, domain);
        Handles claim = Handles.of(() -> release(prefix), command == null ? Handles.NONE : device.claim(command));
        // The prefix is claimed too, for a subscriber with wildcards and for a twin that takes other commands.
        claim.add(device.claim(new Topic(domain, prefix, "", Qos.DEFAULT)));
        prefixes.add(prefix);
        setRefused(device.isRefused());
        return claim;
    }

    private void release(String prefix) {
        prefixes.remove(prefix);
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
            network.broker.onAccessChanged();
        }
    }

    @Override
    public boolean refuses(KeyExpr key) {
        VehicleTokens fleet = network.vehicleTokens;
        return (refused || fleet.withholds(key) || fleet.mutes(key))
                && prefixes.stream().anyMatch(key::isUnder);
    }

    @Override
    public boolean isVehicle() {
        return probe != null;
    }

    /** A vehicle that takes over gets nothing that was sent to the one before. */
    @Override
    public long allowedSinceNs(KeyExpr key) {
        return prefixes.stream().anyMatch(key::isUnder) ? allowedSinceNs : 0;
    }
}
