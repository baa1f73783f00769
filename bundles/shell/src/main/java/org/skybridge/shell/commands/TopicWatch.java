package org.skybridge.shell.commands;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.text.Words;

/** Follows every node of one name for a command, and tells the user why no sample comes. The command's thread owns it. */
final class TopicWatch implements TopicFollower.Listener, Handle {
    private static final AtomicLong SERIAL = new AtomicLong();

    private final Services services;
    private final String name;
    private final TopicFollower.Listener listener;
    private final TopicFollower follower;
    private Registry registry;
    private boolean requested;
    private long nextCheckNs = System.nanoTime();
    private volatile boolean hasSource;
    private volatile String refusal = "";

    /** True once a sample has come, or the user has been told why none does. */
    private volatile boolean explained;

    TopicWatch(Services services, String command, String name, TopicFollower.Listener listener) {
        this.services = services;
        this.name = name;
        this.listener = listener;
        follower = new TopicFollower(
                command + "#" + SERIAL.incrementAndGet(), id -> id.name().equals(name), this);
        registry = services.registry();
        List<TopicInfo> nodes = registry.topics();
        follower.attach(registry);
        requestIfOffered();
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
        if (!refusal.isEmpty()) {
            throw new RefusedException(refusal);
        }
        Registry latest = services.registry;
        if (latest != null && !latest.equals(registry)) {
            registry = latest;
            follower.attach(latest);
        }
        requestIfOffered();
    }

    /** A network sends a topic only while something here reads it. */
    private void requestIfOffered() {
        Router router = services.router;
        if (router == null || System.nanoTime() - nextCheckNs < 0) {
            return;
        }
        nextCheckNs = System.nanoTime() + ShellClient.SECOND_NS;
        if (requested) {
            explainSilence(router);
        } else if (router.offers().values().stream()
                .flatMap(List::stream)
                .anyMatch(offer -> offer.name().equals(name))) {
            requested = true;
            follower.request(name);
        }
    }

    @Override
    public void onRefused(TopicId id, String reason) {
        refusal = reason;
    }

    @Override
    public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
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
