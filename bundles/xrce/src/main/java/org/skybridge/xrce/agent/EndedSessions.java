package org.skybridge.xrce.agent;

import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Device;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.xrce.wire.Xrce;

/** The sessions that ended a short while ago, in case their devices come back without a reboot. */
final class EndedSessions {
    private static final long REMEMBER_NS = 60 * Xrce.SECOND_NS;

    private record Ended(int key, String host, DeviceClock clock, Device device, long heardNs, long endedNs) {}

    private final ArrayDeque<Ended> recent = new ArrayDeque<>();

    void add(AgentSession session, long nowNs) {
        forgetOld(nowNs);
        if (session.clock.isKnown()) {
            recent.add(new Ended(
                    session.createClient.key(),
                    host(session),
                    session.clock,
                    session.device,
                    session.heardNs(),
                    nowNs));
        }
    }

    /** The device that this session is proved to carry on. Null if none fits, or if several do. */
    @Nullable
    Device takeEarlierSessionOf(AgentSession session, long nowNs) {
        forgetOld(nowNs);
        List<Ended> fitting = recent.stream()
                .filter(earlier -> earlier.key() == session.createClient.key()
                        && earlier.host().equals(host(session))
                        && earlier.heardNs() <= session.openedNs
                        && session.clock.provesSameBootAs(earlier.clock()))
                .toList();
        recent.removeAll(fitting);
        return fitting.size() == 1 ? fitting.get(0).device() : null;
    }

    private void forgetOld(long nowNs) {
        recent.removeIf(earlier -> nowNs - earlier.endedNs() > REMEMBER_NS);
        if (recent.size() >= Admission.MAX_SESSIONS) {
            recent.remove();
        }
    }

    /** Each new session comes from a new port. */
    private static String host(AgentSession session) {
        return HostFairness.host(session.peer.address());
    }
}
