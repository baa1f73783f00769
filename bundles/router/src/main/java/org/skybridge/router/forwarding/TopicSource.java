package org.skybridge.router.forwarding;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** A topic node, and the routes that read it. It outlives the registry's bundle, and finds its node again by name. */
public class TopicSource implements Inlet {

    public final RoutedLink link;
    public final @Nullable RoutedDevice device;
    public final Topic topic;
    public final TopicId id;
    final boolean ownsNode;
    public final List<SampleRoute> routes = new ArrayList<>(2);

    private final TopicNodes nodes;

    private @Nullable Publisher publisher;

    /** The hash that {@link #sampleBytes} was last worked out for. */
    private @Nullable String sizedHash;

    private int sampleBytes;
    private boolean closed;

    /** With {@code ownsNode} false, an application publishes to the node and the router only reads it. */
    public TopicSource(
            TopicNodes nodes,
            RoutedLink link,
            @Nullable RoutedDevice device,
            Topic topic,
            TopicId name,
            boolean ownsNode) {
        this.nodes = nodes;
        this.link = link;
        this.device = device;
        this.topic = topic;
        this.ownsNode = ownsNode;
        id = nodes.add(this, name);
        if (topic.match() != HashMatch.DEFAULT) {
            identify(topic.hash());
        }
        recheckSize();
        attach();
    }

    @Override
    public void publish(Sample sample) {
        if (device != null && device.isMuted()) {
            link.vehicleRefused.increment();
        } else if (publisher == null) {
            dropped(DropReason.NO_REGISTRY, 1);
        } else if (!publisher.publish(sample)) {
            dropped(DropReason.NO_BUFFER, 1);
        } else if (routes.isEmpty()) {
            link.noRoute.increment();
        }
    }

    @Override
    public int sampleBytes(String hash) {
        if (!hash.equals(sizedHash)) {
            sizedHash = hash;
            MessageType defined = hash.isEmpty()
                    ? nodes.types.definitionOf(topic, List.of(topic.name()))
                    : nodes.types.byHash(topic.type(), hash);
            sampleBytes = defined == null ? 0 : defined.fixedSize();
        }
        return sampleBytes;
    }

    /** Says which layout its samples have; see {@link KnownTypes#identify}. */
    public final void identify(@Nullable String hash) {
        nodes.types.identify(id, hash);
    }

    final void recheckSize() {
        sizedHash = null;
        routes.forEach(route -> route.size.recheck());
    }

    @Override
    public boolean feedsDevice() {
        for (int i = 0; i < routes.size(); i++) {
            if (routes.get(i).target.isReader) {
                return true;
            }
        }
        return false;
    }

    /** Puts a sample from before a restart into the node. Call it before there are routes, which then see it as history. */
    public void restore(Sample sample) {
        if (publisher != null) {
            publisher.publish(sample);
        }
    }

    @Override
    public void dropped(DropReason reason, long samples) {
        link.counting.dropped(reason, samples);
        for (int i = 0; i < routes.size(); i++) {
            routes.get(i).findings.dropped(reason, samples);
        }
    }

    final void attach() {
        Registry registry = nodes.registry();
        if (registry != null && ownsNode) {
            try {
                publisher = registry.advertise(id, new TopicSpec(topic.type(), TopicSpec.VARIABLE, topic.qos()));
            } catch (RefusedException e) {
                link.reportLimit(label(), e);
            }
        }
        routes.forEach(SampleRoute::attach);
    }

    void detach() {
        routes.forEach(route -> route.queue.detach());
        if (publisher != null) {
            publisher.close();
            publisher = null;
        }
    }

    public String owner() {
        return device == null ? link.name() : device.label();
    }

    public String label() {
        return owner() + " " + topic.name();
    }

    /** What the next router knows it by. Only a chosen hash counts, since that router may not have learnt another yet. */
    String key() {
        return label() + " " + topic.domain() + " " + topic.type() + " "
                + topic.qos().reliable() + " " + topic.qos().durable()
                + topic.match().chosen(topic.hash());
    }

    /** Call it when no route is left. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            identify(null);
            detach();

            link.clearLimit(label());
            nodes.remove(this, id, ownsNode);
        }
    }
}
