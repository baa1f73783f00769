package org.skybridge.router;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.plan.Rule;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** A device's reader. It anchors every route that ends in it. */
final class Reader extends Anchor implements Target {
    /** What a link calls a topic that this reader wants from it. */
    record Wish(String link, String name) {}

    private final RoutedDevice device;
    private final Topic declared;
    private final String node;
    private final Sink sink;
    private final long sinceNs;
    private final Remarks remarks;
    private final List<Wish> wishes = new ArrayList<>(2);
    private final HeldClaims claims;
    private Topic topic;

    Reader(RoutedDevice device, Topic declared, String node, Sink sink, long sinceNs, Resolver resolver) {
        super(resolver);
        this.device = device;
        this.declared = declared;
        this.node = node;
        this.sink = sink;
        this.sinceNs = sinceNs;
        remarks = new Remarks(device);
        claims = new HeldClaims(device, resolver);
        topic = device.publish(declared);
    }

    @Override
    Map<Leg, Rule> legs() {
        forgetWishes();
        topic = device.publish(declared);
        RuleTable.Verdict verdict = resolver.into(device.side, topic.name(), topic.domain());
        remarks.noRoute(topic.name(), verdict, "to");
        Map<Leg, Rule> legs = new LinkedHashMap<>();
        claims.takeIfCommand(topic, verdict.matches());
        if (!device.isRefused()) {
            for (RuleTable.Match match : verdict.matches()) {
                Wish wish = new Wish(match.rule().from(), match.name());
                wishes.add(wish);
                resolver.wishes.add(wish, this);
                Side from = resolver.side(wish.link());
                if (from != null) {
                    addWriters(legs, from, match);
                    addNetwork(legs, from, match);
                }
            }
        }
        remarks.settle();
        return legs;
    }

    private void addWriters(Map<Leg, Rule> legs, Side from, RuleTable.Match match) {
        int domain = resolver.sourceDomain(match.rule(), device.side, topic);
        for (Writer writer : from.writers.get(match.name())) {
            Source source = writer.source();
            RoutedDevice sender = Objects.requireNonNull(source.device);
            // Applications share one device, and what is routed to them is never routed again.
            boolean returns = sender == device && !device.side.isLocal();
            if (returns || sender.isMuted() || (domain >= 0 && source.topic.domain() != domain)) {
                continue;
            }
            if (topic.type().isEmpty()
                    || source.topic.type().isEmpty()
                    || topic.type().equals(source.topic.type())) {
                legs.putIfAbsent(new Leg(source, null), match.rule());
            } else {
                remarks.typeMismatch(topic, source);
            }
        }
    }

    private void addNetwork(Map<Leg, Rule> legs, Side from, RuleTable.Match match) {
        NetworkSide network = from.network;
        if (network == null || from == device.side) {
            return;
        }
        Topic wanted = resolver.onNetwork(from, topic, match);
        if (wanted.type().isEmpty()) {
            // An application names no type, so it gets the topic as the network publishes it.
            Topic offered = network.offered(wanted.domain(), wanted.name());
            if (offered == null) {
                return;
            }
            wanted = resolver.onNetwork(from, offered, match);
        }
        for (Leg leg : legs.keySet()) {
            if (leg.source().side == from && leg.source().topic.name().equals(wanted.name())) {
                return;
            }
        }
        legs.put(new Leg(network.source(wanted, true), null), match.rule());
    }

    private void forgetWishes() {
        wishes.forEach(wish -> resolver.wishes.remove(wish, this));
        wishes.clear();
        claims.release();
    }

    @Override
    void withdraw() {
        forgetWishes();
        remarks.settle();
        device.anchors.remove(this);
    }

    @Override
    String nodeAt(String shown) {
        return device.nodeAt(node, declared.name(), shown);
    }

    @Override
    Target target(Leg leg) {
        return this;
    }

    @Override
    public Side side() {
        return device.side;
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
    public boolean offerHistory(Sample sample) {
        return offer(sample, Long.MAX_VALUE);
    }

    @Override
    public boolean leadsToDevice() {
        return !device.side.isLocal();
    }

    @Override
    public String owner() {
        return device.label();
    }

    @Override
    public long sinceNs() {
        return sinceNs;
    }

    @Override
    public long resumeAt() {
        return -1;
    }

    @Override
    public boolean wanted() {
        return true;
    }

    @Override
    public void release(long cursor) {}
}
