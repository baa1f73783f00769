package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.skybridge.api.route.Sink;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.forwarding.RouteTarget;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.topics.TopicResolver.SourceName;
import org.skybridge.router.vehicles.RoutedDevice;

/** A device's reader. It owns every route that ends in it. */
final class ReaderEndpoint extends DeclaredEndpoint {

    private final class Target extends RouteTarget {
        Target(Backlog backlog, long sinceNs) {
            super(device.link, backlog, device, device.withNamespace(declared), sinceNs);
        }

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            device.liveness.onSent();
            return sink.offer(sample, expiresNs);
        }

        @Override
        public long deliveredNs() {
            return sink.deliveredNs();
        }

        @Override
        public String nodeAt(String shown) {
            return ReaderEndpoint.this.nodeAt(shown);
        }

        @Override
        public boolean leadsToDevice() {
            return !device.link.isLocal();
        }
    }

    final RouteTarget target;

    private final Sink sink;
    private final List<SourceName> sourceNames = new ArrayList<>(2);

    ReaderEndpoint(
            Backlog backlog,
            RoutedDevice device,
            Topic declared,
            String node,
            Sink sink,
            long sinceNs,
            TopicResolver resolver) {
        super(device, declared, node, resolver);
        this.sink = sink;
        target = new Target(backlog, sinceNs);
    }

    @Override
    Map<RouteKey, RouteSpec> wantedRoutes() {
        forgetSourceNames();
        Topic topic = device.withNamespace(declared);
        target.topic = topic;
        RuleTable.Verdict verdict = findings.rulesFor(topic.name(), topic.domain(), false);
        Map<RouteKey, RouteSpec> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match : device.isRefused() ? List.<RuleTable.Match>of() : verdict.matches()) {
            addWriters(wanted, match, writer -> writer != device || device.hearsItself);
            NetworkTopics network = resolver.network(match.rule().from());
            if (network != null && network.link != device.link) {
                addNetwork(wanted, network, match);
            }
        }
        Rule own = device.hearsItself ? resolver.table.withinDevice(device.link, topic.name()) : null;
        if (own != null) {
            addWriters(wanted, new RuleTable.Match(own, topic.name()), device::equals);
        }
        findings.clearOthers();
        return wanted;
    }

    /** Has this reader revised whenever the match's topic comes or goes. */
    private SourceName follow(String link, String name) {
        SourceName source = new SourceName(link, name);
        sourceNames.add(source);
        resolver.readersBySource.add(source, this);
        return source;
    }

    private void addWriters(Map<RouteKey, RouteSpec> wanted, RuleTable.Match match, Predicate<RoutedDevice> heard) {
        Topic topic = target.topic;
        int domain = resolver.table.sourceDomain(match.rule(), device.link, topic.domain());
        for (WriterEndpoint writer : resolver.writers.get(follow(match.rule().from(), match.name()))) {
            TopicSource source = writer.source;
            if (!heard.test(writer.device)
                    || writer.device.isMuted()
                    || (domain >= 0 && source.topic.domain() != domain)) {
                continue;
            }
            if (topic.type().isEmpty()
                    || source.topic.type().isEmpty()
                    || topic.type().equals(source.topic.type())) {
                for (Transform.Conversion conversion : conversions(writer.end(), end(), target.leadsToDevice())) {
                    wanted.putIfAbsent(new RouteKey(source, null), new RouteSpec(match.rule(), conversion));
                }
            } else {
                findings.typeMismatch(topic, source.owner(), source.topic.type());
            }
        }
    }

    private void addNetwork(Map<RouteKey, RouteSpec> wanted, NetworkTopics network, RuleTable.Match match) {
        Topic onNetwork = network.topicFor(target.topic, match);
        if (onNetwork.type().isEmpty()) {
            // An application names no type, so it gets the topic as the network publishes it.
            Topic offered = network.offered(onNetwork.domain(), onNetwork.name());
            if (offered == null) {
                return;
            }
            onNetwork = network.topicFor(offered, match);
        }
        Set<String> taken = wanted.keySet().stream()
                .map(RouteKey::source)
                .filter(source -> source.link == network.link)
                .map(source -> source.topic.name())
                .collect(Collectors.toSet());
        var from = new Transform.End(network.link.name(), null, onNetwork);
        List<Transform.Conversion> conversions = conversions(from, end(), target.leadsToDevice());
        for (Transform.Conversion conversion : conversions) {
            Topic form = conversion.from();
            if (form.match().isSelective()) {
                follow(network.link.name(), form.name());
                network.hashesOf(form)
                        .filter(hash -> conversions.stream()
                                .map(Transform.Conversion::from)
                                .noneMatch(other -> other.name().equals(form.name())
                                        && other.match().accepts(other.hash(), hash)))
                        .forEach(hash -> findings.unknownLayout(form, network.link.name(), hash));
            }
            if (!taken.contains(form.name())
                    && network.link.canServe(form)
                    && !resolver.table.rules().denies(match.rule(), form.name())) {
                wanted.put(new RouteKey(network.source(form, true), null), new RouteSpec(match.rule(), conversion));
            }
        }
    }

    @Override
    public boolean send(Sample sample, long expiresNs) {
        return !device.isRefused() && sink.offer(sample, expiresNs);
    }

    private void forgetSourceNames() {
        sourceNames.forEach(name -> resolver.readersBySource.remove(name, this));
        sourceNames.clear();
    }

    @Override
    void withdraw() {
        forgetSourceNames();
        super.withdraw();
    }

    @Override
    RouteTarget target(RouteKey key) {
        return target;
    }
}
