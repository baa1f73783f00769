package org.skybridge.mavlink.routing;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/** What all {@code mavlink} links of a gateway share: who is where, the groups, and the vehicles' system ids. On the loop. */
public final class MavlinkNetwork {
    /** MAV_AUTOPILOT, as a heartbeat has it. */
    public static final int PX4 = 12;

    public static final int ARDUPILOT = 3;

    /** A vehicle that has been silent for this long is forgotten in a place, if it has been heard in another since. */
    private static final long MOVED_NS = 10_000_000_000L;
    /** A component that is still there has sent a heartbeat within this time. */
    private static final long HEARTBEAT_NS = 2_500_000_000L;

    /** Who sent a frame. */
    public enum Origin {
        /** The autopilot that holds its system id. */
        AUTOPILOT,
        /** Any component of a second vehicle with that id. */
        RIVAL,
        OTHER
    }

    /** Sees the traffic, and may take part in it under an address of its own. */
    public interface Observer {
        /**
         * Takes each frame that has arrived, before any filter, and returns whether it was addressed to the observer.
         *
         * @param message null if it is unknown
         */
        boolean onFrame(Frame frame, @Nullable Message message, Origin origin);

        /** The link to this system's vehicle is about to close. What is sent now still goes out. */
        void onClosing(int system);
    }

    final SystemIdClaims claims = new SystemIdClaims();
    final AddressSet known = new AddressSet();

    @Nullable
    Observer observer;

    private final Map<String, MavlinkEngine> engines = new LinkedHashMap<>();
    private final Map<String, Group> groups = new HashMap<>();
    private List<MavlinkEngine> ordered = List.of();
    private @Nullable Duplicates duplicates;
    private long linkBits;

    public void observe(@Nullable Observer next) {
        observer = next;
    }

    public boolean hasSystem(int system) {
        return known.hasSystem(system);
    }

    /** Sends an observer's frame to the vehicle that holds a system id. */
    public void sendToVehicle(int system, Frame frame, Message message) {
        for (int i = 0; i < ordered.size(); i++) {
            ordered.get(i).output.sendToVehicle(system, frame, message);
        }
    }

    /** Returns a bit that no other link has. A gateway has at most 64. */
    long add(String link, MavlinkEngine engine) {
        engines.put(link, engine);
        ordered = List.copyOf(engines.values());
        long bit = Long.lowestOneBit(~linkBits);
        linkBits |= bit;
        return bit;
    }

    void remove(String link, long bit) {
        engines.remove(link);
        ordered = List.copyOf(engines.values());
        linkBits &= ~bit;
        relearn();
    }

    @Nullable
    MavlinkEngine engine(String link) {
        return engines.get(link);
    }

    @Nullable
    Group group(String name) {
        return name.isEmpty() ? null : groups.computeIfAbsent(name, unused -> new Group());
    }

    Duplicates duplicates() {
        if (duplicates == null) {
            duplicates = new Duplicates();
        }
        return duplicates;
    }

    private Stream<Endpoint> endpoints() {
        return ordered.stream().flatMap(engine -> engine.endpoints.all.stream());
    }

    void onClaimPassed() {
        ordered.forEach(engine -> engine.endpoints.saveVehicles());
    }

    void forget(List<Endpoint> places, Predicate<Sender> which) {
        for (Endpoint endpoint : places) {
            if (endpoint.forget(which)) {
                relearn();
            }
        }
    }

    /** Works the sets of addresses out again, after senders or endpoints have gone. */
    void relearn() {
        known.clear();
        groups.values().forEach(group -> group.known.clear());
        endpoints().forEach(endpoint -> endpoint.known.clear());
        endpoints().forEach(endpoint -> {
            endpoint.reindex();
            endpoint.senders.forEach(sender -> known.add(sender.address));
        });
    }

    /**
     * A sender that only listens keeps its route for as long as nobody else has its address. A ground station's heartbeats
     * do not go where it was heard, so it is forgotten there before a vehicle would miss them.
     */
    boolean hasMoved(Sender sender, long nowNs) {
        return nowNs - sender.heardNs > (sender.isVehicle() ? MOVED_NS : HEARTBEAT_NS)
                && endpoints()
                        .map(endpoint -> endpoint.find(sender.address))
                        .anyMatch(other -> other != null && other.heardNs > sender.heardNs);
    }

    /** A system may have other components and links after a reboot, so those that have fallen silent are forgotten. */
    void onReboot(int system, long nowNs) {
        forget(endpoints().toList(), sender -> sender.system() == system && nowNs - sender.heardNs > HEARTBEAT_NS);
    }
}
