package org.skybridge.router.forwarding;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Transform;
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
 */
public final class SampleRoute {

    /** A thread that publishes runs ahead of the loop, which is no reason to lose its samples. */
    private static final int OFF_LOOP_DEPTH = 256;

    public final RouteTarget target;

    final SizeCheck size;
    final RouteQueue queue;

    /** Raises findings about drops, without counting them. */
    final DropReport findings;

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
    private final QueueLimits limits;
    private final Task task;
    private final boolean durable;
    private final long sinceNs;
    private final RouteDrops drops;

    /** Only for a source on a network. */
    private final @Nullable RepeatFilter repeats;

    private Transform.Converter converter;
    private Rule rule;
    private int ringDepth;

    /** When the rate limit lets the next sample pass. */
    private long dueNs;

    private long forwarded;

    public SampleRoute(
            TopicNodes nodes, TopicSource source, RouteTarget target, Transform.Conversion conversion, Rule rule) {

        this.nodes = nodes;
        this.source = source;
        this.target = target;

        converter = conversion.converter();
        refusals = new Refusals(target.link.health);
        this.rule = rule;
        loop = nodes.loop;
        size = new SizeCheck(nodes.types, source, target, conversion);
        Supplier<String> targetName = () -> target.topic.name();
        drops = new RouteDrops(target.link.counting);
        findings = target.leadsToDevice() ? target.link.findingsOf(target.owner, targetName) : (reason, samples) -> {};
        var from = new OtherGateways.Place(source.link, source.topic.domain(), source.topic.name());
        repeats = source.device == null ? new RepeatFilter(nodes.gateways, from, target.link, targetName) : null;

        // A device that asks for history must still get no stale volatile sample.
        durable = target.topic.qos().durable() && (source.topic.qos().durable() || !target.isReader);
        queue = new RouteQueue(target.owner, target.resumeAt(), this::drop);
        limits = new QueueLimits(queue, target, durable);
        task = loop.task("routes", this::pump);
        RouterState.Cursor inherited = nodes.adoptQueue(key());
        sinceNs = inherited != null ? inherited.sinceNs() : target.sinceNs;
        source.routes.add(this);
        nodes.routes++;
        follow(rule);
        attach();
        if (inherited != null) {
            queue.adopt(inherited.subscription());
        }
    }

    /** Takes another converter, keeping the queue. */
    public void convert(Transform.Conversion next) {
        if (!next.equals(size.conversion)) {
            size.conversion = next;
            converter = next.converter();
            refusals.clear();
            size.recheck();
            target.backlog.resume();
        }
    }

    /** What the next router knows it by. */
    String key() {
        return source.id + " to " + target.owner + " " + target.topic.name();
    }

    /** Gives up the queue, which the next router takes over. Null while there is no registry. */
    RouterState.@Nullable Cursor handOver() {
        Subscription given = queue.handOver();
        return given == null ? null : new RouterState.Cursor(target.link.name(), given, sinceNs);
    }

    /** Takes a rule's limits, keeping the queue. */
    public void follow(Rule next) {
        if (next.limits().intervalNs() != rule.limits().intervalNs()) {
            dueNs = 0;
            task.soon();
        }
        rule = next;
        ringDepth = Math.max(limits.follow(next.limits()), source.link.isLocal() ? OFF_LOOP_DEPTH : 0);
        queue.reserve(ringDepth);
    }

    void attach() {
        Registry registry = nodes.registry();
        if (registry == null) {
            return;
        }
        int history = durable && source.topic.qos().durable()
                ? Math.min(target.topic.qos().depth(), source.topic.qos().depth())
                : 0;
        try {
            queue.attach(registry, source.id, ringDepth, history, this::onPublish);
            task.soon();
        } catch (RefusedException e) {
            source.link.reportLimit(source.label(), e);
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
            limits.trim();
            limits.dropExpired(nodes.scratch, loop.nowNs());
            wakeAtExpiry();
        }
    }

    private void wakeAtExpiry() {
        if (limits.headExpiresNs != Expiry.NEVER && limits.headExpiresNs >= loop.nowNs()) {
            task.by(limits.headExpiresNs + 1);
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
        long expiresNs = limits.expiresNs(sample, number);
        if (repeats != null && repeats.isRepeat(sample)) {
            drop(DropReason.OTHER_GATEWAY, 1);
        } else if (!durable && loop.clockNs() > expiresNs) {
            // The clock is read afresh, since the process may have stalled since this piece of work began.
            limits.dropTooOld(nowNs);
        } else if (!durable && sample.receivedNs() < sinceNs) {
            drop(DropReason.BEFORE_SUBSCRIPTION, 1);
        } else if (!size.passes(sample)) {
            return true;
        } else if (offer(sample, number, expiresNs)) {
            limits.onTaken(number, sample.receivedNs(), nowNs);
            // Steps of one period hold the average rate; after a pause they start afresh, so that no burst follows.
            dueNs = (nowNs - dueNs < intervalNs ? dueNs : nowNs) + intervalNs;
        } else {
            queue.putBack(number);
            target.backlog.add(this);
            limits.onRefused(number, expiresNs);
            wakeAtExpiry();
            return false;
        }
        return true;
    }

    private boolean offer(Sample sample, long number, long expiresNs) {
        nodes.forwarding = true;
        offeredBytes = sample.length();
        try {
            Sample converted = converter.convert(sample);
            if (converted == null) {
                drop(DropReason.NOT_CONVERTED, 1);
                refusals.report(converter, source.topic.name(), target.owner);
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

    private void drop(DropReason reason, long samples) {
        if (samples > 0) {
            drops.add(reason, samples);
            findings.dropped(reason, samples);
        }
    }

    RouteInfo info() {
        Topic to = target.topic;
        return new RouteInfo(
                source.owner(),
                source.topic.name(),
                target.owner,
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
        target.backlog.remove(this);
        source.routes.remove(this);
        nodes.routes--;
        target.release(queue.savedCursor());
    }
}
