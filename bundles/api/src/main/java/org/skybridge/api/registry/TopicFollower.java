package org.skybridge.api.registry;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Sample;

/**
 * Follows many topics at once, for a recorder, a viewer or a monitor.
 *
 * <ul>
 *   <li><b>Which nodes.</b> Every advertised node that the filter accepts, from any source, also those that appear later.
 *   <li><b>From when.</b> From the next sample. A durable topic starts with the samples that it retains.
 *   <li><b>Delivery.</b> Each node's samples reach its {@link Receiver} once and in order, up to the last one before
 *       its publisher closes. Samples that were overwritten first are reported as missed.
 *   <li><b>Threads.</b> Listeners and receivers run on the publisher's thread, which is mostly the loop, so they must
 *       never block. Calls for one node never overlap, but calls for different nodes may. A consumer that can be slow
 *       copies samples to a bounded queue of its own. The follower allocates nothing per sample, and its cursors never
 *       lag, so rings do not grow at the expense of forwarding.
 *   <li><b>Updates of the registry.</b> The owner passes each new registry to {@link #attach}. Up to {@value #RING_DEPTH}
 *       samples of each node may be published before it does so, and none of them is lost or repeated.
 *   <li><b>A new owner.</b> Between {@link #pause} and {@link #resume} it keeps copies, up to 8 MiB. Past that, a node's
 *       oldest are reported as missed.
 *   <li><b>Demand.</b> Following makes no network send a topic. {@link #request} does.
 * </ul>
 *
 * <p>One thread at a time calls {@link #attach} and {@link #request}. They and {@link #close} wait for the loop, so
 * never call them on it, or while holding a lock that a receiver takes.
 */
public final class TopicFollower implements Handle {
    /** At this many nodes, those that are no longer advertised are forgotten. If all are advertised, new ones are refused. */
    public static final int MAX_NODES = 16_384;

    public static final int RING_DEPTH = 256;

    private static final int MAX_KEPT_BYTES = 8 << 20;
    private static final int KEPT_OVERHEAD_BYTES = 256;

    /** A sample that came during a pause. It is a copy, since its node may be removed before the pause ends. */
    private record Kept(TopicSpec spec, Sample sample) {}

    /** Hears of the nodes that are followed. */
    @ConsumerType
    public interface Listener {
        /** Called before a node's first sample, and again when its spec changes. The new receiver replaces the old. */
        Receiver onTopic(TopicId id, TopicSpec spec);

        /** The node cannot be followed for now, because a limit is reached. */
        default void onRefused(TopicId id, String reason) {}
    }

    /** Takes the samples of one node. */
    @ConsumerType
    public interface Receiver {
        /**
         * Takes one sample.
         *
         * @param sample is borrowed until this returns
         * @param missed how many samples were overwritten just before this one
         */
        void onSample(Sample sample, long missed);
    }

    private final String reader;

    private final Map<TopicId, FollowedNode> nodes = new ConcurrentHashMap<>();
    private final Set<TopicId> requested = ConcurrentHashMap.newKeySet();
    private final ThreadLocal<Sample> scratch = ThreadLocal.withInitial(Sample::new);
    private final AtomicReference<@Nullable Handle> listening = new AtomicReference<>();
    private final AtomicLong keptBytes = new AtomicLong();
    private volatile Predicate<TopicId> filter;
    private volatile Listener listener;
    private volatile boolean paused;
    private volatile @Nullable Registry current;
    private volatile boolean closed;
    private boolean attachedBefore;

    /** True while a later registry is searched for nodes that appeared before it was attached. They start at their oldest sample. */
    private volatile boolean catchingUp;

    /** {@code reader} names this follower in listings. No other reader of the same nodes may have that name. */
    public TopicFollower(String reader, Predicate<TopicId> filter, Listener listener) {
        this.reader = reader;
        this.filter = filter;
        this.listener = listener;
    }

