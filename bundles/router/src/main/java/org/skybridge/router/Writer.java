package org.skybridge.router;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** A device's writer. It anchors the routes to networks; a route to a device belongs to that device's reader. */
final class Writer extends Anchor implements Inlet {
    private final RoutedDevice device;
    private final Topic declared;
    private final String node;
    private final @Nullable TopicId applicationNode;
    private final Nodes nodes;
    private final Remarks remarks;
    private Source source;

    /** With an {@code applicationNode}, the samples are in the registry already. */
    Writer(
            RoutedDevice device,
            Topic declared,
            String node,
            @Nullable TopicId applicationNode,
            Nodes nodes,
            Resolver resolver) {
        super(resolver);
        this.device = device;
        this.declared = declared;
        this.node = node;
        this.applicationNode = applicationNode;
        this.nodes = nodes;
        remarks = new Remarks(device);
        source = enter();
    }

    Source source() {
        return source;
    }

    private Source enter() {
        Topic topic = device.publish(declared);
        TopicId name = applicationNode != null
                ? applicationNode
                : new TopicId(device.side.name(), device.name(), topic.domain(), topic.name(), 0);
        device.side.writers.add(topic.name(), this);
        resolver.reviseReadersOf(device.side, topic.name());
        return new Source(nodes, device.side, device, topic, name, applicationNode == null);
    }

    private void leave() {
        String name = source.topic.name();
        device.side.writers.remove(name, this);
        for (Reader reader : resolver.readersOf(device.side, name)) {
            reader.closeRoutes(source::equals);
        }
        resolver.reviseReadersOf(device.side, name);
        source.close();
    }

    @Override
    Map<Leg, Rule> legs() {
        if (!source.topic.equals(device.publish(declared))) {
            closeRoutes(any -> true);
            leave();
            source = enter();
        }
        String name = source.topic.name();
        RuleTable.Verdict verdict = resolver.outOf(device.side, name, source.topic.domain());
        remarks.noRoute(name, verdict, "from");
        Map<Leg, Rule> legs = new LinkedHashMap<>();
        for (RuleTable.Match match : verdict.matches()) {
            NetworkSide network = resolver.network(match.rule().to());
            if (network != null && network.side != device.side && !device.isMuted()) {
                addOutletLeg(legs, source, network, match);
            }
        }
        remarks.settle();
        return legs;
    }

    @Override
    String nodeAt(String shown) {
        return device.nodeAt(node, declared.name(), shown);
    }

    @Override
    public void publish(Sample sample) {
        source.publish(sample);
    }

    @Override
    public void dropped(DropReason reason, long samples) {
        source.dropped(reason, samples);
    }

    @Override
    void withdraw() {
        leave();
        remarks.settle();
        device.anchors.remove(this);
    }
}
