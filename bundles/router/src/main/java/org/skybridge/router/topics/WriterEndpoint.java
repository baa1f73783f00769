package org.skybridge.router.topics;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.vehicles.RoutedDevice;

/** A device's writer. It owns the routes to networks; a route to a device belongs to that device's reader. */
final class WriterEndpoint extends DeclaredEndpoint implements Inlet {
    private final LinkTopics link;
    private final @Nullable TopicId applicationNode;
    private TopicSource source;

    WriterEndpoint(
            LinkTopics link,
            RoutedDevice device,
            Topic declared,
            String node,
            @Nullable TopicId applicationNode,
            TopicResolver resolver) {
        super(device, declared, node, resolver);
        this.link = link;
        this.applicationNode = applicationNode;
        source = openSource();
    }

    TopicSource source() {
        return source;
    }

    private TopicSource openSource() {
        Topic topic = device.withNamespace(declared);
        TopicId name = applicationNode != null
                ? applicationNode
                : new TopicId(device.link.name(), device.name, topic.domain(), topic.name(), 0);
        link.writers.add(topic.name(), this);
        resolver.reviseReadersOf(device.link, topic.name());
        return new TopicSource(resolver.nodes, device.link, device, topic, name, applicationNode == null);
    }

    private void closeSource() {
        String name = source.topic.name();
        link.writers.remove(name, this);
        resolver.readersOf(device.link, name).forEach(reader -> reader.closeRoutes(source::equals));
        resolver.reviseReadersOf(device.link, name);
        source.close();
    }

    @Override
    Map<RouteKey, Rule> wantedRoutes() {
        if (!source.topic.equals(device.withNamespace(declared))) {
            closeRoutes(any -> true);
            closeSource();
            source = openSource();
        }
        String name = source.topic.name();
        RuleTable.Verdict verdict = resolver.table.outOf(device.link, name, source.topic.domain());
        findings.noRoute(name, verdict, "from");
        Map<RouteKey, Rule> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match : verdict.matches()) {
            NetworkTopics network = resolver.network(match.rule().to());
            if (network != null && network.link != device.link && !device.isMuted()) {
                for (Transform.Form form :
                        formsOf(network.topicFor(source.topic, match), Transform.Direction.FROM_DEVICE)) {
                    addRoute(wanted, source, network, form, match.rule());
                }
            }
        }
        findings.clearOthers();
        return wanted;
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
        closeSource();
        super.withdraw();
    }
}
