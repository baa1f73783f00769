package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.PushDestination;

/**
 * The gateway's publisher of one topic. The type hash is part of a ROS key, and a wrong hash matches nothing. So the
 * topic is published under each hash that its subscribers use and that can be right: the topic's own, Humble's lack of
 * one, or any hash if the topic has none.
 */
final class TopicPublisher extends Endpoint implements Outlet {
    private static final int MAX_HASHES = 4;

    private record Delivery(KeyPublisher keyPublisher, PushDestination destination) {}

    final long origin;
    final @Nullable PublisherCache cache;
    final Traffic traffic;
    ValueFormat format;

    /** The number of the last sample. */
    long sequence;

    private final Runnable onDemand;
    private final Sample value = new Sample();

    /** By hash. Subscribers with wildcards get the first. */
    private final Map<String, KeyPublisher> keyPublishers = new TreeMap<>();

    /** Under a bridge's key, while a bridge subscribes to a ROS topic. */
    private @Nullable KeyPublisher bridged;

    /** Whether the cache has a sample that some subscriber was not sent, and would get only by asking. */
    private boolean owesAnnouncement;

    private Delivery[] deliveries = {};
    private boolean refusesVehicle;
    private long version = -1;
    private boolean reportedWanted;
    private long lastWallNs;

    TopicPublisher(ZenohNetwork network, Topic topic, long origin, Runnable onDemand) {
        super(network, topic);
        Qos qos = topic.qos();
        this.origin = origin;
        this.onDemand = onDemand;
        this.format = ValueFormat.of(topic, context.options());
        this.cache = qos.durable() ? held.add(new PublisherCache(context.link().buffers(), qos.depth())) : null;
        this.traffic = qos.durable() && qos.reliable() ? Traffic.DURABLE : Traffic.SAMPLE;
        held.add(watchSubscribers(pattern));
        held.add(network.bridges.whileAnnounced(LivelinessTokens.SUBSCRIPTION, topic, this::serveBridge));
        held.add(() -> {
            deliveries = new Delivery[0];
            keepOnly(List.of());
        });
        this.reportedWanted = wanted();
    }

    private Handle watchSubscribers(KeyExpr key) {
        return broker.watch(DeclarationKind.SUBSCRIBER, key, (subscriber, made) -> task.soon());
    }

    /** A plain key changes its form for a bridge. A ROS topic gets a second key. */
    private Handle serveBridge(KeyExpr key) {
        ValueFormat own = format;
        if (own != ValueFormat.ROS) {
            format = ValueFormat.WITH_HEADER;
            return () -> format = own;
        }
        KeyPublisher second = new KeyPublisher(this, key, null);
        setBridged(second);
        return Handles.of(watchSubscribers(key), second, () -> setBridged(null));
    }

    private void setBridged(@Nullable KeyPublisher next) {
        bridged = next;
        version = -1;
        task.soon();
    }

    @Override
    public boolean wanted() {
        if (version != broker.declarations.version() && !closed) {
            resolve();
        }
        return deliveries.length > 0;
    }

