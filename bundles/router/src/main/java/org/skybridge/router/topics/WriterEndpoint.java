package org.skybridge.router.topics;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.vehicles.RoutedDevice;

/** A device's writer. It owns the routes to networks; a route to a device belongs to that device's reader. */
final class WriterEndpoint extends DeclaredEndpoint implements Inlet {
    /** A reload that changes the topic's name replaces it. */
    TopicSource source;

    private final @Nullable TopicId applicationNode;

    private @Nullable Predicate<Sample> filter;
    private @Nullable String layoutHash;

    WriterEndpoint(
            RoutedDevice device,
            Topic declared,
            String node,
            @Nullable TopicId applicationNode,
            TopicResolver resolver) {
        super(device, declared, node, resolver);

        this.applicationNode = applicationNode;
        source = openSource();
    }

    private TopicSource openSource() {
        Topic topic = device.withNamespace(declared);
        TopicId name = applicationNode != null
                ? applicationNode
                : new TopicId(device.link.name(), device.name, topic.domain(), topic.name(), 0);
        resolver.writers.add(new TopicResolver.SourceName(device.link.name(), topic.name()), this);
        resolver.reviseReadersOf(device.link, topic.name());
        return new TopicSource(resolver.nodes, device.link, device, topic, name, applicationNode == null);
    }

    private void closeSource() {
        String name = source.topic.name();
        resolver.writers.remove(new TopicResolver.SourceName(device.link.name(), name), this);
        resolver.readersOf(device.link, name).forEach(reader -> reader.closeRoutes(key -> key.source() == source));
        resolver.reviseReadersOf(device.link, name);
        source.close();
    }

    @Override
    Map<RouteKey, RouteSpec> wantedRoutes() {
        if (!source.topic.equals(device.withNamespace(declared))) {
            closeRoutes(any -> true);
            closeSource();
            source = openSource();
            source.identify(layoutHash);
        }
        String name = source.topic.name();
        RuleTable.Verdict verdict = findings.rulesFor(name, source.topic.domain(), true);
        Map<RouteKey, RouteSpec> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match : verdict.matches()) {
            NetworkTopics network = resolver.network(match.rule().to());
            if (network != null && network.link != device.link && !device.isMuted()) {
                var to = new Transform.End(network.link.name(), null, network.topicFor(source.topic, match));
                boolean command = network.link.isCommand(match.name(), resolver.table.commands());
                for (Transform.Conversion conversion : conversions(end(), to, command)) {
                    if (!isDenied(match, name, conversion)) {
                        addRoute(wanted, source, network, new RouteSpec(match.rule(), conversion));
                    }
                }
            }
        }
        findings.clearOthers();
        return wanted;
    }

    @Override
    public void publish(Sample sample) {
        if (filter == null || passes(filter, sample)) {
            source.publish(sample);
        }
    }

    /** What a transform learns from a sample may change the routes that this very sample takes. */
    private boolean passes(Predicate<Sample> test, Sample sample) {
        boolean passes = test.test(sample);
        resolver.settle();
        return passes;
    }

    @Override
    public void revise() {
        super.revise();
        resolver.reviseReadersOf(device.link, source.topic.name());
    }

    @Override
    public void filter(@Nullable Predicate<Sample> next) {
        filter = next;
    }

    @Override
    public void identify(String hash) {
        layoutHash = hash;
        source.identify(hash);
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
