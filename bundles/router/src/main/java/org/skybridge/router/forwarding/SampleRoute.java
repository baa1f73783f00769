package org.skybridge.router.forwarding;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.route.RouterState;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.links.RouteDrops;
import org.skybridge.router.relay.OtherGateways;

/**
 * A cursor on a topic node, and the sink that it feeds. The node's ring is its queue: while the sink has no room the
 * cursor stays behind.
 *
 * <p>The queue may grow past the route's depth, so that a burst is not thinned while its samples are fresh. Once a
 * sample has been lost waiting, a longer queue would only make all of them late: the depth then holds until the sink
 * has caught up.
 */
public final class SampleRoute {
    /** A thread that publishes runs ahead of the loop, which is no reason to lose its samples. */
    private static final int OFF_LOOP_DEPTH = 256;

    private static final int BURST_DEPTH = 1024;
    private static final long NEVER = Long.MAX_VALUE;
    private static final AtomicLong NUMBERS = new AtomicLong();

    public static final Transform.Converter UNCHANGED = sample -> sample;

    final TopicSource source;
    public final RouteTarget target;

    /** Whether it is in its link's {@link Backlog}. */
    boolean waiting;

    private final TopicNodes nodes;
    private final OtherGateways gateways;
    private final Transform.Converter converter;
    private final Loop loop;

    private final Task task;
    private final String reader;
    private final boolean durable;
    private final long sinceNs;
    private final RouteDrops losses;
    private final DropReport findings;

    /** Only for a device's reliable reader. */
    private final @Nullable QueueProgress progress;

    private boolean overloaded;

    /** When the sample that the sink last refused expires. */
    private long headExpiresNs = NEVER;

    /** Samples with a lower number were published before this route was opened. */
    private long historyEnd;

    private Rule rule;
    private int depth;
    private int ringDepth;
    private @Nullable Subscription subscription;
    private long savedCursor;
    private int savedQueued;
    private long dueNs;
    private long forwarded;
    private List<Mark> repeaters = List.of();
    private long repeatersVersion;

    public SampleRoute(
            TopicNodes nodes,
            OtherGateways gateways,
            TopicSource source,
            RouteTarget target,
            Transform.Converter converter,
            Rule rule) {
        this.gateways = gateways;
        this.converter = converter;
        this.nodes = nodes;
        this.loop = nodes.loop;
        this.source = source;
        this.target = target;

        this.rule = rule;
        RouterState.Cursor inherited = nodes.adoptQueue(key());
        sinceNs = inherited != null ? inherited.sinceNs() : target.sinceNs();
        losses = new RouteDrops(target.link().counting);
        findings = target.leadsToDevice()
                ? target.link().findingsOf(target.owner(), () -> target.topic().name())
                : (reason, samples) -> {};
        progress = target.isReader() && target.topic().qos().reliable() ? new QueueProgress() : null;
        reader = "route " + NUMBERS.incrementAndGet() + " to " + target.owner();
        // A device that asks for history must still get no stale volatile sample.
        durable = target.topic().qos().durable() && (source.topic.qos().durable() || !target.isReader());
        task = loop.task("routes", this::pump);
        savedCursor = inherited != null ? inherited.subscription().cursor() : target.resumeAt();
        historyEnd = inherited != null ? 0 : -1;
        source.routes.add(this);
        nodes.routes++;
        follow(rule);
        attach();
        if (inherited != null) {
            if (subscription != null) {
                subscription.reserve(queued());
            }
            inherited.subscription().close();
        }
    }

    /** What the next router knows it by. */
    String key() {
        return source.id + " to " + target.owner() + " " + target.topic().name();
    }

    /** Gives up the queue, which the next router takes over. Null while there is no registry. */
    RouterState.@Nullable Cursor handOver() {
        Subscription queue = subscription;
        if (queue == null) {
            return null;
        }
        subscription = null;
        savedQueued = 0;
        queue.onPublishInline(null);
        return new RouterState.Cursor(target.link().name(), queue, sinceNs);
    }

    /** Takes a rule's limits, keeping the queue. */
    public void follow(Rule next) {
        if (next.limits().intervalNs() != rule.limits().intervalNs()) {
            dueNs = 0;
            task.soon();
        }
        rule = next;
        depth = next.limits().depth() > 0 ? next.limits().depth() : defaultDepth();
        ringDepth = source.link.isLocal() ? Math.max(depth, OFF_LOOP_DEPTH) : depth;
        if (subscription != null) {
            subscription.reserve(ringDepth);
        }
    }

