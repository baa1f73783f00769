package org.skybridge.router.calls;

import org.skybridge.api.plan.Commands;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.RouteDrops;

/** What a rule makes of one client and one server. */
final class CallRoute {
    private static final int DEFAULT_DEPTH = 256;

    final CallOrigin client;
    final CallTarget server;
    final RouteDrops losses;

    Rule rule;
    long forwarded;
    int queued;

    CallRoute(CallOrigin client, CallTarget server, Rule rule, Commands commands) {
        this.client = client;
        this.server = server;
        this.rule = rule;
        losses = new RouteDrops(
                server.device != null || server.link.isCommand(server.service.name(), commands)
                        ? server.link.dropsOf(server.owner(), () -> server.service.name())
                        : server.link.counting);
        server.routes.add(this);
    }

    /** What the next router knows it by. */
    String key() {
        return client.owner() + " " + client.service + " to " + server.owner() + " " + server.service.name();
    }

    int depth() {
        return rule.limits().depth() > 0 ? rule.limits().depth() : DEFAULT_DEPTH;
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
                losses.byReason());
    }

    void close() {
        client.routes.remove(this);
        if (server.routes.remove(this)) {
            server.endCallsOf(this);
        }
    }
}