    /** The usual filter. It leaves out what routes deliver to {@code local}, which is a copy of another node's samples. */
    public static Predicate<TopicId> matching(List<TopicPattern> patterns) {
        return id -> !id.equals(TopicId.toLocal(id.name()))
                && patterns.stream().anyMatch(pattern -> pattern.matches(id.name()));
    }

    /** Starts following, or moves to the registry that has replaced the last one. With null it waits for that. */
    public void attach(@Nullable Registry registry) {
        if (registry != null && registry.equals(current)) {
            return;
        }
        detach();
        if (registry == null || closed) {
            return;
        }
        current = registry;
        catchingUp = attachedBefore;
        attachedBefore = true;
        listening.set(registry.listen(id -> onChange(registry, id)));
        requested.forEach(id -> onChange(registry, id));
        registry.topics().forEach(node -> onChange(registry, node.id()));
        catchingUp = false;
        if (closed) {
            detach();
        }
    }

    /**
     * Subscribes to a topic as an application on {@code local} would, until this follower is closed. A network that
     * has the topic then sends it, if a route allows that. Its samples arrive through the nodes that the filter accepts.
     */
    public void request(String topic) {
        TopicId id = TopicId.toLocal(topic);
        Registry registry = current;
        if (requested.add(id) && registry != null) {
            onChange(registry, id);
        }
    }

    /** Keeps the samples for a new owner. No receiver is called after this has returned, until {@link #resume}. */
    public void pause() {
        paused = true;
        nodes.values().forEach(FollowedNode::forgetReceiver);
    }

    /** Goes on for a new owner, with the samples that have waited. It drops the nodes and requests that the new filter refuses. */
    public void resume(Predicate<TopicId> newFilter, Listener newListener) {
        filter = newFilter;
        listener = newListener;
        requested.removeIf(id -> !newFilter.test(TopicId.fromLocal(id.name())));
        nodes.forEach((id, node) -> {
            if (!newFilter.test(id) && !requested.contains(id) && nodes.remove(id, node)) {
                node.unsubscribe();
                node.discardKept();
            }
        });
        paused = false;
        nodes.values().forEach(FollowedNode::drain);
        Registry registry = current;
        if (registry != null) {
            registry.topics().forEach(node -> onChange(registry, node.id()));
        }
    }

    /** How many nodes it follows, those whose publishers have closed included. Any thread. */
    public int size() {
        return nodes.size();
    }

    /** No receiver is called after this has returned. Any thread but the loop's. */
    @Override
    public void close() {
        closed = true;
        detach();
        nodes.values().forEach(FollowedNode::discardKept);
        // Whoever still holds this follower must not hold its owner's classes.
        filter = id -> false;
        listener = (id, spec) -> (sample, missed) -> {};
    }

    private void detach() {
        current = null;
        Handle handle = listening.getAndSet(null);
        if (handle != null) {
            handle.close();
        }
        nodes.values().forEach(FollowedNode::unsubscribe);
    }

    /** Runs on the thread that changed the node, so a publisher cannot come and go unseen. It holds no lock. */
    private void onChange(Registry registry, TopicId id) {
        boolean accepted = filter.test(id);
        TopicInfo info = accepted ? registry.topic(id) : null;
        boolean advertised = info != null && info.advertised();
        boolean wanted = advertised || requested.contains(id);
        if (!wanted && (info == null || !nodes.containsKey(id))) {
            return;
        }
        try {
            if (!nodes.containsKey(id)) {
                makeRoom();
            }
            FollowedNode node = nodes.computeIfAbsent(id, FollowedNode::new);
            node.wanted = wanted;
            node.follow(registry, info);
        } catch (RefusedException e) {
            listener.onRefused(id, String.valueOf(e.getMessage()));
        }
    }

    private void makeRoom() {
        if (nodes.size() >= MAX_NODES) {
            nodes.forEach((id, node) -> {
                if (!node.wanted && nodes.remove(id, node)) {
                    node.unsubscribe();
                }
            });
        }
        if (nodes.size() >= MAX_NODES) {
            throw new RefusedException("at most " + MAX_NODES + " topics can be followed at once");
        }
    }

