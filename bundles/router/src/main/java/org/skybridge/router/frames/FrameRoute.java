package org.skybridge.router.frames;

import org.skybridge.api.health.Counter;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.RouteDrops;
import org.skybridge.router.rules.RoutedLink;

/** What the rules come to for one sender's message and one link, and what has crossed. */
final class FrameRoute {
    private static final Qos QOS = new Qos(false, false, 1);

    private final String to;
    private final RouteDrops drops;
    private String place = "";
    private final Counter forwarded = new Counter();

    FrameRoute(RoutedLink to, String name, FramePort.Kind kind) {
        this.to = to.name();
        drops = new RouteDrops(kind == FramePort.Kind.ESSENTIAL ? to.dropsOf(to.name(), () -> name) : to.counting);
    }

    /** Takes a rule's limits. The counts stay. */
    FramePort.Route follow(Rule rule, boolean limitsRate) {
        place = rule.place();
        return new FramePort.Route(
                to, limitsRate ? rule.limits().intervalNs() : 0, rule.limits().maxAgeNs(), forwarded, drops::add);
    }

    RouteInfo info(TopicId source) {
        String from = source.link() + (source.device().isEmpty() ? "" : "/" + source.device());
        return new RouteInfo(
                from,
                source.name(),
                to,
                source.name(),
                source.name(),
                QOS,
                place,
                forwarded.value(),
                0,
                drops.byReason());
    }
}
