package org.skybridge.shell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
 */
final class Tap implements Handle {
    private static final int DEEPEST_RING = 64;
    private static final int RING_BYTES = 256 << 10;
    private static final AtomicLong SERIAL = new AtomicLong();

    /** Is lent each sample; {@code missed} is how many were overwritten just before it. */
    interface Reader {
        void onSample(TopicId id, Sample sample, long missed);
    }

    private final Services services;
    private final String name;
    private final String reader;
    private final TopicId delivered;
    private final Thread owner = Thread.currentThread();
    private final Set<TopicId> changed = ConcurrentHashMap.newKeySet();
    private final Map<TopicId, Subscription> subscriptions = new LinkedHashMap<>();
    private final Sample sample = new Sample();
    private Registry registry;
    private Handle listening;
    private long lookedNs;
    /** Once a sample has come, there is nothing to explain. */
    private boolean explained;

    Tap(Services services, String command, String name) {
        this.services = services;
        this.name = name;
        this.delivered = TopicId.toLocal(name);
        this.reader = command + "#" + SERIAL.incrementAndGet();
        this.registry = services.registry();
        this.listening = registry.listen(this::onChange);
        List<TopicInfo> nodes = registry.topics();
        for (TopicInfo node : nodes) {
            if (node.id().name().equals(name)) {
                TopicSpec spec = node.spec();
                int retained = spec != null && spec.qos().durable() ? spec.qos().depth() : 0;
                subscribe(node.id()).seek(Math.max(0, node.generation() - retained));
            }
        }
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
            subscribe(delivered);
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
        for (TopicId id : List.copyOf(changed)) {
            changed.remove(id);
            TopicInfo node = registry.topic(id);
            if (node != null && node.advertised() && !subscriptions.containsKey(id)) {
                subscribe(id).seek(0);
            }
        }
        int count = 0;
        for (Map.Entry<TopicId, Subscription> entry : subscriptions.entrySet()) {
            long missed = entry.getValue().missed();
            // What routes deliver to 'local' is a copy of what their sources have shown already.
            if (count < limit
                    && entry.getValue().update(sample)
                    && !(entry.getKey().equals(delivered) && (subscriptions.size() > 1 || !changed.isEmpty()))) {
                to.onSample(entry.getKey(), sample, entry.getValue().missed() - missed);
                count++;
                explained = true;
            }
        }
        return count;
    }

    private void followRegistry() {
        Registry current = services.registry;
        if (current != null && !current.equals(registry)) {
            registry = current;
            listening = current.listen(this::onChange);
            List.copyOf(subscriptions.keySet()).forEach(this::subscribe);
            current.topics().forEach(node -> onChange(node.id()));
        }
    }

    private Subscription subscribe(TopicId id) {
        Subscription subscription = registry.subscribe(id, reader);
        subscriptions.put(id, subscription);
        // A deeper ring rides out a burst. It comes from the gateway's budget, so only small samples get one.
        TopicInfo node = registry.topic(id);
        if (node != null && node.generation() > 0) {
            long depth = RING_BYTES / (1 + node.bytes() / node.generation());
            subscription.reserve((int) Math.max(1, Math.min(depth, DEEPEST_RING)));
        }
        subscription.onPublishInline(() -> LockSupport.unpark(owner));
        return subscription;
    }

    private void onChange(TopicId id) {
        if (id.name().equals(name)) {
            changed.add(id);
            LockSupport.unpark(owner);
        }
    }

    @Override
    public void close() {
        listening.close();
        subscriptions.values().forEach(Subscription::close);
    }
}
