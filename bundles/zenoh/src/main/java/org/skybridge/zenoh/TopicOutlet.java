package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * The gateway's writer for one topic. The type hash is part of a ROS key, and a wrong one matches nothing. So it is
 * published under each hash that its subscribers use and that can be right: the one it was given, Humble's lack of one,
 * or any at all if it was given none.
 */
final class TopicOutlet implements Outlet, Graph.Member {
    private static final String MISMATCH = "type_hash_mismatch";
    private static final int MAX_HASHES = 4;

    final Topic topic;
    final KeyExpr pattern;
    final Values values;
    final @Nullable History history;

    private record Delivery(Publication publication, Target target) {}

    private final Endpoints endpoints;
    private final Broker broker;
    private final LinkContext link;
    private final Drops drops;
    private final long origin;
    private final Runnable onDemand;
    private final List<Handle> held;
    private final Sample value = new Sample();
    /** By hash. Subscribers with wildcards get the first. */
    private final Map<String, Publication> publications = new TreeMap<>();

    private Delivery[] deliveries = {};
    private Set<String> nodes = Set.of();
    private boolean refusesVehicle;
    private long version = -1;
    private boolean reportedWanted;
    private long sequence;
    private long lastWallNs;
    private boolean closed;

    TopicOutlet(Endpoints endpoints, Topic topic, KeyExpr pattern, long origin, Runnable onDemand) {
        this.endpoints = endpoints;
        this.broker = endpoints.broker;
        this.link = endpoints.node.link();
        this.drops = endpoints.node.drops();
        this.topic = topic;
        this.pattern = pattern;
        this.origin = origin;
        this.onDemand = onDemand;
        this.values = Values.of(topic);
        this.history =
                topic.qos().durable() ? new History(link.buffers(), topic.qos().depth()) : null;
        this.held = List.of(endpoints.graph.watch(topic), broker.watch(Kind.SUBSCRIBER, pattern));
        this.reportedWanted = wanted();
    }

    @Override
    public boolean wanted() {
        if (version != broker.declarations.version() && !closed) {
            resolve();
        }
        return deliveries.length > 0;
    }

    @Override
    public void nameNodes(Set<String> next) {
        nodes = next;
        publications.values().forEach(publication -> publication.nameNodes(next));
    }

    /** Subscribers have come or gone. */
    void review() {
        if (wanted() != reportedWanted) {
            reportedWanted = !reportedWanted;
            onDemand.run();
        }
    }

    private void resolve() {
        List<Declaration> subscribers = broker.declarations.remote(Kind.SUBSCRIBER, pattern);
        refusesVehicle = subscribers.removeIf(broker.vehicles::refuses);
        followHashes(subscribers);
        List<Delivery> found = new ArrayList<>();
        Set<Face> served = new HashSet<>();
        for (boolean wild : List.of(false, true)) {
            for (Publication publication : publications.values()) {
                List<Declaration> matching = subscribers.stream()
                        .filter(each -> each.key.isWild() == wild && each.key.intersects(publication.key))
                        .toList();
                for (Target target : broker.targets(matching, publication.key, topic.name())) {
                    if (served.add(target.face()) || !wild) {
                        found.add(new Delivery(publication, target));
                    }
                }
            }
        }
        deliveries = found.toArray(Delivery[]::new);
        version = broker.declarations.version();
    }

    private void followHashes(List<Declaration> subscribers) {
        Map<Boolean, List<String>> asked = subscribers.stream()
                .map(subscriber -> TopicKeys.hashOf(subscriber.key))
                .filter(hash -> values == Values.ROS && !hash.isEmpty())
                .distinct()
                .collect(Collectors.partitioningBy(hash -> TopicKeys.agrees(topic, hash)));
        reportMismatch(asked.getOrDefault(false, List.of()));
        List<String> hashes =
                asked.getOrDefault(true, List.of()).stream().limit(MAX_HASHES).toList();
        if (hashes.isEmpty() && !publications.isEmpty()) {
            return;
        }
        List<String> due = hashes.isEmpty() ? List.of(TopicKeys.hashOf(topic)) : hashes;
        due.forEach(hash ->
                publications.computeIfAbsent(hash, unused -> new Publication(endpoints, this, hash, origin, nodes)));
        for (String hash : List.copyOf(publications.keySet())) {
            if (!due.contains(hash)) {
                Objects.requireNonNull(publications.remove(hash)).close();
            }
        }
    }

    private void reportMismatch(List<String> hashes) {
        if (hashes.isEmpty()) {
            link.health().clear(MISMATCH, pattern.text());
        } else {
            link.health()
                    .raise(
                            MISMATCH,
                            pattern.text(),
                            "a subscriber of " + topic.name() + " wants " + hashes.get(0) + ", but its samples are "
                                    + topic.hash(),
                            "Build both sides from the same definition of " + topic.type() + ".");
        }
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        if (wanted() && !anyTakesSample()) {
            return false;
        }
        if (!values.select(sample, value)) {
            drops.notCdr.add(deliveries.length == 0 ? 1 : 0);
            for (Delivery delivery : deliveries) {
                delivery.target().drops().dropped(DropReason.NOT_CDR, 1);
            }
            return true;
        }
        sequence++;
        // Subscribers drop a sample whose timestamp is not above the last.
        lastWallNs = Math.max(lastWallNs + 1, link.wallNs(sample.receivedNs()));
        if (history != null && !closed && !history.add(sequence, value, lastWallNs)) {
            drops.noMemory.increment();
        }
        if (refusesVehicle) {
            drops.vehicleRefused.increment();
        }
        for (Delivery delivery : deliveries) {
            if (expiresNs < link.nowNs()) {
                delivery.target().drops().dropped(DropReason.TOO_OLD, 1);
            } else if (history == null
                    && sample.receivedNs() < delivery.target().sinceNs()) {
                delivery.target().drops().dropped(DropReason.BEFORE_SUBSCRIPTION, 1);
            } else {
                delivery.publication().push(delivery.target(), value, sequence, lastWallNs, expiresNs);
            }
        }
        return true;
    }

    /** While one subscriber keeps up, the others' samples wait in their own queues and hold nobody back. */
    private boolean anyTakesSample() {
        for (Delivery delivery : deliveries) {
            if (delivery.target().face().outbox.takesSample()) {
                return true;
            }
        }
        return false;
    }

    /** The number of the last sample. */
    long sequence() {
        return sequence;
    }

    @Override
    public void withhold() {
        if (history != null) {
            history.withholdUpTo(sequence);
        }
    }

    @Override
    public void restore() {
        if (history != null) {
            history.restore();
            publications.values().forEach(Publication::announceHistory);
        }
    }

    @Override
    public void close() {
        if (endpoints.forget(this)) {
            closed = true;
            deliveries = new Delivery[0];
            reportMismatch(List.of());
            publications.values().forEach(Publication::close);
            publications.clear();
            held.forEach(Handle::close);
            if (history != null) {
                history.release();
            }
        }
    }
}
