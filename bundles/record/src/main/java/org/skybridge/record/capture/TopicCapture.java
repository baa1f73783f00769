package org.skybridge.record.capture;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.CallFollower;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.support.NetworkRepeats;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies each sample of the chosen topics to the queue on its publisher's thread, so that no cursor waits for the disk. */
final class TopicCapture implements TopicFollower.Listener, CallObserver {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCapture.class);

    private final GatewayView gateway;

    private final Selection selection;
    private final BlockQueue queue;
    private final MissedSamples missed;
    private final long startNs;
    private final TopicFollower follower;
    private final CallFollower calls;
    private final NetworkRepeats repeats = new NetworkRepeats(4096);
    private final Set<TopicPattern> unmatched = ConcurrentHashMap.newKeySet();
    private final Map<String, TopicId> fromNetworks = new ConcurrentHashMap<>();
    private final Set<String> requested = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    private @Nullable Registry registry;
    private boolean handedOn;

    /** With a place, it goes on from there, and has queued what waited by the time that this returns. */
    TopicCapture(
            Recording.Context context,
            Selection selection,
            BlockQueue queue,
            MissedSamples missed,
            @Nullable Place place) {
        gateway = context.gateway();
        this.selection = selection;
        this.queue = queue;
        this.missed = missed;
        startNs = place == null ? context.loop().clockNs() : place.sinceNs();
        unmatched.addAll(selection.named());
        if (place == null) {
            follower = new TopicFollower(readerName(), selection::includes, this);
            calls = new CallFollower(readerName());
            gateway.showCalls(calls);
        } else {
            follower = place.topics();
            calls = place.calls();
            follower.resume(selection::includes, this);
        }
        missed.overrun.addAndGet(calls.resume(this));
    }

    /** A count would start anew in an updated bundle, whose black box keeps its predecessor's name. */
    static String readerName() {
        return "sky:record#"
                + Integer.toHexString(
                        java.util.concurrent.ThreadLocalRandom.current().nextInt());
    }

    /** Takes no more samples or calls, and leaves them to whoever gets the place. */
    synchronized Place handOn(long nowNs) {
        handedOn = true;
        follower.pause();
        calls.pause();
        return new Place(follower, calls, nowNs);
    }

    /** Moves to another registry, or with null waits for one. */
    synchronized void attach(@Nullable Registry next) {
        registry = next;
        follower.attach(next);
    }

    /** Has networks send the topics that are named. */
    void requestOffered() {
        List<TopicPattern> named = selection.named();
        for (String name : named.isEmpty() ? Set.<String>of() : gateway.offers()) {
            if (!requested.contains(name)
                    && requested.size() < TopicFollower.MAX_NODES
                    && named.stream().anyMatch(pattern -> pattern.matches(name))) {
                request(name);
            }
        }
    }

    /** What a route to another link brings in needs no second subscription. A reader on {@code local} may leave at any time. */
    private synchronized void request(String name) {
        if (registry == null || handedOn) {
            return;
        }
        TopicId source = fromNetworks.get(name);
        TopicInfo node = source == null ? null : registry.topic(source);
        if (node == null || !node.advertised() || registry.topic(TopicId.toLocal(name)) != null) {
            requested.add(name);
            follower.request(name);
        }
    }

    /** Queues what durable topics retain from no later than a time, and dates it to that time. */
    synchronized void copyRetained(BlockQueue into, long untilNs) {
        try (TopicFollower retained = new TopicFollower(readerName(), selection::includes, (id, spec) -> {
            TopicFollower.Receiver copier = copier(id, spec, into, untilNs);
            return (sample, lost) -> {
                if (spec.qos().durable() && sample.receivedNs() <= untilNs) {
                    copier.onSample(sample, 0);
                }
            };
        })) {
            retained.attach(registry);
        }
    }

    int topics() {
        return follower.size();
    }

    List<String> unmatched() {
        return selection.named().stream()
                .filter(unmatched::contains)
                .map(String::valueOf)
                .toList();
    }

    /** No sample is queued after this has returned. */
    synchronized void close() {
        if (!handedOn) {
            follower.close();
            calls.pause();
            gateway.stopShowingCalls(calls);
        }
    }

    @Override
    public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
        unmatched.removeIf(pattern -> pattern.matches(id.name()));
        TopicFollower.Receiver copier = copier(id, spec, queue, startNs);
        if (!NetworkRepeats.isFromNetwork(id)) {
            return copier;
        }
        if (fromNetworks.size() < TopicFollower.MAX_NODES) {
            fromNetworks.put(id.name(), id);
        }
        return (sample, lost) -> {
            if (!repeats.isRepeat(id, sample)) {
                copier.onSample(sample, lost);
            }
        };
    }

    /** A retained sample is older than the recording, and is dated to its start. */
    private TopicFollower.Receiver copier(TopicId id, TopicSpec spec, BlockQueue into, long earliestNs) {
        TopicId source = NetworkRepeats.sourceOf(id);
        Track cdr = new Track(source, spec.type(), spec.qos(), false);
        Track opaque = new Track(source, spec.type(), spec.qos(), true);
        return (sample, lost) -> {
            if (lost > 0) {
                missed.overrun.addAndGet(lost);
            }
            Track track = sample.encoding() == Sample.Encoding.OPAQUE ? opaque : cdr;
            if (!into.add(track, Math.max(earliestNs, sample.receivedNs()), sample)) {
                missed.queueFull.incrementAndGet();
            }
        };
    }

    @Override
    public void onRefused(TopicId id, String reason) {
        if (!refusalLogged.getAndSet(true)) {
            LOG.warn("{} is not recorded, and more topics may follow: {}", id.name(), reason);
        }
    }

    /** A call is recorded as two topics beneath its service's name, which call nothing when they are played. */
    @Override
    public void onCall(String link, String device, Service service, boolean isReply, Sample message, long nowNs) {
        if (!selection.includesCall(service.name())) {
            return;
        }
        unmatched.removeIf(pattern -> pattern.matches(service.name()));
        TopicId id =
                new TopicId(link, device, service.domain(), service.name() + (isReply ? "/_response" : "/_request"), 0);
        Track track = new Track(
                id,
                isReply ? service.replyType() : service.requestType(),
                Qos.DEFAULT,
                message.encoding() == Sample.Encoding.OPAQUE);
        if (!queue.add(track, nowNs, message)) {
            missed.queueFull.incrementAndGet();
        }
    }
}