    /** A device says how much it wants queued. A network does not, and a writer's depth is only its history. */
    private int defaultDepth() {
        int declared = target.topic().qos().depth();
        return target.isReader() ? declared : Math.max(declared, Qos.DEFAULT.depth());
    }

    void attach() {
        Registry registry = nodes.registry();
        if (registry == null) {
            return;
        }
        try {
            subscription = registry.subscribe(source.id, reader);
        } catch (RefusedException e) {
            source.link.reportLimit(source.label(), e);
            return;
        }
        subscription.reserve(ringDepth);
        int history = durable && source.topic.qos().durable()
                ? Math.min(target.topic().qos().depth(), source.topic.qos().depth())
                : 0;
        subscription.seek(savedCursor >= 0 ? savedCursor : Math.max(0, subscription.generation() - history));
        historyEnd = historyEnd < 0 ? subscription.generation() : historyEnd;
        subscription.onPublishInline(this::onPublish);
        task.soon();
    }

    void detach() {
        if (subscription != null) {
            savedCursor = subscription.cursor();
            savedQueued = queued();
            subscription.close();
            subscription = null;
        }
    }

    /** On the publisher's thread. */
    private void onPublish() {
        if (!loop.inLoop()) {
            task.wake();
        } else if (nodes.forwarding) {
            task.soon();
        } else {
            pump();
        }
    }

    /** Its node can be read again. */
    public void wake() {
        task.soon();
    }

    /** Forwards what is unread, or leaves it to the backlog's turns. */
    private void pump() {
        // Bounded, since another thread may publish as fast as this reads.
        for (int left = ringDepth; !waiting && forwardOne(); left--) {
            if (left == 0) {
                task.soon();
                return;
            }
        }
        if (waiting && subscription != null) {
            trim(subscription);
            expireWaiting(subscription);
        }
    }

    /** A depth that the file gives is strict. A rate limit thins the queue by itself. */
    private void trim(Subscription queue) {
        if (rule.limits().intervalNs() > 0 || queued() < depth) {
            return;
        }
        boolean strict = overloaded || rule.limits().depth() > 0;
        int kept = strict ? depth : Math.max(depth, BURST_DEPTH);
        queue.reserve(kept);
        overloaded |= queued() > kept;
        keepNewest(queue, kept, DropReason.QUEUE_FULL);
    }

    /** Drops what expires while the sink has no room, so that the loss shows even if the sink never has room again. */
    private void expireWaiting(Subscription queue) {
        while (loop.nowNs() > headExpiresNs) {
            long number = takeNext(queue);
            if (number < 0) {
                return;
            }
            headExpiresNs = expiresNs(nodes.scratch, number);
            if (loop.nowNs() > headExpiresNs) {
                onTooOld();
            } else {
                queue.seek(number);
            }
        }
        if (headExpiresNs != NEVER) {
            task.by(headExpiresNs + 1);
        }
    }

    /** Reads the next sample into the shared scratch sample, and returns its number; or -1. */
    private long takeNext(Subscription queue) {
        long expected = queue.cursor();
        if (!queue.take(nodes.scratch)) {
            return -1;
        }
        long number = queue.cursor() - 1;
        lose(DropReason.QUEUE_FULL, number - expected);
        return number;
    }

    private long expiresNs(Sample sample, long number) {
        if (durable) {
            return NEVER;
        }
        long fromNs = progress != null && queued() < depth
                ? progress.ageFromNs(number, sample.receivedNs())
                : sample.receivedNs();
        // A rate limit may hold the last value for one period, and it must still arrive.
        return plus(fromNs + rule.limits().intervalNs(), rule.limits().maxAgeNs());
    }

    /** A sample that was old when it came says nothing about the sink. */
    private void onTooOld() {
        lose(DropReason.TOO_OLD, 1);
        if (headExpiresNs != NEVER) {
            overloaded = true;
            if (progress != null) {
                progress.onStuck(loop.nowNs());
            }
        }
    }

