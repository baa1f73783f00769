package org.skybridge.router;

import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;

/** One route's losses. Each also counts for the link that the route leads to. */
final class Losses {
    private record Tally(Counter route, Counter link) {}

    private final Health link;
    private final Map<Loss, Tally> tallies = new EnumMap<>(Loss.class);

    Losses(Health link) {
        this.link = link;
    }

    void add(Loss loss, long amount) {
        Tally tally = tallies.get(loss);
        if (tally == null) {
            tally = new Tally(new Counter(), link.drops(loss.reason()));
            tallies.put(loss, tally);
        }
        tally.route().add(amount);
        tally.link().add(amount);
    }

    Map<String, Long> byReason() {
        Map<String, Long> drops = new TreeMap<>();
        tallies.forEach((loss, tally) -> drops.put(loss.reason(), tally.route().value()));
        return drops;
    }
}
