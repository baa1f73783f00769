package org.skybridge.zenoh;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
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
    private static final Pattern DURATION = Pattern.compile("([1-9]\\d{0,6}) ?(ms|s)", Pattern.CASE_INSENSITIVE);

    static final Set<String> KEYS = Set.of(LEASE, MAX_AGE);

    static Options of(Map<String, String> options) {
        String lease = options.get(LEASE);
        String maxAge = options.get(MAX_AGE);
        return new Options(
                lease == null ? 0 : durationNs(LEASE, lease),
                maxAge == null ? Rule.Limits.DEFAULT.maxAgeNs() : durationNs(MAX_AGE, maxAge));
    }

    static long durationNs(String key, String text) {
        Matcher parts = DURATION.matcher(text.strip());
        if (!parts.matches()) {
            throw new RefusedException(key + " takes a time such as 500ms or 30s, not '" + Words.printable(text) + "'");
        }
        return (parts.group(2).length() == 1 ? TimeUnit.SECONDS : TimeUnit.MILLISECONDS)
                .toNanos(Long.parseLong(parts.group(1)));
    }
}
