package org.skybridge.registry;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.text.Words;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The table of nodes. Its monitor guards which nodes there are; no sample passes through it. */
public final class TopicRegistry implements Registry {
    static final int MAX_NODES = 65_536;
    static final int MAX_READERS = 4096;

    /** How long after an update a reader finds its cursor again. */
    static final long BOOKMARK_LIFE_NS = TimeUnit.SECONDS.toNanos(60);

    private static final Logger LOG = LoggerFactory.getLogger(TopicRegistry.class);
    private static final String HANDOVER_KEY = "org.skybridge.registry";

    private final Buffers buffers;
    private final RingBudgets shares;
    private final LongSupplier clockNs;
    private final Map<TopicId, TopicNode> nodes = new LinkedHashMap<>();
    private final List<Consumer<TopicId>> listeners = new CopyOnWriteArrayList<>();
    private boolean handingOver;
    private boolean handedOver;
    private boolean bookmarked;
    private long collectedNs;

    public TopicRegistry(Buffers buffers, LongSupplier clockNs) {
        this.buffers = buffers;
        this.clockNs = clockNs;
        shares = new RingBudgets(buffers);
    }

    /** Takes over what the registry before it left, if anything. Call it before any other use. */
    public synchronized void collect(Handover handover) {
        if (handover.collect(HANDOVER_KEY) instanceof List<?> saved) {
            for (Object plain : saved) {
                SavedNode earlier = SavedNode.fromPlain((Map<?, ?>) plain, buffers);
                TopicNode node =
                        new TopicNode(earlier, shares.join(earlier.info().id()), clockNs);
                nodes.put(node.id, node);
                dropIfUnused(node);
            }
            bookmarked = true;
            collectedNs = clockNs.getAsLong();
        }
    }

    /** From now on, a subscription that is closed keeps its cursor for the next registry. */
    public synchronized void beginHandover() {
        expireBookmarks();
        bookmarked = false;
        handingOver = true;
    }

    /** Ends all publishers and subscriptions, and leaves the nodes for the next registry. */
    public synchronized void leave(Handover handover) {
        beginHandover();
        handedOver = true;
        listeners.clear();
        handover.leave(
                HANDOVER_KEY,
                nodes.values().stream().map(node -> node.handOver().toPlain()).toList());
        nodes.clear();
    }

    @Override
    public Publisher advertise(TopicId id, TopicSpec spec) {
        return announced(open(id, spec));
    }

    @Override
    public Publisher advertiseMulti(TopicId id, TopicSpec spec) {
        return announced(openLowestFree(id, spec));
    }

    @Override
    public Subscription subscribe(TopicId id, String reader) {
        Subscription subscription;
        synchronized (this) {
            TopicNode node = nodeFor(id);
            subscription = node.subscribe(reader, closed -> unsubscribe(node, closed));
        }
        announce(id);
        return subscription;
    }

    @Override
    public synchronized int instances(TopicId id) {
        int count = 0;
        for (int instance = 0; instance < MAX_INSTANCES; instance++) {
            count += advertised(id.withInstance(instance)) ? 1 : 0;
        }
        return count;
    }

    @Override
    public void remove(TopicId id) {
        synchronized (this) {
            TopicNode node = nodes.get(id);
            if (node == null) {
                return;
            }
            node.remove();
            dropIfUnused(node);
        }
        announce(id);
    }

    @Override
    public synchronized @Nullable TopicInfo topic(TopicId id) {
        TopicNode node = nodes.get(id);
        return node == null ? null : node.info();
    }

    @Override
    public List<TopicInfo> topics() {
        List<TopicNode> all;
        synchronized (this) {
            all = List.copyOf(nodes.values());
        }
        return all.stream().map(TopicNode::info).toList();
    }

