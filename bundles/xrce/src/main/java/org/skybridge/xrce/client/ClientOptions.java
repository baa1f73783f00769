package org.skybridge.xrce.client;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.Quantities;
import org.skybridge.xrce.wire.SessionParameters;

/**
 * The settings of an {@code xrce-client} link.
 *
 * @param participant the name of its DDS participants
 */
record ClientOptions(SessionParameters parameters, String participant) {
    static final Set<String> KEYS = Set.of("key", "mtu", "participant");

    private static final int SESSION = 0x81;
    /** Half of what eProsima's agent holds. */
    private static final int WINDOW = 8;

    private static final int MAX_FRAGMENTS = 128;

    static ClientOptions of(Map<String, String> options) {
        // eProsima's agent hands a session to whoever brings its key, so a fixed default could unseat a vehicle.
        String key = options.getOrDefault(
                "key", String.valueOf(ThreadLocalRandom.current().nextLong(1L << 16, 1L << 32)));
        String participant = options.getOrDefault("participant", "skybridge");
        if (participant.isEmpty() || participant.length() > Topic.MAX_NAME) {
            throw new RefusedException("participant must have 1 to " + Topic.MAX_NAME + " characters");
        }
        int mtu = (int)
                Quantities.wholeNumber("mtu", options.getOrDefault("mtu", "8192"), 128, SessionParameters.MAX_MTU);
        return new ClientOptions(
                new SessionParameters(
                        SESSION,
                        (int) Quantities.wholeNumber("key", key, 1, 0xFFFF_FFFFL),
                        mtu,
                        WINDOW,
                        MAX_FRAGMENTS,
                        MAX_FRAGMENTS),
                participant);
    }
}
