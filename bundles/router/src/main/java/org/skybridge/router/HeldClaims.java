package org.skybridge.router;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.topic.Topic;

/** The claims that one reader or server of a device holds. */
final class HeldClaims {
    private final RoutedDevice device;
    private final Resolver resolver;
    private final List<Claims.Key> keys = new ArrayList<>(0);

    HeldClaims(RoutedDevice device, Resolver resolver) {
        this.device = device;
        this.resolver = resolver;
    }

    /** Claims a name on each link that it comes from, if it is a command's name at either end of a rule. */
    void takeIfCommand(Topic topic, List<RuleTable.Match> matches) {
        if (!device.side.isLocal()
                && (device.side.isCommand(topic.name())
                        || matches.stream()
                                .anyMatch(match -> resolver.commands().includes(match.name())))) {
            takeSources(topic, matches);
        }
    }

    void takeSources(Topic topic, List<RuleTable.Match> matches) {
        for (RuleTable.Match match : matches) {
            int domain = resolver.sourceDomain(match.rule(), device.side, topic);
            take(new Claims.Key(match.rule().from(), domain, match.name()));
        }
    }

    void take(Claims.Key key) {
        if (resolver.claims.take(key, device)) {
            keys.add(key);
        }
    }

    void release() {
        keys.forEach(key -> resolver.claims.release(key, device));
        keys.clear();
    }
}
