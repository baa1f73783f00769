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
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.support.SharedHandles;
import org.skybridge.zenoh.tables.DeclarationKind;

/**
 * The gateway's nodes in rmw_zenoh's graph, and the part of that graph which an upstream router is to report. That is
 * only what the routes name, since the whole graph of a fleet would fill a vehicle's radio.
 */
final class RosGraph {
    /** With more names than this, one interest in everything is cheaper. */
    private static final int MAX_NAMES = 64;

    private record NodeName(int domain, String name) {}

    private final Exchange exchange;
    private final Broker broker;
    private final LivelinessTokens tokens;
    private final SharedHandles<Integer> domains = new SharedHandles<>(this::watchRoutedNames);
    private final SharedHandles<NodeName> members = new SharedHandles<>(this::declareNode);
    private final Map<NodeName, LivelinessTokens.RosNode> nodes = new HashMap<>();
    private long lastNodeId;

    RosGraph(Exchange exchange, Broker broker, LivelinessTokens tokens) {
        this.exchange = exchange;
        this.broker = broker;
        this.tokens = tokens;
    }

    /** Returns a node whose token stays declared at least until the member closes. */
    LivelinessTokens.RosNode join(int domain, String name, Handles member) {
        member.add(members.hold(new NodeName(domain, name)));
        return Objects.requireNonNull(nodes.get(new NodeName(domain, name)));
    }

    private Handle declareNode(NodeName name) {
        long id = name.name().equals(tokens.ownNode.name()) ? tokens.ownNode.id() : ++lastNodeId;
        LivelinessTokens.RosNode node = new LivelinessTokens.RosNode(id, name.name());
        Handle token = broker.declareToken(tokens.node(name.domain(), node));
        nodes.put(name, node);
        return Handles.of(token, () -> nodes.remove(name));
    }

    /** Watches a domain until the handle is closed. */
    Handle watch(int domain) {
        return domains.hold(domain);
    }

    void onRulesChanged() {
        domains.renew();
    }

    private Handle watchRoutedNames(int domain) {
        KeyExpr whole = LivelinessTokens.ofDomain(domain);
        List<KeyExpr> keys = exchange.routedNames().stream()
                .map(names -> LivelinessTokens.ofNames(domain, names))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        Handles watches = new Handles();
        for (KeyExpr key : keys.size() > MAX_NAMES || keys.contains(whole) ? List.of(whole) : keys) {
            watches.add(broker.upstream.hold(DeclarationKind.TOKEN, key));
        }
        return watches;
    }
}
