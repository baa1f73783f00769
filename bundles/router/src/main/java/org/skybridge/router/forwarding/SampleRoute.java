package org.skybridge.router.forwarding;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.RouterState;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.relay.RepeatFilter;
import org.skybridge.router.rules.Refusals;
import org.skybridge.router.rules.RouteDrops;

/**
 * Carries one source's samples to one target, within the rule's rate, age and depth. While the target has no room, the
 * samples wait in the route's queue, and the route waits in its link's {@link Backlog}.
 *
 * <p>The queue may grow past the route's depth, so that a burst is not thinned while its samples are fresh. Once a
 * sample has been lost waiting, a longer queue would only make all of them late: the depth then holds until the target
 * has caught up.
 */
public final class SampleRoute {

    /** A thread that publishes runs ahead of the loop, which is no reason to lose its samples. */
    private static final int OFF_LOOP_DEPTH = 256;

    private static final int BURST_DEPTH = 1024;
    private static final long NEVER = Expiry.NEVER;

    public final RouteTarget target;

    /** Whether it is in its link's {@link Backlog}. */
    boolean waiting;

    /** Its place there. */
    long servedBytes;

    long turn;

    /** The size of the sample that {@link #forwardOne} last offered, or 0 if it dropped one. */
    int offeredBytes;

    private final TopicNodes nodes;
    private final Loop loop;
    private final TopicSource source;
    private final Refusals refusals;
    private final SizeCheck size;
    private final RouteQueue queue;
    private final Task task;
    private final boolean durable;
    private final long sinceNs;
    private final RouteDrops drops;
    private final DropReport findings;

    /** Only for a source on a network. */
    private final @Nullable RepeatFilter repeats;

    /** Only for a device's reliable reader. */
    private final @Nullable QueueProgress progress;

    private Transform.Conversion conversion;
    private Transform.Converter converter;
    private Rule rule;
    private int depth;
    private int ringDepth;
    private boolean overloaded;
    private long takenNs;

    /** When the sample that the target last refused expires. */
    private long headExpiresNs = NEVER;

    /** When the rate limit lets the next sample pass. */
    private long dueNs;

    private long forwarded;

    public SampleRoute(
            TopicNodes nodes,
            OtherGateways gateways,
            TopicSource source,
            RouteTarget target,
            Transform.Conversion conversion,
            Rule rule) {
        this.nodes = nodes;
        this.source = source;
        this.target = target;
        this.conversion = conversion;
        converter = conversion.converter();
        refusals = new Refusals(target.link().health);
        this.rule = rule;
        loop = nodes.loop;
        size = new SizeCheck(source, target);
        recheckSize();
        Supplier<String> targetName = () -> target.topic().name();
        drops = new RouteDrops(target.link().counting);
        findings =
                target.leadsToDevice() ? target.link().findingsOf(target.owner(), targetName) : (reason, samples) -> {};
        var from = new OtherGateways.Place(source.link, source.topic.domain(), source.topic.name());
        repeats = source.device == null ? new RepeatFilter(gateways, from, target.link(), targetName) : null;
        progress = target.isReader() && target.topic().qos().reliable() ? new QueueProgress() : null;
        // A device that asks for history must still get no stale volatile sample.
        durable = target.topic().qos().durable() && (source.topic.qos().durable() || !target.isReader());
        queue = new RouteQueue(target.owner(), target.resumeAt(), this::drop);
        task = loop.task("routes", this::pump);
        RouterState.Cursor inherited = nodes.adoptQueue(key());
        sinceNs = inherited != null ? inherited.sinceNs() : target.sinceNs();
        source.routes.add(this);
        nodes.routes++;
        follow(rule);
        attach();
        if (inherited != null) {
            queue.adopt(inherited.subscription());
        }
    }