    /** Returns whether a sample was taken off the queue. If the sink has no room, the route joins the backlog. */
    boolean forwardOne() {
        Subscription queue = subscription;
        if (queue == null || queue.cursor() == queue.generation()) {
            return false;
        }
        long nowNs = loop.nowNs();
        long intervalNs = rule.limits().intervalNs();
        if (intervalNs > 0) {
            keepNewest(queue, 1, DropReason.RATE_LIMIT);
            if (nowNs < dueNs) {
                task.by(dueNs);
                return false;
            }
        }
        long number = takeNext(queue);
        if (number < 0) {
            return false;
        }
        Sample sample = nodes.scratch;
        long expiresNs = expiresNs(sample, number);
        if (isRepeat(sample)) {
            lose(DropReason.OTHER_GATEWAY, 1);
        } else if (!durable && loop.clockNs() > expiresNs) {
            // The clock is read afresh, since the process may have stalled since this piece of work began.
            onTooOld();
        } else if (!durable && sample.receivedNs() < sinceNs) {
            lose(DropReason.BEFORE_SUBSCRIPTION, 1);
        } else if (source.size() != TopicSpec.VARIABLE && sample.length() != source.size()) {
            source.wrongSize(sample.length());
        } else if (offer(sample, number, expiresNs)) {
            onTaken(queue, number, sample.receivedNs());
            // Steps of one period hold the average rate; after a pause they start afresh, so that no burst follows.
            dueNs = (nowNs - dueNs < intervalNs ? dueNs : nowNs) + intervalNs;
        } else {
            onRefused(queue, number, expiresNs);
            return false;
        }
        return true;
    }

    private void onTaken(Subscription queue, long number, long receivedNs) {
        headExpiresNs = NEVER;
        overloaded = overloaded && queued() > 0;
        if (progress != null) {
            progress.onForwarded(
                    number,
                    receivedNs,
                    queue.generation(),
                    loop.nowNs(),
                    rule.limits().maxAgeNs());
        }
    }

    private void onRefused(Subscription queue, long number, long expiresNs) {
        queue.seek(number);
        target.backlog().add(this);
        headExpiresNs = expiresNs;
        if (expiresNs != NEVER) {
            task.by(expiresNs + 1);
        }
        if (progress != null) {
            progress.onRefused(number);
        }
    }

    /** The link that feeds this route has lost samples of its topic, and has counted them. */
    void onSourceDropped(DropReason reason, long samples) {
        findings.dropped(reason, samples);
    }

    /** Whether another gateway wrote it, and this route's end has it by another way. */
    private boolean isRepeat(Sample sample) {

        if (repeatersVersion != gateways.version()) {
            repeatersVersion = gateways.version();
            var from = new OtherGateways.Place(source.link, source.topic.domain(), source.topic.name());
            repeaters = source.device != null
                    ? List.of()
                    : gateways.repeaters(from, target.link(), target.topic().name());
        }
        for (int i = 0; i < repeaters.size(); i++) {
            if (repeaters.get(i).wrote(sample)) {
                return true;
            }
        }
        return false;
    }

    private boolean offer(Sample sample, long number, long expiresNs) {
        nodes.forwarding = true;
        try {
            Sample converted = converter.convert(sample);
            if (converted == null) {
                lose(DropReason.NOT_CONVERTED, 1);
                return true;
            }
            boolean taken = (durable && number < historyEnd)
                    ? target.offerHistory(converted)
                    : target.offer(converted, expiresNs);
            forwarded += taken ? 1 : 0;
            return taken;
        } catch (RuntimeException | Error fault) {
            lose(DropReason.SINK_FAULT, 1);
            // The samples behind it must not wait for the next one to be published.
            task.soon();
            throw fault;
        } finally {
            nodes.forwarding = false;
        }
    }

    private static long plus(long timeNs, long durationNs) {
        return durationNs > Long.MAX_VALUE - timeNs ? Long.MAX_VALUE : timeNs + durationNs;
    }

    private void keepNewest(Subscription queue, int kept, DropReason loss) {
        long before = queue.cursor();
        long oldestKept = queue.generation() - kept;
        if (before < oldestKept) {
            queue.seek(oldestKept);
            lose(loss, queue.cursor() - before);
        }
    }

    private void lose(DropReason loss, long samples) {
        if (samples > 0) {
            losses.add(loss, samples);
            findings.dropped(loss, samples);
        }
    }

    private int queued() {
        return subscription == null ? savedQueued : (int) (subscription.generation() - subscription.cursor());
    }

    RouteInfo info() {
        Topic to = target.topic();
        return new RouteInfo(
                source.owner(),
                source.topic.name(),
                target.owner(),
                to.name(),
                to.type().isEmpty() ? source.topic.type() : to.type(),
                to.qos(),
                rule.place(),
                forwarded,
                queued(),
                losses.byReason());
    }

    public void close() {
        lose(DropReason.ROUTE_CLOSED, queued());
        detach();
        task.close();
        target.backlog().remove(this);
        source.routes.remove(this);
        nodes.routes--;
        target.release(savedCursor);
    }
}