    /** Its monitor guards the cursor. It is not held while subscribing or unsubscribing, since those wait for the loop. */
    private final class FollowedNode {
        private final TopicId id;
        private final AtomicBoolean subscribed = new AtomicBoolean();
        private volatile boolean wanted = true;
        private @Nullable Subscription subscription;
        private @Nullable TopicSpec spec;
        private @Nullable Receiver receiver;
        private final ArrayDeque<Kept> kept = new ArrayDeque<>(0);
        private long missedInPause;
        private boolean started;
        private long missedSoFar;

        FollowedNode(TopicId id) {
            this.id = id;
        }

        void follow(Registry registry, @Nullable TopicInfo info) {
            describe(info == null ? null : info.spec());
            // Subscribing changes the node, and so leads here again.
            if (!subscribed.getAndSet(true)) {
                try {
                    adopt(registry.subscribe(id, reader), info == null ? 0 : info.generation());
                } catch (RefusedException e) {
                    subscribed.set(false);
                    throw e;
                }
                if (!registry.equals(current)) {
                    unsubscribe();
                }
            }
            drain();
        }

        private synchronized void describe(@Nullable TopicSpec latest) {
            if (latest != null && !latest.equals(spec)) {
                spec = latest;
                receiver = null;
            }
        }

        synchronized void forgetReceiver() {
            receiver = null;
        }

        /** The generation is from before the subscription, so that a sample published meanwhile is not skipped. */
        private void adopt(Subscription opened, long generation) {
            opened.reserve(RING_DEPTH);
            synchronized (this) {
                // After an update, the registry has found this reader's cursor by its name.
                if (!started) {
                    started = true;
                    int retained =
                            spec != null && spec.qos().durable() ? spec.qos().depth() : 0;
                    opened.seek(catchingUp ? 0 : generation - retained);
                }
                subscription = opened;
                missedSoFar = 0;
                opened.onPublishInline(this::drain);
            }
        }

        private synchronized void drain() {
            if (receiver == null && spec != null && !paused) {
                deliverKept();
                receiver = listener.onTopic(id, spec);
            }
            Subscription from = subscription;
            if (from == null) {
                return;
            }
            Sample sample = scratch.get();
            // Later samples have callbacks of their own.
            for (long end = from.generation(); from.cursor() < end && from.take(sample); ) {
                long missed = from.missed() - missedSoFar;
                missedSoFar += missed;
                if (receiver != null) {
                    receiver.onSample(sample, missed);
                } else if (spec != null) {
                    keep(spec, sample, missed);
                }
            }
        }

        private void keep(TopicSpec itsSpec, Sample sample, long missed) {
            missedInPause += missed;
            keptBytes.addAndGet(sample.length() + KEPT_OVERHEAD_BYTES);
            while (keptBytes.get() > MAX_KEPT_BYTES && !kept.isEmpty()) {
                takeKept();
                missedInPause++;
            }
            kept.add(new Kept(itsSpec, sample.duplicate()));
        }

        private Kept takeKept() {
            Kept oldest = kept.remove();
            keptBytes.addAndGet(-oldest.sample.length() - KEPT_OVERHEAD_BYTES);
            return oldest;
        }

        private void deliverKept() {
            while (!kept.isEmpty()) {
                TopicSpec then = kept.element().spec;
                Receiver late = listener.onTopic(id, then);
                while (!kept.isEmpty() && kept.element().spec.equals(then)) {
                    late.onSample(takeKept().sample, missedInPause);
                    missedInPause = 0;
                }
            }
        }

        synchronized void discardKept() {
            while (!kept.isEmpty()) {
                takeKept();
            }
        }

        void unsubscribe() {
            Subscription closing;
            synchronized (this) {
                drain();
                closing = subscription;
                subscription = null;
            }
            if (closing != null) {
                closing.close();
            }
            subscribed.set(false);
        }
    }
}
