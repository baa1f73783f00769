package org.skybridge.zenoh.session;

import java.util.Map;
import java.util.Set;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;

/**
 * A Zenoh link's own keys.
 *
 * @param leaseNs how long a peer may be silent, or 0 for as long as it announces
 * @param maxAgeNs how long a sample or query between two of the link's sessions may wait
 */
public record ZenohOptions(long leaseNs, long maxAgeNs) {
    private static final String LEASE = "lease";
    private static final String MAX_AGE = "max_age";

    public static final Set<String> KEYS = Set.of(LEASE, MAX_AGE);

    public static ZenohOptions of(Map<String, String> options) {
        String lease = options.get(LEASE);
        String maxAge = options.get(MAX_AGE);
        return new ZenohOptions(
                lease == null ? 0 : Quantities.durationNs(LEASE, lease),
                maxAge == null ? Rule.Limits.DEFAULT.maxAgeNs() : Quantities.durationNs(MAX_AGE, maxAge));
    }
}
