package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.PushDestination;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.session.ZenohDrops;

/**
 * The gateway's publisher of one topic. The type hash is part of a ROS key, and a wrong hash matches nothing. So the
 * topic is published under each hash that its subscribers use and that can be right: the topic's own, Humble's lack of
 * one, or any hash if the topic has none.
 */
final class TopicPublisher implements Outlet, GraphTokens.Member {
    private static final String MISMATCH = "type_hash_mismatch";
    private static final int MAX_HASHES = 4;

    final Topic topic;
    final KeyExpr pattern;
    ValueFormat format;
    final @Nullable PublisherCache cache;

    private record Delivery(KeyPublisher keyPublisher, PushDestination destination) {}

    private final ZenohNetwork network;
    private final Broker broker;
    private final LinkContext link;
    private final ZenohDrops drops;
    private final FindingSet findings;
    private final long origin;
    private final Runnable onDemand;
    private final List<Handle> held;
    private final Sample value = new Sample();
    /** By hash. Subscribers with wildcards get the first. */
    private final Map<String, KeyPublisher> keyPublishers = new TreeMap<>();

    /** Under a bridge's key, while a bridge subscribes to a ROS topic. */
    private @Nullable KeyPublisher bridged;

    private final Task announce;

    /** Whether the cache has a sample that some subscriber was not sent, and would get only by asking. */
    private boolean owesAnnouncement;

    private Delivery[] deliveries = {};
    private Set<String> nodes = Set.of();
    private boolean refusesVehicle;
    private long version = -1;
    private boolean reportedWanted;
    private long sequence;
    private long lastWallNs;
    private boolean closed;

    TopicPublisher(ZenohNetwork network, Topic topic, KeyExpr pattern, long origin, Runnable onDemand) {
        this.network = network;
        this.broker = network.broker;
        this.link = network.context.link();
        this.drops = network.context.drops();
        this.findings = new FindingSet(link.health());
        this.topic = topic;
        this.pattern = pattern;
        this.origin = origin;
        this.onDemand = onDemand;
        this.format = ValueFormat.of(topic, network.context.options());
        this.announce = link.task("zenoh cache", this::announceIfOwed);
        this.cache = topic.qos().durable()
                ? new PublisherCache(link.buffers(), topic.qos().depth())
                : null;
        this.held = List.of(
                announce,
                network.graph.watch(topic),
                broker.watch(DeclarationKind.SUBSCRIBER, pattern),
                network.bridges.whileAnnounced(LivelinessTokens.SUBSCRIPTION, topic, this::serveBridge));
        this.reportedWanted = wanted();
    }

    /** A plain key changes its form for a bridge. A ROS topic gets a second key. */
    private Handle serveBridge(KeyExpr key) {
        ValueFormat own = format;
        if (own != ValueFormat.ROS) {
            format = ValueFormat.WITH_HEADER;
            return () -> format = own;
        }
        KeyPublisher second = new KeyPublisher(network, this, key, null, origin);
        bridged = second;
        Handle watch = network.watchSubscribers(key, this);
        return () -> {
            bridged = null;
            second.close();
            watch.close();
        };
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
        keyPublishers.values().forEach(keyPublisher -> keyPublisher.nameNodes(next));
    }

    /** Tells the router if the first subscriber has come, or the last has gone. */
    void reviewDemand() {
        if (wanted() != reportedWanted) {
            reportedWanted = !reportedWanted;
            onDemand.run();
        }
    }

    private void resolve() {
        List<Declaration> subscribers = broker.declarations.remote(DeclarationKind.SUBSCRIBER, pattern);
        if (bridged != null) {
            subscribers.addAll(broker.declarations.remote(DeclarationKind.SUBSCRIBER, bridged.key));
        }
        boolean muted = network.vehicleTokens.mutes(pattern);
        refusesVehicle = subscribers.removeIf(each -> muted || each.isRefused());
        followHashes(subscribers);
        List<Delivery> found = new ArrayList<>();
        Set<Face> served = new HashSet<>();
        for (boolean wild : topic.match() == HashMatch.SAME ? List.of(false) : List.of(false, true)) {
            for (KeyPublisher keyPublisher : allKeys()) {
                List<Declaration> matching = subscribers.stream()
                        .filter(each -> each.key.isWild() == wild && each.key.intersects(keyPublisher.key))
                        .toList();
                for (PushDestination destination : broker.destinations(matching, keyPublisher.key, topic.name())) {
                    if (served.add(destination.face()) || !wild) {
                        found.add(new Delivery(keyPublisher, destination));
                    }
                }
            }
        }
        deliveries = found.toArray(Delivery[]::new);
        version = broker.declarations.version();
    }

    private List<KeyPublisher> allKeys() {
        return Stream.concat(keyPublishers.values().stream(), Stream.ofNullable(bridged))
                .toList();
    }

    private KeyPublisher openKey(String hash) {
        GraphTokens.Entry entry = network.graph.add(topic, LivelinessTokens.PUBLISHER, origin, hash);
        entry.nameNodes(nodes);
        return new KeyPublisher(network, this, TopicKeys.key(topic, hash), entry, origin);
    }

