package org.skybridge.router.calls;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.Refusals;
import org.skybridge.router.rules.RouteDrops;
import org.skybridge.router.rules.RoutedLink;

/** What a rule makes of one client and one server. */
final class CallRoute {
    private static final int DEFAULT_DEPTH = 256;

    final CallOrigin client;
    final CallTarget server;
    final RouteDrops losses;

    private final Refusals refusals;
    private Transform.Converter requests = Transform.Converter.UNCHANGED;
    private Transform.Converter replies = Transform.Converter.UNCHANGED;
    Rule rule;
    long forwarded;
    int queued;

    CallRoute(CallOrigin client, CallTarget server, Rule rule) {
        this.client = client;
        this.server = server;
        this.rule = rule;
        RoutedLink link = server.link;
        losses = new RouteDrops(
                server.leadsToDevice() ? link.dropsOf(server.owner(), () -> server.service.name()) : link.counting);
        refusals = new Refusals(server.link.health);
        server.routes.add(this);
    }

    void follow(CallMatcher.Join join) {
        rule = join.rule();
        Transform.Conversion next = join.conversion();
        if (!next.converter().equals(requests)) {
            refusals.clear();
        }
        requests = next.converter();
        replies = next.replies();
    }

    /** See {@link Transform.Converter#convert}. */
    @Nullable
    Sample convertRequest(Sample request) {
        return convert(requests, request, server);
    }

    /** Null if it cannot be converted now, since a reply is never queued. */
    @Nullable
    Sample convertReply(Sample reply) {
        Sample converted = convert(replies, reply, client);
        return converted == Transform.Converter.LATER ? null : converted;
    }

    private @Nullable Sample convert(Transform.Converter converter, Sample sample, CallEnd to) {
        Sample converted = converter.convert(sample);
        if (converted == null) {
            refusals.report(converter, server.service.name(), to.owner());
        }
        return converted;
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
        refusals.clear();
        client.routes.remove(this);
        if (server.routes.remove(this)) {
            server.endCallsOf(this);
        }
    }
}
