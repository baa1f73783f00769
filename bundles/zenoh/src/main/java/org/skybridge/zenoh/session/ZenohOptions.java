package org.skybridge.zenoh.session;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Expiry;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/**
 * A Zenoh link's own keys.
 *
 * @param leaseNs how long either side may be silent, or 0 for as long as it announces
 * @param maxAgeNs how long a sample or query between two of the link's sessions may wait
 * @param cdrHeader whether the values of all typed plain keys are CDR with its header
 * @param allow the names that certificates may use, as written; null if all may use all
 */
public record ZenohOptions(
        long leaseNs,
        long maxAgeNs,
        boolean cdrHeader,
        @Nullable String allow) {
    public static final String LEASE = "lease";
    public static final String MAX_AGE = "max_age";
    public static final String CDR_HEADER = "cdr_header";
    public static final String ALLOW = "allow";

    /** When the link's max_age ends for what was written or received at this time. */
    public long expiresNs(long fromNs) {
        return Expiry.of(fromNs, maxAgeNs);
    }

    /** Refused, with the reason, if a value is wrong. */
    public static ZenohOptions of(Map<String, String> options) {
        String lease = options.get(LEASE);
        String maxAge = options.get(MAX_AGE);
        String cdrHeader = options.getOrDefault(CDR_HEADER, "false");
        if (!cdrHeader.matches("(?i)true|false|yes|no|on|off")) {
            throw new RefusedException(CDR_HEADER + " is true or false, not '" + Words.printable(cdrHeader) + "'");
        }
        return new ZenohOptions(
                lease == null ? 0 : Quantities.durationNs(LEASE, lease),
                maxAge == null ? Rule.Limits.DEFAULT.maxAgeNs() : Quantities.durationNs(MAX_AGE, maxAge),
                cdrHeader.matches("(?i)true|yes|on"),
                options.get(ALLOW));
    }
}
