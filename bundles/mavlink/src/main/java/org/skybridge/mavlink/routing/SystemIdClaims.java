package org.skybridge.mavlink.routing;

import org.jspecify.annotations.Nullable;
import org.skybridge.internal.support.FindingSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each system id to the first vehicle that is heard with it. Another one gets no command while that one is heard. */
final class SystemIdClaims {
    private static final Logger LOG = LoggerFactory.getLogger(SystemIdClaims.class);

    /** A newcomer is most likely the same vehicle at a new address, once the old one has been silent for this long. */
    static final long MOVED_NS = 3_000_000_000L;
    /** One that was heard beside the holder is another vehicle, so it waits out a radio's fade. */
    private static final long GONE_NS = 10_000_000_000L;
    /** Frames from a vehicle's old address may still be on their way for this long. */
    private static final long OVERLAP_NS = 1_000_000_000;

    private static final class Claim {
        /** Null if an earlier engine knew of a holder that has gone. */
        @Nullable
        Endpoint holder;

        long heardNs;
        long contestedUntilNs;

        Claim(@Nullable Endpoint holder, long heardNs) {
            this.holder = holder;
            this.heardNs = heardNs;
        }

        boolean covers(Endpoint endpoint) {
            return holder != null && (endpoint == holder || (endpoint.group != null && endpoint.group == holder.group));
        }

        boolean hasRival(Sender other) {
            return heardNs - other.presentNs > OVERLAP_NS;
        }

        /** Whether the holder has been silent for long enough that this vehicle takes its place. */
        boolean passesTo(Endpoint endpoint, Sender vehicle, long nowNs) {
            boolean gone = holder == null || holder.closed;
            boolean sameLink = holder == null || holder.link.equals(endpoint.link);
            vehicle.isRival |= hasRival(vehicle);
            if (vehicle.isRival || (nowNs < contestedUntilNs && !sameLink)) {
                contestedUntilNs = nowNs + GONE_NS;
                // After a fade of both, the holder has time to return too.
                return nowNs - heardNs >= GONE_NS && nowNs - vehicle.presentNs >= MOVED_NS;
            }
            return gone || nowNs - heardNs >= MOVED_NS;
        }

        String place() {
            return holder == null ? "which is silent" : "on link '" + holder.link + "' at " + holder.peer.address();
        }
    }

    private final @Nullable Claim[] claims = new Claim[256];

    void restore(Endpoint endpoint, Sender vehicle, boolean wasHolder) {
        if (wasHolder || claims[vehicle.system()] == null) {
            claims[vehicle.system()] = new Claim(wasHolder ? endpoint : null, vehicle.heardNs);
        }
    }

    /** For each frame of a vehicle. Returns whether the system id has passed to it. */
    boolean heard(Endpoint endpoint, Sender vehicle, long nowNs) {
        Claim claim = claims[vehicle.system()];
        if (claim == null) {
            restore(endpoint, vehicle, true);
            return true;
        }
        boolean passes = !claim.covers(endpoint);
        if (passes) {
            if (!claim.passesTo(endpoint, vehicle, nowNs)) {
                return false;
            }
            LOG.info(
                    "{}: commands for system {} now go to {}",
                    endpoint.link,
                    vehicle.system(),
                    endpoint.peer.address());
        }
        vehicle.isRival = false;
        claim.holder = endpoint;
        claim.heardNs = nowNs;
        return passes;
    }

    /** Whether the endpoint has a vehicle with this system id, which another holds. For system 0, with any id. */
    boolean refuses(Endpoint endpoint, int system) {
        if (system != 0) {
            return endpoint.vehicles.get(system) && isHeldByAnother(endpoint, system);
        }
        for (int each = endpoint.vehicles.nextSetBit(1); each >= 0; each = endpoint.vehicles.nextSetBit(each + 1)) {
            if (isHeldByAnother(endpoint, each)) {
                return true;
            }
        }
        return false;
    }

    private boolean isHeldByAnother(Endpoint endpoint, int system) {
        Claim claim = claims[system];
        return claim != null && !claim.covers(endpoint);
    }

    void review(FindingSet findings, Endpoint endpoint, Sender vehicle, long nowNs) {
        Claim claim = claims[vehicle.system()];
        if (claim != null && !claim.covers(endpoint) && vehicle.isRival && nowNs - vehicle.heardNs < MOVED_NS) {
            findings.raise(
                    "same_system_id",
                    endpoint.nameOf(vehicle),
                    "two vehicles have the system id " + vehicle.system() + ". Commands are for the first, "
                            + claim.place() + ", and not for the one at " + endpoint.peer.address(),
                    "Give each vehicle its own MAV_SYS_ID (ArduPilot: MAV_SYSID). If both links lead to one vehicle, give them the same 'group'.");
        }
    }
}
