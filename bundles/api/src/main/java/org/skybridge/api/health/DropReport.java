package org.skybridge.api.health;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Takes the drops of one topic. The router counts them for the link and, if the topic is on its way to a device, raises
 * a finding. It allocates nothing after the first drop for a reason. On the loop.
 */
@ProviderType
public interface DropReport {
    void dropped(DropReason reason, long samples);

    /** A report that only counts, for samples that are not on their way to a device. */
    static DropReport counting(Health health) {
        Map<DropReason, Counter> counters = new EnumMap<>(DropReason.class);
        Function<DropReason, Counter> lookUp = reason -> health.drops(reason.counter());
        return (reason, samples) -> counters.computeIfAbsent(reason, lookUp).add(samples);
    }
}
