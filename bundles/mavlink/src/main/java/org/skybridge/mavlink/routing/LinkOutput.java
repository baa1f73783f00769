package org.skybridge.mavlink.routing;

import java.util.ArrayList;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.FramePort;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/** Gives a frame to those of a link's peers that MAVLink's rules and the link's own keys say it is for. */
@SuppressWarnings("NonApiType")
final class LinkOutput {
    private static final long OWN_MAX_AGE_NS = 1_000_000_000;

    private final LinkContext context;
    private final LinkOptions options;
    /** The class and not the interface, so that its calls are inlined. */
    private final ArrayList<Endpoint> endpoints;

    private final SystemIdClaims claims;
    private final Task drain;
    private final Counter filtered;
    private final Counter vehicleRefused;
    /** For the frames that the gateway itself sends. */
    private final FramePort.Route ownRoute;

    private boolean backlog;
    private int turn;

    LinkOutput(LinkContext context, LinkOptions options, ArrayList<Endpoint> endpoints, SystemIdClaims claims) {
        this.context = context;
        this.options = options;
        this.endpoints = endpoints;
        this.claims = claims;
        drain = context.task("backlog", this::drain);
        filtered = context.health().drops("filtered");
        vehicleRefused = context.health().drops("vehicle_refused");
        ownRoute = new FramePort.Route(
                context.name(), 0, OWN_MAX_AGE_NS, new Counter(), DropReport.counting(context.health()));
    }

    /** Returns whether the frame's target is behind this link. */
    boolean deliver(
            Endpoint from,
            Frame frame,
            Message message,
            int target,
            FramePort.Route route,
            long expiresNs,
            long nowNs) {
        int source = frame.source;
        int system = target >> 8;
        boolean reached = false;
        for (int i = 0; i < endpoints.size(); i++) {
            Endpoint to = endpoints.get(i);
            // The members of a group share one set, so nothing goes back the way it came, or round a loop.
            // But a station may also be heard through the vehicle's own radio, and a frame that ends at the
            // vehicle cannot come round.
            if (to.known == from.known
                    || (to.known.contains(source)
                            && (system == 0 || !to.vehicles.get(system) || from.known.hasSystem(system)))) {
                continue;
            }
            boolean addressed = system == 0 || to.known.hasTarget(target);
            reached |= addressed;
            if (!addressed && (options.sniffer() == 0 || !to.known.hasSystem(options.sniffer()))) {
                continue;
            }
            if ((system != 0 || message.kind() != FramePort.Kind.TELEMETRY) && claims.refuses(to, system)) {
                vehicleRefused.increment();
            } else if (!options.out().allows(message.layout().id(), source)) {
                filtered.increment();
            } else {
                offer(to, frame, message, route, expiresNs, nowNs);
            }
        }
        return reached;
    }

    void sendToVehicle(int system, Frame frame, Message message) {
        for (int i = 0; i < endpoints.size(); i++) {
            Endpoint to = endpoints.get(i);
            if (to.vehicles.get(system) && !claims.refuses(to, system)) {
                offer(to, frame, message, ownRoute, Expiry.of(frame.receivedNs, OWN_MAX_AGE_NS), frame.receivedNs);
            }
        }
    }

    private void offer(Endpoint to, Frame frame, Message message, FramePort.Route route, long expiresNs, long nowNs) {
        // Heartbeats keep a standby link's far end aware of it.
        if (options.standby()
                && to.group != null
                && !to.group.needsStandby(nowNs)
                && message.layout().id() != Message.HEARTBEAT) {
            return;
        }
        to.queues.offer(frame, message, route, expiresNs, nowNs);
        backlog |= to.queues.waiting() > 0;
    }

    void onRoom() {
        if (backlog) {
            drain.soon();
        }
    }

    /** The peers take turns, a frame each, since the clients of a paced port share its room. */
    void drain() {
        for (int idle = 0; idle < endpoints.size(); ) {
            turn = (turn + 1) % endpoints.size();
            idle = endpoints.get(turn).queues.sendNext(context.nowNs()) ? 0 : idle + 1;
        }
        backlog = false;
        for (int i = 0; i < endpoints.size(); i++) {
            backlog |= endpoints.get(i).queues.waiting() > 0;
        }
    }
}