    /** As in uORB, an application's topic has no version in its name. */
    void recheckSize() {
        List<String> names = new ArrayList<>(2);
        if (!source.link.isLocal()) {
            names.add(source.topic.name());
        }
        if (!target.link().isLocal()) {
            names.add(target.topic().name());
        }
        // A converter knows the sizes that it takes.
        boolean unchanged = converter == Transform.Converter.UNCHANGED;
        size.expect(unchanged ? nodes.types.sizeOf(conversion.from(), names) : TopicSpec.VARIABLE);
    }

    /** Takes another converter, keeping the queue. */
    public void convert(Transform.Conversion next) {
        if (!next.equals(conversion)) {
            conversion = next;
            converter = next.converter();
            refusals.clear();
            recheckSize();
            target.backlog().resume();
        }
    }

    /** What the next router knows it by. */
    String key() {
        return source.id + " to " + target.owner() + " " + target.topic().name();
    }

    /** Gives up the queue, which the next router takes over. Null while there is no registry. */
    RouterState.@Nullable Cursor handOver() {
        Subscription given = queue.handOver();
        return given == null ? null : new RouterState.Cursor(target.link().name(), given, sinceNs);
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
        queue.reserve(ringDepth);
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
        int history = durable && source.topic.qos().durable()
                ? Math.min(target.topic().qos().depth(), source.topic.qos().depth())
                : 0;
        try {
            queue.attach(registry, source.id, ringDepth, history, this::onPublish);
            task.soon();
        } catch (RefusedException e) {
            source.link.reportLimit(source.label(), e);
        }
    }

