package org.skybridge.router;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.topic.Topic;

/** A device's claim on a command topic that its own network delivers to it. It has no routes. */
final class Claimant extends Anchor {
    private final RoutedDevice device;
    private final Topic topic;
    private final List<Claims.Key> claimed = new ArrayList<>(2);

    Claimant(RoutedDevice device, Topic topic, Resolver resolver) {
        super(resolver);
        this.device = device;
        this.topic = topic;
    }

    @Override
    Map<Leg, Rule> legs() {
        release();
        Side side = device.side;
        // The network's own publishers reach the device with no rule.
        take(new Claims.Key(side.name(), topic.domain(), topic.name()));
        for (RuleTable.Match match :
                resolver.into(side, topic.name(), topic.domain()).matches()) {
            take(new Claims.Key(match.rule().from(), resolver.sourceDomain(match.rule(), side, topic), match.name()));
        }
        return Map.of();
    }

    private void take(Claims.Key key) {
        if (resolver.claims.take(key, device)) {
            claimed.add(key);
        }
    }

    private void release() {
        claimed.forEach(key -> resolver.claims.release(key, device));
        claimed.clear();
    }

    @Override
    void withdraw() {
        release();
        device.anchors.remove(this);
    }
}
