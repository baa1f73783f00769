package org.skybridge.mavlink.routing;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.mavlink.dialect.Dialect;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/** One {@code mavlink} link. It checks each frame, learns from it, and hands it to the links that its routes name. */
public final class MavlinkEngine implements Engine {
    /** A vehicle's parameters, mission or files do not go out of date while they queue for a slow link. */
    private static final long DOWNLOAD_NS = 10_000_000_000L;

    final Endpoints endpoints;
    final LinkOutput output;

    private final LinkContext context;
    private final MavlinkNetwork network;
    private final Dialect dialect;
    private final LinkOptions options;
    private final @Nullable Group group;
    private final Streams streams;
    private final Frame inHand = new Frame();
    private final Sample sample = new Sample();
    private final long bit;

    private final Counter badCrc;
    private final Counter copies;
    private final Counter filtered;
    private final Counter onStandby;
    private final Counter lost;
    private final Counter unknownTarget;
    private final Counter noRoute;

    public MavlinkEngine(LinkContext context, MavlinkNetwork network, Dialect dialect, LinkOptions options) {
        this.context = context;
        this.network = network;
        this.dialect = dialect;
        this.options = options;
        group = network.group(options.group());
        endpoints = new Endpoints(context, network, group);
        output = new LinkOutput(context, options, endpoints.all, network.claims);
        streams = new Streams(context, dialect, endpoints);
        Health health = context.health();
        badCrc = health.drops("bad_crc");
        copies = health.drops("duplicate");
        filtered = health.drops("filtered");
        onStandby = health.drops("standby");
        lost = health.drops(DropReason.LOST_UPSTREAM.counter());
        unknownTarget = health.drops("unknown_target");
        noRoute = health.drops("no_route");
        bit = network.add(context.name(), this);
    }

    @Override
    public void onPeerUp(Peer peer) {
        endpoints.open(peer, false);
    }

    @Override
    public void onPeerLost(Peer peer) {
        if (peer.session() instanceof Endpoint endpoint) {
            endpoints.discard(endpoint);
        }
    }

    @Override
    public void onRoom() {
        output.onRoom();
    }

    /** A UDP client that turns up on the link's next address is known by its sequence numbers. */
    @Override
    public boolean continues(Peer peer, ByteBuffer bytes, String address) {
        Frame frame = new Frame().wrap(bytes, 0);
        Sender sender =
                peer.session() instanceof Endpoint endpoint && endpoint.isClient ? endpoint.find(frame.source) : null;
        return sender != null && sender.isContinuedBy(frame.sequence);
    }

    @Override
    public void onFrame(Peer peer, ByteBuffer bytes, long receivedNs) {
        Frame frame = inHand.wrap(bytes, receivedNs);
        int id = frame.id;
        int seed = Frames.seed(frame.bytes, frame.at);
        Message message = dialect.find(id, seed);
        if (message == null && dialect.isSettled(id)) {
            badCrc.increment();
            return;
        }
        Endpoint from = peer.session() instanceof Endpoint known ? known : endpoints.admit(peer);
        if (from == null) {
            return;
        }
        long nowNs = context.nowNs();
        int source = frame.source;
        boolean allowed = options.in().allows(id, source);
        boolean standsBy = options.standby()
                && group != null
                && !group.needsStandby(nowNs)
                && message != null
                && message.priority() == Message.Priority.TELEMETRY;
        boolean copy = allowed
                && !standsBy
                && (group != null || options.dedupNs() != 0)
                && network.duplicates().isCopy(frame, group == null ? 0 : bit, options.dedupNs(), nowNs);
        Sender sender = from.find(source);
        // Noise can pass for an unknown message, and outside a group a copy can be our own frame come round a loop.
        if (allowed && message != null && (!copy || group != null)) {
            sender = learn(from, sender, frame, nowNs);
        }
        from.heardNs = nowNs;
        if (sender != null) {
            lost.add(sender.count(frame.sequence));
        }
        if (copy || standsBy) {
            (copy ? copies : onStandby).increment();
            return;
        }
        MavlinkNetwork.Observer observer = network.observer;
        boolean taken = observer != null && observer.onFrame(frame, message, originOf(from, sender));
        if (allowed) {
            forward(from, sender == null ? streams.strangers : sender, frame, seed, taken, nowNs);
        } else {
            filtered.increment();
        }
    }

    private MavlinkNetwork.Origin originOf(Endpoint from, @Nullable Sender sender) {
        if (sender != null && network.claims.refuses(from, sender.system())) {
            return MavlinkNetwork.Origin.RIVAL;
        }
        return sender != null && sender.isVehicle() ? MavlinkNetwork.Origin.AUTOPILOT : MavlinkNetwork.Origin.OTHER;
    }

    private Sender learn(Endpoint from, @Nullable Sender heard, Frame frame, long nowNs) {
        Sender sender = heard != null ? heard : endpoints.add(from, frame.source, nowNs);
        sender.heard(nowNs);
        if (frame.id == Message.HEARTBEAT) {
            from.describe(sender, frame.field(4), frame.field(5));
            if (group != null && !options.standby()) {
                group.onActiveHeartbeat(nowNs);
            }
        } else if (frame.id == Message.SYSTEM_TIME
                && sender.hasRebooted(frame.field(8, 4))
                && !network.claims.refuses(from, sender.system())) {
            network.onReboot(sender.system(), nowNs);
        }
        if (sender.isVehicle() && network.claims.heard(from, sender, nowNs)) {
            network.onClaimPassed();
        }
        if (from.unsaved) {
            endpoints.saveSoon();
        }
        return sender;
    }

    private void forward(Endpoint from, Sender sender, Frame frame, int seed, boolean taken, long nowNs) {
        Sender.Stream stream = streams.of(sender, frame.id, seed);
        Message message = stream.message();
        List<FramePort.Route> routes = stream.port()
                .accept(sample.wrap(frame.buffer, frame.buffer.position(), frame.length)
                        .stamp(Sample.Encoding.OPAQUE, 0, frame.sequence, frame.receivedNs));
        int target = message.target(frame);
        long leastAgeNs = message.priority() == Message.Priority.TRANSFER && sender.isVehicle() ? DOWNLOAD_NS : 0;
        boolean reached = false;
        for (int i = 0, count = routes.size(); i < count; i++) {
            FramePort.Route route = routes.get(i);
            MavlinkEngine to = network.engine(route.to());
            reached |= to != null
                    && to.output.deliver(
                            from,
                            frame,
                            message,
                            target,
                            route,
                            Expiry.of(frame.receivedNs, Math.max(leastAgeNs, route.maxAgeNs())),
                            nowNs);
        }
        if (target >> 8 == 0 || reached || taken) {
            return;
        }
        if (!network.known.hasTarget(target)) {
            unknownTarget.increment();
            sender.findings.onUnknownTarget(message, target, nowNs);
        } else if (!routes.isEmpty() && !from.known.hasTarget(target)) {
            noRoute.increment();
        }
    }

    @Override
    public List<SessionInfo> sessions() {
        return endpoints.sessions();
    }

    @Override
    public void close() {
        MavlinkNetwork.Observer observer = network.observer;
        if (observer != null) {
            endpoints.all.forEach(endpoint -> endpoint.vehicles.stream()
                    .filter(system -> !network.claims.refuses(endpoint, system))
                    .forEach(observer::onClosing));
        }
        output.drain();
        endpoints.close();
        streams.strangers.closeStreams();
        network.remove(context.name(), bit);
    }
}
