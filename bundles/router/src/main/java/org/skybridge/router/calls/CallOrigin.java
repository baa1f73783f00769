package org.skybridge.router.calls;

import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.Counter;
import org.skybridge.api.topic.Sample;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** Where calls enter. Each goes along one route, to one server. */
public final class CallOrigin extends CallEnd implements Requests {

    CallOrigin(CallResolver calls, RoutedLink link, @Nullable RoutedDevice device, Service service) {
        super(calls, link, device, service);
    }

    @Override
    public void call(Sample request, Caller caller) {
        if (device != null) {
            // A device may call in the frame that declares its client.
            calls.settle();
        }
        CallRoute route = closed || isRefused() ? null : choose();
        if (route != null) {
            route.server.take(route, request, caller);
            return;
        }
        Counter reason = isRefused() ? link.vehicleRefused : link.health.drops("no_server");
        reason.increment();
        if (!closed) {
            caller.onFailure();
        }
    }

    @Override
    boolean isRefused() {
        return device != null && device.isMuted();
    }

    /**
     * The first server that is there and shows life; else the device that spoke last. So calls stay with one server,
     * and pass at once from a session that a reboot left behind to its successor.
     */
    private @Nullable CallRoute choose() {
        CallRoute chosen = null;
        long heardNs = Long.MIN_VALUE;
        long newestNs = newestServerNs();
        for (CallRoute route : routes) {
            RoutedDevice host = route.server.device;
            if (host == null) {
                if (route.server.reported && chosen == null) {
                    return route;
                }
            } else if (!host.isRefused()) {
                if (!host.liveness.isSilent() && isHeardSince(newestNs, route.server, host)) {
                    return route;
                }
                if (host.liveness.heardNs() > heardNs) {
                    chosen = route;
                    heardNs = host.liveness.heardNs();
                }
            }
        }
        return chosen;
    }

    /** Takes these routes, in this order. Those that stay keep their calls. */
    void follow(Map<CallTarget, CallMatcher.Join> wanted) {
        routes.stream()
                .filter(route -> !wanted.containsKey(route.server))
                .toList()
                .forEach(CallRoute::close);
        Map<CallTarget, CallRoute> kept =
                routes.stream().collect(Collectors.toMap(route -> route.server, route -> route));
        routes.clear();
        wanted.forEach((server, join) -> {
            if (!closed && !server.closed) {
                CallRoute route =
                        kept.containsKey(server) ? kept.get(server) : new CallRoute(this, server, join.rule());
                route.follow(join);
                routes.add(route);
            }
        });
        probeServers();
    }

    /** Asks for a sign of life from each device that has given none since a rival server appeared. */
    private void probeServers() {
        long newestNs = newestServerNs();
        for (CallRoute route : routes) {
            RoutedDevice host = route.server.device;
            if (host != null && !isHeardSince(newestNs, route.server, host)) {
                host.liveness.probeNow();
            }
        }
    }

    private long newestServerNs() {
        long newestNs = 0;
        for (CallRoute route : routes) {
            newestNs = Math.max(newestNs, route.server.sinceNs);
        }
        return newestNs;
    }

    private static boolean isHeardSince(long timeNs, CallTarget server, RoutedDevice host) {
        return Math.max(server.sinceNs, host.liveness.heardNs()) >= timeNs;
    }
}