    @Override
    public Handle listen(Consumer<TopicId> listener) {
        Consumer<TopicId> guarded = id -> {
            try {
                listener.accept(id);
            } catch (RuntimeException | LinkageError fault) {
                LOG.warn("A listener threw on a change of {}", id.name(), fault);
            }
        };
        listeners.add(guarded);
        return () -> listeners.remove(guarded);
    }

    private synchronized Publisher open(TopicId id, TopicSpec spec) {
        if (spec.size() < 0 || spec.size() > Sample.MAX_BYTES) {
            throw new RefusedException(Words.printable(id.name()) + " cannot have samples of " + spec.size()
                    + " bytes; the most is " + Sample.MAX_BYTES);
        }
        TopicNode node = nodeFor(id);
        return new NodePublisher(node, node.advertise(spec));
    }

    private synchronized Publisher openLowestFree(TopicId id, TopicSpec spec) {
        for (int instance = 0; instance < MAX_INSTANCES; instance++) {
            if (!advertised(id.withInstance(instance))) {
                return open(id.withInstance(instance), spec);
            }
        }
        throw new RefusedException(
                "all " + MAX_INSTANCES + " instances of " + Words.printable(id.name()) + " are advertised");
    }

    private boolean advertised(TopicId id) {
        TopicNode node = nodes.get(id);
        return node != null && node.advertised();
    }

    private TopicNode nodeFor(TopicId id) {
        if (handedOver) {
            throw new RefusedException("this registry has been replaced; use the new service");
        }
        if (id.instance() < 0 || id.instance() >= MAX_INSTANCES) {
            throw new RefusedException(Words.printable(id.name()) + " has no instance " + id.instance()
                    + "; they run from 0 to " + (MAX_INSTANCES - 1));
        }
        expireBookmarks();
        TopicNode node = nodes.get(id);
        if (node == null) {
            if (nodes.size() >= MAX_NODES) {
                dropOldestIdle(id);
            }
            node = new TopicNode(id, shares.join(id), clockNs);
            nodes.put(id, node);
        }
        return node;
    }

    private void dropOldestIdle(TopicId newcomer) {
        TopicNode idle = nodes.values().stream()
                .filter(node -> !node.advertised() && node.idle())
                .findFirst()
                .orElseThrow(() -> new RefusedException("no room for " + Words.printable(newcomer.name())
                        + ": the registry holds " + MAX_NODES + " topics, all in use"));
        idle.remove();
        dropIfUnused(idle);
    }

    private void expireBookmarks() {
        if (bookmarked && clockNs.getAsLong() - collectedNs > BOOKMARK_LIFE_NS) {
            bookmarked = false;
            nodes.values().forEach(TopicNode::dropBookmarks);
            List.copyOf(nodes.values()).forEach(this::dropIfUnused);
        }
    }

    private void unsubscribe(TopicNode node, NodeSubscription reader) {
        synchronized (this) {
            if (!node.unsubscribe(reader, handingOver)) {
                return;
            }
            dropIfUnused(node);
        }
        announce(node.id);
    }

    private void dropIfUnused(TopicNode node) {
        if (node.canBeDropped() && nodes.remove(node.id, node)) {
            shares.leave(node.id);
        }
    }

    private Publisher announced(Publisher publisher) {
        announce(publisher.id());
        return publisher;
    }

    private void announce(TopicId id) {
        listeners.forEach(listener -> listener.accept(id));
    }

    private final class NodePublisher implements Publisher {
        private final TopicNode node;
        private final int epoch;
        private final AtomicBoolean closed = new AtomicBoolean();

        NodePublisher(TopicNode node, int epoch) {
            this.node = node;
            this.epoch = epoch;
        }

        @Override
        public TopicId id() {
            return node.id;
        }

        @Override
        public boolean publish(Sample sample) {
            return !closed.get() && node.publish(sample, epoch);
        }

        @Override
        public void close() {
            if (!closed.getAndSet(true) && node.unadvertise(epoch)) {
                announce(node.id);
            }
        }
    }
}
