package org.skybridge.zenoh.ros;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Exchange;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.DeclarationKind;

/**
 * Has an upstream router report the part of the ROS graph that the gateway's routes name. The whole graph of a fleet
 * would fill a vehicle's radio.
 */
final class GraphWatches {
    /** With more names than this, one interest in everything is cheaper. */
    private static final int MAX_NAMES = 64;

    private static final class Domain {
        int holders;
        List<Handle> watches = List.of();
    }

    private final Exchange exchange;
    private final Broker broker;
    private final Map<Integer, Domain> domains = new HashMap<>();

    GraphWatches(Exchange exchange, Broker broker) {
        this.exchange = exchange;
        this.broker = broker;
    }

    /** Watches a domain until the handle is closed. */
    Handle watch(int number) {
        Domain domain = domains.computeIfAbsent(number, unused -> new Domain());
        if (domain.holders++ == 0) {
            renew(number, domain);
        }
        return Handle.once(() -> {
            if (--domain.holders == 0) {
                domains.remove(number);
                domain.watches.forEach(Handle::close);
            }
        });
    }

    void onRulesChanged() {
        Map.copyOf(domains).forEach(this::renew);
    }

    /** The new watches open before the old ones close, so that those which stay are not noticed. */
    private void renew(int number, Domain domain) {
        KeyExpr whole = LivelinessTokens.ofDomain(number);
        List<KeyExpr> keys = exchange.routedNames().stream()
                .map(names -> LivelinessTokens.ofNames(number, names))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        List<Handle> before = domain.watches;
        domain.watches = (keys.size() > MAX_NAMES || keys.contains(whole) ? List.of(whole) : keys)
                .stream().map(key -> broker.watch(DeclarationKind.TOKEN, key)).toList();
        before.forEach(Handle::close);
    }
}
