package org.skybridge.router;

import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.topic.Qos;

/** What a rule makes of one client and one server. */
final class CallRoute {
    private static final int DEFAULT_DEPTH = 256;

    final CallOrigin client;
    final CallTarget server;
    final Losses losses;

    Rule rule;
    long forwarded;
    int queued;

    CallRoute(CallOrigin client, CallTarget server, Rule rule) {
        this.client = client;
        this.server = server;
        this.rule = rule;
        losses = new Losses(
                server.device != null || server.side.isCommand(server.service.name())
                        ? server.side.dropsOf(server.owner(), () -> server.service.name())
                        : server.side.counting);
        server.routes.add(this);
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