    private void followHashes(List<Declaration> subscribers) {
        Map<Boolean, List<String>> asked = subscribers.stream()
                .map(subscriber -> TopicKeys.hashOf(subscriber.key))
                .filter(hash -> format == ValueFormat.ROS && !hash.isEmpty())
                .distinct()
                .collect(Collectors.partitioningBy(hash -> TopicKeys.agrees(topic, hash)));

        asked.getOrDefault(false, List.of()).stream()
                .filter(hash -> !network.publishesUnder(topic, pattern, hash))
                .limit(1)
                .forEach(this::reportMismatch);
        findings.clearUnrenewed();
        List<String> hashes =
                asked.getOrDefault(true, List.of()).stream().limit(MAX_HASHES).toList();
        if (hashes.isEmpty() && (!keyPublishers.isEmpty() || topic.match() == HashMatch.SAME)) {
            return;
        }
        List<String> due = hashes.isEmpty() ? List.of(TopicKeys.hashOf(topic)) : hashes;
        due.forEach(hash -> keyPublishers.computeIfAbsent(hash, this::openKey));
        for (String hash : List.copyOf(keyPublishers.keySet())) {
            if (!due.contains(hash)) {
                Objects.requireNonNull(keyPublishers.remove(hash)).close();
            }
        }
    }

    private void reportMismatch(String hash) {
        findings.raise(
                MISMATCH,
                pattern.text(),
                "a subscriber of " + topic.name() + " wants " + hash + ", but its samples are " + topic.hash(),
                "Build both sides from the same definition of " + topic.type() + ".");
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        if (wanted() && !anyTakesSample()) {
            return false;
        }
        return write(sample, expiresNs, false);
    }

    /** A plain subscriber could not tell history from a live sample, so history only goes to the cache. */
    @Override
    public boolean offerHistory(Sample sample) {
        wanted();
        return write(sample, Long.MAX_VALUE, true);
    }

    private boolean write(Sample sample, long expiresNs, boolean isHistory) {
        if (!format.select(sample, value)) {
            drops.notCdr.add(deliveries.length == 0 ? 1 : 0);
            for (Delivery delivery : deliveries) {
                delivery.destination().drops().dropped(DropReason.NOT_CDR, 1);
            }
            return true;
        }
        sequence++;
        // Subscribers drop a sample whose timestamp is not above the last.
        lastWallNs = Math.max(lastWallNs + 1, link.wallNs(sample.receivedNs()));
        if (cache != null && !closed && !cache.add(sequence, sample, lastWallNs)) {
            drops.noMemory.increment();
        }
        if (refusesVehicle) {
            drops.vehicleRefused.increment();
        }
        if (!isHistory) {
            announceIfOwed();
        }
        for (Delivery delivery : deliveries) {
            deliver(delivery, expiresNs, isHistory);
        }
        return true;
    }

    private void deliver(Delivery delivery, long routeExpiresNs, boolean isHistory) {
        PushDestination to = delivery.destination();
        // A route gives a durable sample no expiry, but a device may be a plain subscriber.
        long expiresNs = cache != null && to.needsFreshSamples()
                ? network.context.options().expiresNs(value.receivedNs())
                : routeExpiresNs;
        boolean isEarlier = value.receivedNs() < to.sinceNs();
        if (!isHistory && !isEarlier && expiresNs >= link.nowNs()) {
            delivery.keyPublisher().push(to, value, sequence, lastWallNs, expiresNs);
            return;
        }
        if (cache == null || to.needsFreshSamples()) {
            boolean isLate = cache == null ? expiresNs < link.nowNs() : !isEarlier;
            to.drops().dropped(isLate ? DropReason.TOO_OLD : DropReason.BEFORE_SUBSCRIPTION, 1);
        }
        if (cache != null) {
            owesAnnouncement = true;
            announce.soon();
        }
    }

    /** Makes the subscribers that want history ask for it, before they are sent anything newer. */
    private void announceIfOwed() {
        if (owesAnnouncement) {
            owesAnnouncement = false;
            allKeys().forEach(KeyPublisher::announceCache);
        }
    }

    Traffic trafficTo(PushDestination destination) {
        return destination.isCommand()
                ? Traffic.COMMAND
                : cache != null && topic.qos().reliable() ? Traffic.DURABLE : Traffic.SAMPLE;
    }

    /** Whether any subscriber keeps up. The others' samples then wait in their own queues, and hold nobody back. */
    private boolean anyTakesSample() {
        for (Delivery delivery : deliveries) {
            PushDestination to = delivery.destination();
            if (to.face().sender.takes(trafficTo(to), to.key())) {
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
        if (cache != null) {
            cache.withholdUpTo(sequence);
        }
    }

    @Override
    public void restore() {
        if (cache != null) {
            cache.restore();
            allKeys().forEach(KeyPublisher::announceCache);
        }
    }

    @Override
    public void close() {
        if (network.forget(this)) {
            closed = true;
            deliveries = new Delivery[0];
            findings.close();
            keyPublishers.values().forEach(KeyPublisher::close);
            keyPublishers.clear();
            held.forEach(Handle::close);
            if (cache != null) {
                cache.release();
            }
        }
    }
}
