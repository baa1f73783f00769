package org.skybridge.link.wire;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;
import org.skybridge.api.wire.FrameHandler.Fault;

/** Counts what a decoder throws away: noise by the byte, and the rest by the frame. */
final class FaultCounters {
    private final Map<Fault, Counter> counters = new EnumMap<>(Fault.class);

    FaultCounters(Health health) {
        for (Fault fault : Fault.values()) {
            counters.put(
                    fault,
                    health.drops(
                            fault == Fault.NOISE ? "noise_bytes" : fault.name().toLowerCase(Locale.ROOT)));
        }
    }

    void add(Fault fault, int bytes) {
        Objects.requireNonNull(counters.get(fault)).add(fault == Fault.NOISE ? bytes : 1);
    }
}