    /** Also tells the router if the first subscriber has come, or the last has gone. */
    @Override
    void settle() {
        boolean changed = wanted() != reportedWanted;
        super.settle();
        announceIfOwed();
        if (changed) {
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
                for (PushDestination to : broker.samples.destinations(matching, keyPublisher.key, topic.name())) {
                    if (served.add(to.face()) || !wild) {
                        found.add(new Delivery(keyPublisher, to));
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

    private void followHashes(List<Declaration> subscribers) {
        List<String> hashes = new ArrayList<>();
        for (Declaration subscriber : subscribers) {
            String hash = format == ValueFormat.ROS ? TopicKeys.hashOf(subscriber.key) : "";
            if (hash.isEmpty() || hashes.contains(hash)) {
                continue;
            }
            if (!TopicKeys.agrees(topic, hash)) {
                reportUnlessServed(hash);
            } else if (hashes.size() < MAX_HASHES) {
                hashes.add(hash);
            }
        }
        findings.clearUnrenewed();
        if (!hashes.isEmpty()) {
            keepOnly(hashes);
        } else if (keyPublishers.isEmpty() && topic.match() != HashMatch.SAME) {
            keepOnly(List.of(TopicKeys.hashOf(topic)));
        }
    }

    /** Publishers may share a topic, each with a layout of its own. */
    private void reportUnlessServed(String hash) {
        if (!topic.match().isSelective() || !network.publishesUnder(pattern, hash)) {
            reportMismatch("subscriber", hash, "its samples are");
        }
    }

    private void keepOnly(List<String> hashes) {
        hashes.forEach(hash -> keyPublishers.computeIfAbsent(hash, this::openKey));
        for (String hash : List.copyOf(keyPublishers.keySet())) {
            if (!hashes.contains(hash)) {
                Objects.requireNonNull(keyPublishers.remove(hash)).close();
            }
        }
    }

    private KeyPublisher openKey(String hash) {
        GraphEntry entry = new GraphEntry(this, LivelinessTokens.PUBLISHER, origin, hash);
        return new KeyPublisher(this, TopicKeys.key(topic, hash), entry);
    }

    /** Takes the sample if any subscriber keeps up. The others' copies wait in their own queues, and hold nobody back. */
    @Override
    public boolean offer(Sample sample, long expiresNs) {
        boolean taken = !wanted();
        for (int i = 0; !taken && i < deliveries.length; i++) {
            taken = deliveries[i].destination().takes(traffic);
        }
        if (taken) {
            write(sample, expiresNs, false);
        }
        return taken;
    }

    /** A plain subscriber could not tell history from a live sample, so history only goes to the cache. */
    @Override
    public boolean offerHistory(Sample sample) {
        wanted();
        write(sample, Expiry.NEVER, true);
        return true;
    }

    private void write(Sample sample, long expiresNs, boolean isHistory) {
        if (!format.select(sample, value)) {
            context.drops().notCdr.add(deliveries.length == 0 ? 1 : 0);
            for (Delivery delivery : deliveries) {
                delivery.destination().drops().dropped(DropReason.NOT_CDR, 1);
            }
            return;
        }
        sequence++;
        // Subscribers drop a sample whose timestamp is not above the last.
        lastWallNs = Math.max(lastWallNs + 1, context.link().wallNs(sample.receivedNs()));
        if (cache != null && !closed && !cache.add(sequence, sample, lastWallNs)) {
            context.drops().noMemory.increment();
        }
        if (refusesVehicle) {
            context.drops().vehicleRefused.increment();
        }
        if (!isHistory) {
            announceIfOwed();
        }
        for (Delivery delivery : deliveries) {
            deliver(delivery, expiresNs, isHistory);
        }
    }

    private void deliver(Delivery delivery, long routeExpiresNs, boolean isHistory) {
        PushDestination to = delivery.destination();
        long nowNs = context.link().nowNs();
        // A route gives a durable sample no expiry, but a device may be a plain subscriber.
        boolean isBounded = cache != null && to.needsFreshSamples();
        long expiresNs = isBounded ? context.options().expiresNs(value.receivedNs()) : routeExpiresNs;
        boolean isEarlier = value.receivedNs() < to.sinceNs();
        if (!isHistory && !isEarlier && expiresNs >= nowNs) {
            delivery.keyPublisher().push(to, value, lastWallNs, expiresNs);
            return;
        }
        if (cache == null || isBounded) {
            boolean isLate = cache == null ? expiresNs < nowNs : !isEarlier;
            to.drops().dropped(isLate ? DropReason.TOO_OLD : DropReason.BEFORE_SUBSCRIPTION, 1);
        }
        if (cache != null) {
            owesAnnouncement = true;
            task.soon();
        }
    }

    /** Makes the subscribers that want history ask for it, before they are sent anything newer. */
    private void announceIfOwed() {
        if (owesAnnouncement) {
            owesAnnouncement = false;
            allKeys().forEach(KeyPublisher::announceCache);
        }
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
}
