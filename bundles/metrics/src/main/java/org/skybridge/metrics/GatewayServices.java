package org.skybridge.metrics;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Router;

/** The services that a request reads. Each is null while its bundle is being replaced. */
record GatewayServices(
        @Nullable Loop loop,
        @Nullable Links links,
        @Nullable Router router,
        @Nullable Registry registry) {
    /** Why the gateway needs a restart, if it does. A loop that does not answer throws {@link RefusedException}. */
    List<String> faults() {
        if (loop == null) {
            return List.of("the loop is not running");
        }
        loop.run("health check", () -> {});
        return List.of();
    }

    /** What keeps data from flowing on some link. */
    List<String> obstacles() {
        if (loop == null || links == null || router == null) {
            return List.of("the gateway's core is not running");
        }
        List<String> obstacles = new ArrayList<>();
        String missing = loop.call("health check", router::waitingFor);
        if (!missing.isEmpty()) {
            obstacles.add("forwarding waits for " + missing);
        }
        List<LinkInfo> all = links.links();
        if (all.isEmpty()) {
            obstacles.add("there are no links");
        }
        all.stream().filter(link -> !isUp(link)).forEach(link -> obstacles.add(link.name() + ": " + link.status()));
        return obstacles;
    }

    static boolean isUp(LinkInfo link) {
        return link.state() == LinkState.UP;
    }
}
