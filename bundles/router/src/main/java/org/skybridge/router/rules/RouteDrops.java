package org.skybridge.router.rules;

import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;

/** One route's drops. Each also counts for the link that the route leads to. */
public final class RouteDrops {
    private final Map<DropReason, Counter> counts = new EnumMap<>(DropReason.class);
    private final DropReport link;

    public RouteDrops(DropReport link) {
        this.link = link;
    }

    public void add(DropReason reason, long amount) {
        counts.computeIfAbsent(reason, unused -> new Counter()).add(amount);
        link.dropped(reason, amount);
    }

    public Map<String, Long> byReason() {
        Map<String, Long> drops = new TreeMap<>();
        counts.forEach((reason, count) -> drops.put(reason.counter(), count.value()));
        return drops;
    }
}
