package org.skybridge.shell;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.skybridge.api.Handle;
import org.skybridge.api.Words;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Router;
import org.skybridge.api.topic.Sample;

/**
 * Reads every node of one name, also those that appear later, and carries on through an update of the registry. It is
 * one more cursor on each node, so a slow reader misses samples and holds up nobody.
 *
 * <p>Its monitor guards the cursors. It is not held while the registry's table changes, since listeners wait for the loop.
 */
final class Tap implements Handle {
    private static final int DEEPEST_RING = 64;
    private static final int RING_BYTES = 256 << 10;
    private static final long AS_FOUND = -1;
    private static final AtomicLong SERIAL = new AtomicLong();

    /** Is lent each sample; {@code missed} is how many were overwritten just before it. */
    interface Reader {
        void onSample(TopicId id, Sample sample, long missed);
    }

    private record Rescued(TopicId id, Sample sample) {}

    private final Services services;
    private final String name;
    private final String reader;
    private final TopicId delivered;
    private final Thread owner = Thread.currentThread();
    private final Set<TopicId> followed = ConcurrentHashMap.newKeySet();
    private final Map<TopicId, Subscription> subscriptions = new ConcurrentHashMap<>();
    private final Queue<Rescued> rescued = new ConcurrentLinkedQueue<>();
    private final Sample sample = new Sample();
    private Registry registry;
    private Handle listening;
    private volatile boolean closed;
    private long lookedNs;
    /** Once a sample has come, there is nothing to explain. */
    private boolean explained;

    Tap(Services services, String command, String name) {
        this.services = services;
        this.name = name;
        this.delivered = TopicId.toLocal(name);
        this.reader = command + "#" + SERIAL.incrementAndGet();
        this.registry = services.registry();
        List<TopicInfo> nodes = registry.topics();
        for (TopicInfo node : nodes) {
            if (node.id().name().equals(name)) {
                TopicSpec spec = node.spec();
                int retained = node.advertised() && spec != null && spec.qos().durable()
                        ? spec.qos().depth()
                        : 0;
                follow(registry, node.id(), Math.max(0, node.generation() - retained));
            }
        }
        this.listening = listen(registry);
        demandIfOffered();
        if (subscriptions.isEmpty()) {
            Set<String> names = nodes.stream().map(node -> node.id().name()).collect(Collectors.toSet());
            System.err.println("waiting for an " + Words.unknown("topic", name, names));
        }
    }

    /** A network sends a topic only while something here reads it, so this asks for it as an application would. */
    private void demandIfOffered() {
        lookedNs = System.nanoTime();
        Router router = services.router;
        if (router == null) {
            return;
        }
        if (subscriptions.containsKey(delivered)) {
            explainSilence(router);
        } else if (router.offers().values().stream()
                .flatMap(List::stream)
                .anyMatch(offer -> offer.name().equals(name))) {
            follow(registry, delivered, AS_FOUND);
        }
    }

    private void explainSilence(Router router) {
        if (!explained
                && router.routes().stream()
                        .noneMatch(route ->
                                route.to().equals(TopicId.LOCAL) && route.as().equals(name))) {
            System.err.println("no route carries " + Words.printable(name)
                    + " to local, so it shows only while something else reads it; add a route with 'to: local'");
        }
        explained = true;
    }

    /** The type that a node was advertised with, or an empty string. */
    String typeOf(TopicId id) {
        TopicInfo node = registry.topic(id);
        TopicSpec spec = node == null ? null : node.spec();
        return spec == null ? "" : spec.type();
    }

    /** Hands over one unread sample of each node, and returns how many there were; at most {@code limit}. */
    int read(long limit, Reader to) {
        followRegistry();
        if (System.nanoTime() - lookedNs > Caller.SECOND_NS) {
            demandIfOffered();
        }
        Rescued last = rescued.poll();
        if (last != null) {
            return show(last.id(), last.sample(), 0, to);
        }
        int count = 0;
        for (Map.Entry<TopicId, Subscription> entry : subscriptions.entrySet()) {
            long missed = entry.getValue().missed();
            if (count < limit && update(entry.getValue())) {
                count += show(entry.getKey(), sample, entry.getValue().missed() - missed, to);
            }
        }
        return count;
    }

    /** What was rescued since the last look is older, and goes first. */
    private synchronized boolean update(Subscription subscription) {
        return rescued.isEmpty() && subscription.update(sample);
    }

    private int show(TopicId id, Sample shown, long missed, Reader to) {
        // What routes deliver to 'local' is a copy of what their sources have shown already.
        if (id.equals(delivered) && followed.size() > 1) {
            return 0;
        }
        to.onSample(id, shown, missed);
        explained = true;
        return 1;
    }

    private void followRegistry() {
        Registry current = services.registry;
        if (current != null && !current.equals(registry)) {
            registry = current;
            followed.forEach(id -> subscribe(current, id, AS_FOUND));
            listening = listen(current);
        }
    }

    private Handle listen(Registry to) {
        Handle handle = to.listen(id -> onChange(to, id));
        to.topics().forEach(node -> onChange(to, node.id()));
        return handle;
    }

    /** On the thread that changed the node, so that a publisher cannot come and go unseen. */
    private void onChange(Registry in, TopicId id) {
        TopicInfo node = id.name().equals(name) ? in.topic(id) : null;
        if (node == null) {
            return;
        }
        if (node.advertised()) {
            follow(in, id, 0);
        } else {
            rescue(id);
        }
        LockSupport.unpark(owner);
    }

    /** Copies out what a closed node still holds for this reader, since the node may be removed next. */
    private synchronized void rescue(TopicId id) {
        Subscription subscription = subscriptions.get(id);
        int bytes = rescued.stream().mapToInt(kept -> kept.sample().length()).sum();
        while (subscription != null && rescued.size() < DEEPEST_RING && bytes < RING_BYTES) {
            Sample last = new Sample();
            if (!subscription.take(last)) {
                return;
            }
            rescued.add(new Rescued(id, last));
            bytes += last.length();
        }
    }

    private void follow(Registry in, TopicId id, long cursor) {
        if (followed.add(id)) {
            subscribe(in, id, cursor);
        }
    }

    private void subscribe(Registry in, TopicId id, long cursor) {
        Subscription subscription = in.subscribe(id, reader);
        if (cursor != AS_FOUND) {
            subscription.seek(cursor);
        }
        // A deeper ring rides out a burst. It comes from the gateway's budget, so only small samples get one.
        TopicInfo node = in.topic(id);
        if (node != null && node.generation() > 0) {
            long depth = RING_BYTES / (1 + node.bytes() / node.generation());
            subscription.reserve((int) Math.max(1, Math.min(depth, DEEPEST_RING)));
        }
        subscription.onPublish(() -> LockSupport.unpark(owner));
        subscriptions.put(id, subscription);
        if (closed) {
            subscription.close();
        }
    }

    @Override
    public void close() {
        closed = true;
        listening.close();
        subscriptions.values().forEach(Subscription::close);
    }
}