    void detach() {
        queue.detach();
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

    /** Forwards what is queued, or leaves it to the backlog's turns. */
    private void pump() {
        // Bounded, since another thread may publish as fast as this reads.
        for (int left = ringDepth; !waiting && forwardOne(); left--) {
            if (left == 0) {
                task.soon();
                return;
            }
        }
        if (waiting) {
            trim();
            expireWaiting();
        }
    }

    /** Returns whether a sample was taken off the queue. If the target has no room, the route joins the backlog. */
    boolean forwardOne() {
        offeredBytes = 0;
        if (queue.size() == 0) {
            return false;
        }
        long nowNs = loop.nowNs();
        long intervalNs = rule.limits().intervalNs();
        if (intervalNs > 0) {
            queue.keepNewest(1, DropReason.RATE_LIMIT);
            if (nowNs < dueNs) {
                task.by(dueNs);
                return false;
            }
        }
        Sample sample = nodes.scratch;
        long number = queue.take(sample);
        if (number < 0) {
            return false;
        }
        long expiresNs = expiresNs(sample, number);
        if (repeats != null && repeats.isRepeat(sample)) {
            drop(DropReason.OTHER_GATEWAY, 1);
        } else if (!durable && loop.clockNs() > expiresNs) {
            // The clock is read afresh, since the process may have stalled since this piece of work began.
            dropTooOld();
        } else if (!durable && sample.receivedNs() < sinceNs) {
            drop(DropReason.BEFORE_SUBSCRIPTION, 1);
        } else if (!size.passes(sample)) {
            return true;
        } else if (offer(sample, number, expiresNs)) {
            onTaken(number, sample.receivedNs());
            // Steps of one period hold the average rate; after a pause they start afresh, so that no burst follows.
            dueNs = (nowNs - dueNs < intervalNs ? dueNs : nowNs) + intervalNs;
        } else {
            onRefused(number, expiresNs);
            return false;
        }
        return true;
    }

    private long expiresNs(Sample sample, long number) {
        if (durable) {
            return NEVER;
        }
        long fromNs = progress != null && queue.size() < depth
                ? progress.ageFromNs(number, sample.receivedNs(), target)
                : sample.receivedNs();
        // A rate limit may hold the last value for one period, and it must still arrive.
        return Expiry.of(fromNs + rule.limits().intervalNs(), rule.limits().maxAgeNs());
    }

    private boolean offer(Sample sample, long number, long expiresNs) {
        nodes.forwarding = true;
        offeredBytes = sample.length();
        try {
            Sample converted = converter.convert(sample);
            if (converted == null) {
                drop(DropReason.NOT_CONVERTED, 1);
                if (refusals.isNew(converter)) {
                    refusals.report(converter, source.topic.name(), target.owner());
                }
                return true;
            }
            if (converted == Transform.Converter.LATER) {
                return false;
            }
            boolean taken = (durable && (queue.isHistory(number) || isNetworksHistory(sample)))
                    ? target.offerHistory(converted)
                    : target.offer(converted, expiresNs);
            forwarded += taken ? 1 : 0;
            return taken;
        } catch (RuntimeException | Error fault) {
            drop(DropReason.SINK_FAULT, 1);
            // The samples behind it must not wait for the next one to be published.
            task.soon();
            throw fault;
        } finally {
            nodes.forwarding = false;
        }
    }

    /** A network delivers what its writers have kept just like their new samples, and only the age tells them apart. */
    private boolean isNetworksHistory(Sample sample) {
        return source.device == null
                && loop.nowNs() - sample.receivedNs() > rule.limits().maxAgeNs();
    }

    private void onTaken(long number, long receivedNs) {
        headExpiresNs = NEVER;
        takenNs = loop.nowNs();
        overloaded = overloaded && queue.size() > 0;
        if (progress != null) {
            progress.onForwarded(
                    number,
                    receivedNs,
                    number + 1 + queue.size(),
                    loop.nowNs(),
                    rule.limits().maxAgeNs());
        }
    }

    private void onRefused(long number, long expiresNs) {
        queue.putBack(number);
        target.backlog().add(this);
        headExpiresNs = expiresNs;
        if (expiresNs != NEVER) {
            task.by(expiresNs + 1);
        }
        if (progress != null) {
            progress.onRefused(number);
        }
    }

    /** A depth that the file gives is strict. A rate limit thins the queue by itself. */
    private void trim() {
        if (rule.limits().intervalNs() > 0 || queue.size() < depth) {
            return;
        }
        int kept = overloaded || rule.limits().depth() > 0 ? depth : Math.max(depth, BURST_DEPTH);
        queue.reserve(kept);
        overloaded |= queue.size() > kept;
        queue.keepNewest(kept, DropReason.QUEUE_FULL);
    }

    /** Drops what expires while the target has no room, so that the loss shows even if it never has room again. */
    private void expireWaiting() {
        while (loop.nowNs() > headExpiresNs) {
            long number = queue.take(nodes.scratch);
            if (number < 0) {
                return;
            }
            headExpiresNs = expiresNs(nodes.scratch, number);
            if (loop.nowNs() > headExpiresNs) {
                dropTooOld();
            } else {
                queue.putBack(number);
            }
        }
        if (headExpiresNs != NEVER) {
            task.by(headExpiresNs + 1);
        }
    }

    /** Only a sample that expired waiting shows that the target is too slow; one that was old when it came does not. */
    private void dropTooOld() {
        drop(DropReason.TOO_OLD, 1);
        if (headExpiresNs != NEVER) {
            // A target that has taken nothing for all that time is away, and is owed whatever is still fresh when it
            // returns.
            overloaded |= loop.nowNs() - takenNs <= rule.limits().maxAgeNs();
            if (progress != null) {
                progress.onStuck(loop.nowNs());
            }
        }
    }

    private void drop(DropReason reason, long samples) {
        if (samples > 0) {
            drops.add(reason, samples);
            findings.dropped(reason, samples);
        }
    }

    /** The link that feeds this route has lost samples of its topic, and has counted them. */
    void onSourceDropped(DropReason reason, long samples) {
        findings.dropped(reason, samples);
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
                queue.size(),
                drops.byReason());
    }

    public void close() {
        drop(DropReason.ROUTE_CLOSED, queue.size());
        queue.detach();
        task.close();
        size.close();
        refusals.clear();
        target.backlog().remove(this);
        source.routes.remove(this);
        nodes.routes--;
        target.release(queue.savedCursor());
    }
}
