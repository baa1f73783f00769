package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Sink;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.forwarding.RouteTarget;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RuleTable;
import org.skybridge.router.vehicles.RoutedDevice;

/** A device's reader. It owns every route that ends in it. */
final class ReaderEndpoint extends DeclaredEndpoint implements RouteTarget {
    /** What a link calls a topic that this reader wants from it. */
    record SourceName(String link, String name) {}

    private final Backlog backlog;
    private final Sink sink;
    private final long sinceNs;
    private final List<SourceName> sourceNames = new ArrayList<>(2);
    private Topic topic;

    ReaderEndpoint(
            LinkTopics link,
            RoutedDevice device,
            Topic declared,
            String node,
            Sink sink,
            long sinceNs,
            TopicResolver resolver) {
        super(device, declared, node, resolver);
        this.sink = sink;
        this.sinceNs = sinceNs;
        backlog = link.backlog;
        topic = device.withNamespace(declared);
    }

    @Override
    Map<RouteKey, RouteSpec> wantedRoutes() {
        forgetSourceNames();
        topic = device.withNamespace(declared);
        RuleTable.Verdict verdict = resolver.table.into(device.link, topic.name(), topic.domain());
        findings.noRoute(topic.name(), verdict, "to");
        Map<RouteKey, RouteSpec> wanted = new LinkedHashMap<>();
        for (RuleTable.Match match : device.isRefused() ? List.<RuleTable.Match>of() : verdict.matches()) {
            LinkTopics from = follow(match);
            if (from != null) {
                addWriters(wanted, from, match, writer -> writer != device || device.hearsItself);
                if (from.network != null && from.link != device.link) {
                    addNetwork(wanted, from.network, match);
                }
            }
        }
        Rule own = device.hearsItself ? resolver.table.withinDevice(device.link, topic.name()) : null;
        if (own != null) {
            RuleTable.Match match = new RuleTable.Match(own, topic.name());
            LinkTopics from = follow(match);
            if (from != null) {
                addWriters(wanted, from, match, device::equals);
            }
        }
        findings.clearOthers();
        return wanted;
    }

    /** Has this reader revised whenever the match's topic comes or goes. Returns its link, if that is there. */
    private @Nullable LinkTopics follow(RuleTable.Match match) {
        SourceName name = new SourceName(match.rule().from(), match.name());
        sourceNames.add(name);
        resolver.readersBySource.add(name, this);
        return resolver.link(name.link());
    }

    private void addWriters(
            Map<RouteKey, RouteSpec> wanted, LinkTopics from, RuleTable.Match match, Predicate<RoutedDevice> heard) {
        int domain = resolver.table.sourceDomain(match.rule(), device.link, topic.domain());
        for (WriterEndpoint writer : from.writers.get(match.name())) {
            TopicSource source = writer.source();
            if (!heard.test(writer.device)
                    || writer.device.isMuted()
                    || (domain >= 0 && source.topic.domain() != domain)) {
                continue;
            }
            if (topic.type().isEmpty()
                    || source.topic.type().isEmpty()
                    || topic.type().equals(source.topic.type())) {
                for (Transform.Conversion conversion : conversions(writer.end(), end(), leadsToDevice())) {
                    wanted.putIfAbsent(new RouteKey(source, null), new RouteSpec(match.rule(), conversion));
                }
            } else {
                findings.typeMismatch(topic, source.owner(), source.topic.type());
            }
        }
    }

    private void addNetwork(Map<RouteKey, RouteSpec> wanted, NetworkTopics network, RuleTable.Match match) {
        Topic onNetwork = network.topicFor(topic, match);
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
        List<Transform.Conversion> conversions = conversions(from, end(), leadsToDevice());
        for (Transform.Conversion conversion : conversions) {
            Topic form = conversion.from();
            if (form.match().isSelective()) {
                follow(new RuleTable.Match(match.rule(), form.name()));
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
    public boolean isWriter() {
        return false;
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
        return this;
    }

    @Override
    public RoutedLink link() {
        return device.link;
    }

    @Override
    public Backlog backlog() {
        return backlog;
    }

    @Override
    public Topic topic() {
        return topic;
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
    public boolean isReader() {
        return true;
    }

    @Override
    public boolean leadsToDevice() {
        return !device.link.isLocal();
    }

    @Override
    public String owner() {
        return device.label();
    }

    @Override
    public long sinceNs() {
        return sinceNs;
    }
}
