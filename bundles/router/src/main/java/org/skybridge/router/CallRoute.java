package org.skybridge.router;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.topic.Qos;

/** What a rule makes of one client and one server. */
final class CallRoute {
    /** Why a call got no reply. */
    enum Loss {
        QUEUE_FULL,
        TOO_OLD,
        BEFORE_SUBSCRIPTION,
        ROUTE_CLOSED,
        UNANSWERED
    }

    private static final int DEFAULT_DEPTH = 256;

    final CallOrigin client;
    final CallTarget server;

    Rule rule;
    long forwarded;
    int queued;

    private final Map<String, Long> drops = new TreeMap<>();

    CallRoute(CallOrigin client, CallTarget server, Rule rule) {
        this.client = client;
        this.server = server;
        this.rule = rule;
        server.routes.add(this);
    }

    int depth() {
        return rule.limits().depth() > 0 ? rule.limits().depth() : DEFAULT_DEPTH;
    }

    /** A loss counts for the route, and for the link that it leads to. */
    void lose(Loss loss) {
        String reason = loss.name().toLowerCase(Locale.ROOT);
        drops.merge(reason, 1L, Long::sum);
        server.side.health.drops(reason).increment();
    }

    RouteInfo info() {
        return new RouteInfo(
                client.owner(),
                client.service.name(),
                server.owner(),
                server.service.name(),
                server.service.type(),
                new Qos(true, false, depth()),
                rule.place(),
                forwarded,
                queued,
                new TreeMap<>(drops));
    }

    void close() {
        client.routes.remove(this);
        if (server.routes.remove(this)) {
            server.endCallsOf(this);
        }
    }
}
