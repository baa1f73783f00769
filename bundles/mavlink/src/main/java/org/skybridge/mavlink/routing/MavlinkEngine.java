package org.skybridge.mavlink.routing;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.mavlink.dialect.Dialect;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/** One {@code mavlink} link. It checks each frame, learns from it, and hands it to the links that its routes name. */
public final class MavlinkEngine implements Engine {
    private static final long REVIEW_NS = 1_000_000_000;
    private static final long SAVE_NS = 50_000_000;
    /** A UDP client that has been silent for this long has gone, if another has been heard since. */
    private static final long CLIENT_SILENT_NS = 30_000_000_000L;
    /** A vehicle's parameters, mission or files do not go out of date while they queue for a slow link. */
    private static final long DOWNLOAD_NS = 10_000_000_000L;

    private static final int MAX_CLIENTS = 256;
    private static final int MAX_STREAMS = 4096;

    final ArrayList<Endpoint> endpoints = new ArrayList<>();

    private final LinkContext context;
    private final MavlinkNetwork network;
    private final Dialect dialect;
    private final LinkOptions options;
    private final @Nullable Group group;
    private final LinkOutput output;
    private final FindingSet findings;
    private final Task review;
    private final Task save;
    private final Frame inHand = new Frame();
    private final Sample sample = new Sample();
    /** Stands for the senders of unknown messages from whom nothing else has come. */
    private final Sender strangers = new Sender(0, 0);

    private final long bit;

    private final Counter badCrc;
    private final Counter copies;
    private final Counter filtered;
    private final Counter onStandby;
    private final Counter lost;
    private final Counter unknownTarget;
    private final Counter noRoute;
    private final Counter tooMany;
    private int streamsOpened;

    public MavlinkEngine(LinkContext context, MavlinkNetwork network, Dialect dialect, LinkOptions options) {
        this.context = context;
        this.network = network;
        this.dialect = dialect;
        this.options = options;
        group = network.group(options.group());
        output = new LinkOutput(context, options, endpoints, network.claims);
        Health health = context.health();
        findings = new FindingSet(health, 100);
        badCrc = health.drops("bad_crc");
        copies = health.drops("duplicate");
        filtered = health.drops("filtered");
        onStandby = health.drops("standby");
        lost = health.drops(DropReason.LOST_UPSTREAM.counter());
        unknownTarget = health.drops("unknown_target");
        noRoute = health.drops("no_route");
        tooMany = health.drops("too_many_senders");
        review = context.task("review", this::review);
        save = context.task("save", this::save);
        for (Store.Slot slot : context.store().inherit()) {
            Endpoint endpoint = Endpoint.inherit(context, slot, group, network);
            if (endpoint == null) {
                slot.discard();
            } else {
                endpoints.add(endpoint);
            }
        }
        bit = network.add(context.name(), this);
        review.at(context.nowNs() + REVIEW_NS);
    }

    @Override
    public void onPeerUp(Peer peer) {
        open(peer, false);
    }

    private Endpoint open(Peer peer, boolean isClient) {
        Endpoint endpoint = new Endpoint(context, context.store().open(peer), peer, group, isClient);
        endpoints.add(endpoint);
        saveSoon();
        return endpoint;
    }

    @Override
    public void onPeerLost(Peer peer) {
        if (peer.session() instanceof Endpoint endpoint) {
            discard(endpoint);
        }
    }

    private void discard(Endpoint endpoint) {
        endpoints.remove(endpoint);
        endpoint.discard();
        network.relearn();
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
        Endpoint from = peer.session() instanceof Endpoint known ? known : admit(peer);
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
            forward(from, sender == null ? strangers : sender, frame, seed, taken, nowNs);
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

    private @Nullable Endpoint admit(Peer peer) {
        if (endpoints.size() >= MAX_CLIENTS) {
            Endpoint leaving =
                    HostFairness.givesWay(endpoints, each -> each.peer.address(), each -> each.heardNs, peer.address());
            tooMany.increment();
            if (leaving == null || !leaving.isClient) {
                return null;
            }
            discard(leaving);
        }
        return open(peer, peer.medium() == Medium.DATAGRAM);
    }

    private Sender learn(Endpoint from, @Nullable Sender heard, Frame frame, long nowNs) {
        Sender sender = heard != null ? heard : add(from, frame.source, nowNs);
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
            saveSoon();
        }
        return sender;
    }

    private Sender add(Endpoint from, int address, long nowNs) {
        if (from.senders.size() >= Endpoint.MAX_SENDERS) {
            // Half go at once, so that a peer which makes up addresses costs little.
            long medianNs = from.senders.stream()
                    .mapToLong(each -> each.heardNs)
                    .sorted()
                    .toArray()[Endpoint.MAX_SENDERS / 2];
            from.forget(each -> each.heardNs <= medianNs);
            network.relearn();
            tooMany.increment();
        }
        Sender sender = from.add(address, nowNs);
        network.onLearnt(sender);
        return sender;
    }

