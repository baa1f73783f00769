package org.skybridge.router;

import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;

/** One route's drops. Each also counts for the link that the route leads to. */
final class Losses {
    private final Map<DropReason, Counter> counts = new EnumMap<>(DropReason.class);
    private final DropReport link;

    Losses(DropReport link) {
        this.link = link;
    }

    void add(DropReason reason, long amount) {
        counts.computeIfAbsent(reason, unused -> new Counter()).add(amount);
        link.dropped(reason, amount);
    }

    Map<String, Long> byReason() {
        Map<String, Long> drops = new TreeMap<>();
        counts.forEach((reason, count) -> drops.put(reason.counter(), count.value()));
        return drops;
    }
}
