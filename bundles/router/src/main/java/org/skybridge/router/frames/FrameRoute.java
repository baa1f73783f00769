package org.skybridge.router.frames;

import org.skybridge.api.health.DropReason;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.rules.RouteDrops;
import org.skybridge.router.rules.RoutedLink;

/** What the rules come to for one sender's message and one link, and what has crossed. */
final class FrameRoute implements FramePort.Route {
    private static final Qos QOS = new Qos(false, false, 1);

    private final String to;
    private final RouteDrops drops;
    private String place = "";
    private long intervalNs;
    private long maxAgeNs;
    private long forwarded;

    FrameRoute(RoutedLink to, String name, FramePort.Kind kind) {
        this.to = to.name();
        drops = new RouteDrops(kind == FramePort.Kind.ESSENTIAL ? to.dropsOf(to.name(), () -> name) : to.counting);
    }

    /** Takes a rule's limits. The counts stay. */
    FrameRoute follow(Rule rule, boolean limitsRate) {
        place = rule.place();
        intervalNs = limitsRate ? rule.limits().intervalNs() : 0;
        maxAgeNs = rule.limits().maxAgeNs();
        return this;
    }

    @Override
    public String to() {
        return to;
    }

    @Override
    public long intervalNs() {
        return intervalNs;
    }

    @Override
    public long maxAgeNs() {
        return maxAgeNs;
    }

    @Override
    public void forwarded() {
        forwarded++;
    }

    @Override
    public void dropped(DropReason reason, long frames) {
        drops.add(reason, frames);
    }

    RouteInfo info(TopicId source) {
        String from = source.link() + (source.device().isEmpty() ? "" : "/" + source.device());
        return new RouteInfo(
                from, source.name(), to, source.name(), source.name(), QOS, place, forwarded, 0, drops.byReason());
    }
}