    private void forward(Endpoint from, Sender sender, Frame frame, int seed, boolean taken, long nowNs) {
        Sender.Stream stream = streamOf(sender, frame.id, seed);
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
            sender.findings.onUnknownTarget(message, target, context.nowNs());
        } else if (!routes.isEmpty() && !from.known.hasTarget(target)) {
            noRoute.increment();
        }
    }

    private Sender.Stream streamOf(Sender sender, int id, int seed) {
        Sender.Stream stream = sender.streams.get(Dialect.key(id, seed));
        if (stream == null) {
            if (++streamsOpened > MAX_STREAMS) {
                limitStreams();
            }
            Message message = Objects.requireNonNullElseGet(dialect.find(id, seed), () -> Message.unknown(id, seed));
            stream = new Sender.Stream(
                    message,
                    context.exchange()
                            .openFramePort(
                                    sender == strangers ? "" : AddressSet.text(sender.address),
                                    message.ruleNames(),
                                    message.kind()));
            sender.streams.put(Dialect.key(id, seed), stream);
        }
        return stream;
    }

    /** A stream holds only counts and a topic node, so all can be closed. Each that is in use opens again by itself. */
    private void limitStreams() {
        List<Sender> senders = Stream.concat(
                        Stream.of(strangers), endpoints.stream().flatMap(each -> each.senders.stream()))
                .toList();
        streamsOpened = senders.stream().mapToInt(each -> each.streams.size()).sum();
        if (streamsOpened >= MAX_STREAMS) {
            senders.forEach(Sender::closeStreams);
            streamsOpened = 0;
        }
    }

    void sendToVehicle(int system, Frame frame, Message message) {
        output.sendToVehicle(system, frame, message);
    }

    private void review() {
        long nowNs = context.nowNs();
        review.at(nowNs + REVIEW_NS);
        long latestNs = endpoints.stream().mapToLong(each -> each.heardNs).max().orElse(0);
        for (Endpoint endpoint : List.copyOf(endpoints)) {
            // Where the link also names an address, that one is sent to again once its clients have gone.
            boolean replaced = endpoint.heardNs < latestNs || endpoints.stream().anyMatch(each -> !each.isClient);
            if (endpoint.isClient && nowNs - endpoint.heardNs > CLIENT_SILENT_NS && replaced) {
                discard(endpoint);
                continue;
            }
            endpoint.queues.dropExpired(nowNs);
            if (endpoint.forget(sender -> network.hasMoved(sender, nowNs))) {
                network.relearn();
            }
            for (Sender sender : endpoint.senders) {
                sender.findings.review(findings, endpoint, network.known, nowNs);
                if (sender.isVehicle()) {
                    network.claims.review(findings, endpoint, sender, nowNs);
                }
            }
        }
        findings.clearUnrenewed();
        save();
    }

    void saveAll() {
        endpoints.forEach(endpoint -> endpoint.unsaved |= !endpoint.vehicles.isEmpty());
        saveSoon();
    }

    private void saveSoon() {
        save.by(context.nowNs() + SAVE_NS);
    }

    private void save() {
        for (Endpoint endpoint : endpoints) {
            if (endpoint.unsaved) {
                endpoint.save(network.claims);
            }
        }
    }

    @Override
    public List<SessionInfo> sessions() {
        long nowNs = context.nowNs();
        List<SessionInfo> sessions = new ArrayList<>();
        Set<Integer> listed = new HashSet<>();
        for (Endpoint endpoint : endpoints) {
            for (Sender sender : endpoint.senders) {
                Map<String, String> details = new HashMap<>(
                        Map.of("frames", String.valueOf(sender.received), "lost", String.valueOf(sender.lost)));
                if (sender.isVehicle() && network.claims.refuses(endpoint, sender.system())) {
                    details.put("commands", "refused");
                }
                if (endpoint.queues.waiting() > 0) {
                    details.put("queued", String.valueOf(endpoint.queues.waiting()));
                }
                String id = AddressSet.text(sender.address)
                        + (listed.add(sender.address) ? "" : "@" + endpoint.peer.address());
                sessions.add(new SessionInfo(
                        context.name(),
                        id,
                        sender.describe(),
                        endpoint.peer.address(),
                        nowNs - sender.firstNs,
                        nowNs - sender.heardNs,
                        sender.streams.size(),
                        0,
                        details));
            }
        }
        return sessions;
    }

    @Override
    public void close() {
        MavlinkNetwork.Observer observer = network.observer;
        if (observer != null) {
            endpoints.forEach(endpoint -> endpoint.vehicles.stream()
                    .filter(system -> !network.claims.refuses(endpoint, system))
                    .forEach(observer::onClosing));
        }
        output.drain();
        save();
        endpoints.forEach(Endpoint::close);
        endpoints.clear();
        strangers.closeStreams();
        network.remove(context.name(), bit);
    }
}
