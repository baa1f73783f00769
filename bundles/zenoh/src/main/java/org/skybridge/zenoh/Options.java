package org.skybridge.zenoh;

import java.util.Map;
import java.util.Set;
import org.skybridge.api.plan.Quantities;
import org.skybridge.api.plan.Rule;

/**
 * A Zenoh link's own keys.
 *
 * @param leaseNs how long a peer may be silent, or 0 for as long as it announces
 * @param maxAgeNs how long a sample or query between two of the link's sessions may wait
 */
record Options(long leaseNs, long maxAgeNs) {
    private static final String LEASE = "lease";
    private static final String MAX_AGE = "max_age";

    static final Set<String> KEYS = Set.of(LEASE, MAX_AGE);

    static Options of(Map<String, String> options) {
        String lease = options.get(LEASE);
        String maxAge = options.get(MAX_AGE);
        return new Options(
                lease == null ? 0 : Quantities.durationNs(LEASE, lease),
                maxAge == null ? Rule.Limits.DEFAULT.maxAgeNs() : Quantities.durationNs(MAX_AGE, maxAge));
    }
}
