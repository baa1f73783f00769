package org.skybridge.shell;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.Words;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Router;

/** Follows every node of one name for a command, and tells the user why no sample comes. The command's thread owns it. */
final class Tap implements Handle {
    private static final AtomicLong SERIAL = new AtomicLong();

    private final Services services;
    private final String name;
    private final TopicFollower.Listener listener;
    private final TopicFollower follower;
    private @Nullable Registry registry;
    private boolean requested;
    private long nextLookNs = System.nanoTime();
    private volatile boolean hasSource;

    /** Once a sample has come, there is nothing to explain. */
    private volatile boolean explained;

    Tap(Services services, String command, String name, TopicFollower.Listener listener) {
        this.services = services;
        this.name = name;
        this.listener = listener;
        follower = new TopicFollower(
                command + "#" + SERIAL.incrementAndGet(), id -> id.name().equals(name), this::onTopic);
        List<TopicInfo> nodes = services.registry().topics();
        keepFollowing();
        if (follower.size() == 0) {
            Set<String> names = nodes.stream().map(node -> node.id().name()).collect(Collectors.toSet());
            System.err.println(
                    names.contains(name)
                            ? "waiting for a publisher of " + Words.printable(name)
                            : "waiting for an " + Words.unknown("topic", name, names));
        }
    }

    /** Call it often. It moves to a new registry, and asks for the topic once a network offers it. */
    void keepFollowing() {
        Registry latest = services.registry;
        if (latest != null && !latest.equals(registry)) {
            registry = latest;
            follower.attach(latest);
        }
        Router router = services.router;
        if (router == null || System.nanoTime() - nextLookNs < 0) {
            return;
        }
        nextLookNs = System.nanoTime() + Caller.SECOND_NS;
        if (requested) {
            explainSilence(router);
        } else if (router.offers().values().stream()
                .flatMap(List::stream)
                .anyMatch(offer -> offer.name().equals(name))) {
            requested = true;
            follower.request(name);
        }
    }

    private TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
        boolean isCopy = id.equals(TopicId.toLocal(name));
        if (!isCopy) {
            hasSource = true;
        }
        TopicFollower.Receiver receiver = listener.onTopic(id, spec);
        return (sample, missed) -> {
            // What routes deliver to 'local' repeats its source, unless a route has renamed it to this name.
            if (!isCopy || !hasSource) {
                explained = true;
                receiver.onSample(sample, missed);
            }
        };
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

    @Override
    public void close() {
        follower.close();
    }
}
