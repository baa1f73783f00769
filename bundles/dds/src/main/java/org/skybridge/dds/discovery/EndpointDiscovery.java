package org.skybridge.dds.discovery;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Timing;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.reader.StatefulReader;
import org.skybridge.dds.remote.EarlyMessages;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.writer.StatefulWriter;

/** Tells other participants of our writers and readers, and learns of theirs (SEDP). */
public final class EndpointDiscovery {
    public static final int MAX_LOCAL_ENDPOINTS = 16_000;
    static final int MAX_PER_PARTICIPANT = 16_384;
    static final int MAX_ENDPOINTS = 3 * MAX_PER_PARTICIPANT;

    /** The pair of built-in endpoints for publications, or that for subscriptions. */
    private record Channel(EndpointHistory history, StatefulWriter writer, StatefulReader reader) {}

    /** Leaves the reading of each announcement to the discovery queue. */
    private final class Incoming implements StatefulReader.Listener {
        private final boolean ofWriters;

        Incoming(boolean ofWriters) {
            this.ofWriters = ofWriters;
        }

        @Override
        public void onChange(RemoteEndpoint from, CacheChange change, long receivedNs) {
            CacheChange kept = change.copy();
            discoveryQueue.add(kept.length, () -> onAnnouncement(from.participant, kept, ofWriters, receivedNs));
        }

        @Override
        public void onCaughtUp(RemoteEndpoint from) {
            if (ofWriters) {
                discoveryQueue.add(() -> showReadersTo(from.participant));
            }
        }
    }

    private final SharedResources shared;
    private final Guid self;
    private final EndpointMatcher matcher;
    private final ParticipantSockets sockets;
    private final DiscoveryQueue discoveryQueue;
    private final BiConsumer<RemoteParticipant, EarlyMessages.Message> replay;
    private final Function<Guid, @Nullable RemoteParticipant> participants;
    private final LivelinessWriter liveliness;
    private final Channel publications;
    private final Channel subscriptions;
    private int remoteEndpoints;

    /** {@code replay} takes a message that has waited for its writer's announcement. */
    public EndpointDiscovery(
            SharedResources shared,
            Guid self,
            ParticipantSockets sockets,
            DiscoveryQueue discoveryQueue,
            EndpointMatcher matcher,
            BiConsumer<RemoteParticipant, EarlyMessages.Message> replay,
            Function<Guid, @Nullable RemoteParticipant> participants) {
        this.participants = participants;
        liveliness = new LivelinessWriter(shared, self);
        this.sockets = sockets;
        this.discoveryQueue = discoveryQueue;
        this.replay = replay;
        this.shared = shared;
        this.self = self;
        this.matcher = matcher;
        publications = channel(self.with(Rtps.PUBLICATIONS_WRITER), self.with(Rtps.PUBLICATIONS_READER), true);
        subscriptions = channel(self.with(Rtps.SUBSCRIPTIONS_WRITER), self.with(Rtps.SUBSCRIPTIONS_READER), false);
    }

    private Channel channel(Guid writer, Guid reader, boolean ofWriters) {
        EndpointHistory history = new EndpointHistory(shared.scope.servers().isEmpty() ? null : writer);
        history.restore(shared.inherited, writer);
        return new Channel(
                history,
                new StatefulWriter(shared, EndpointData.builtin(writer, true), history, () -> {}),
                new StatefulReader(shared, EndpointData.builtin(reader, false), new Incoming(ofWriters)));
    }

    public void open(LocalEndpoint endpoint) {
        Channel channel = endpoint.data().writer() ? publications : subscriptions;
        if (!channel.history().adopt(endpoint.data().guid())) {
            channel.writer().send(channel.history().announce(endpoint.data(), wallNs()));
        }
        liveliness.add(endpoint);
        matcher.add(endpoint);
    }

    void close() {
        liveliness.close();
    }

    public void close(LocalEndpoint endpoint) {
        liveliness.remove(endpoint);
        matcher.remove(endpoint);
        Channel channel = endpoint.data().writer() ? publications : subscriptions;
        channel.writer().send(channel.history().withdraw(endpoint.data().guid(), wallNs()));
    }

    /** Withdraws the inherited endpoints that the router has not opened again. */
    public void withdrawUnadopted() {
        for (Channel channel : List.of(publications, subscriptions)) {
            for (Guid endpoint : channel.history().takeUnadopted()) {
                channel.writer().send(channel.history().withdraw(endpoint, wallNs()));
            }
        }
    }

    public void save(Snapshot to) {
        liveliness.save(to);
        for (Channel channel : List.of(publications, subscriptions)) {
            channel.writer().save(to);
            channel.reader().save(to);
            channel.history().save(to, channel.writer().data().guid());
        }
    }

    void save(Snapshot to, RemoteParticipant participant) {
        Guid subject = participant.data.guid();
        if (participant.isShownReaders) {
            to.add("shown readers", List.of(self, subject));
        }
        for (RemoteEndpoint remote : participant.endpoints.values()) {
            if (!remote.isBuiltin()) {
                EndpointData data = remote.data;
                to.add(
                        "remote endpoint",
                        List.of(self, subject),
                        data.guid(),
                        data.writer(),
                        data.topic(),
                        data.type(),
                        data.hash(),
                        data.reliable(),
                        data.durability(),
                        data.depth(),
                        data.timing(),
                        data.obstacle(),
                        data.mark(),
                        data.pair(),
                        data.locators(),
                        remote.sinceNs,
                        remote.announcedNs,
                        remote.wasMatchedBefore,
                        remote.answeredNs);
            }
        }
    }

    /** Connects a participant that the engine before had found, and adds its endpoints. */
    void restore(RemoteParticipant participant) {
        List<Guid> subject = List.of(self, participant.data.guid());
        connect(participant);
        shared.inherited.take("shown readers", subject, row -> showReadersTo(participant));
        shared.inherited.takeAll("remote endpoint", subject, row -> {
            EndpointData data = new EndpointData(
                    row.nextGuid(),
                    row.nextBoolean(),
                    row.nextString(),
                    row.nextString(),
                    row.nextString(),
                    row.nextBoolean(),
                    row.nextInt(),
                    row.nextInt(),
                    row.next(Timing.class),
                    row.nextString(),
                    row.next(Mark.class),
                    row.nextString(),
                    row.nextList(InetSocketAddress.class));
            if (hasRoom(participant, data)) {
                add(participant, data, row.nextLong(), row.nextLong(), row.nextBoolean()).answeredNs = row.nextLong();
            }
        });
    }

    void connect(RemoteParticipant participant) {
        if (participant.isIntroduced) {
            return;
        }
        connect(publications.writer(), participant, Rtps.PUBLICATIONS_READER);
        connect(publications.reader(), participant, Rtps.PUBLICATIONS_WRITER);
        connect(subscriptions.reader(), participant, Rtps.SUBSCRIPTIONS_WRITER);
    }

    /**
     * A node writes as soon as it has matched one of our readers, and a busy node can take seconds more to announce its
     * writer. So it is told of our readers only once we know its writers. Repeated calls do nothing.
     */
    void showReadersTo(RemoteParticipant participant) {
        if (!participant.gone && !participant.isShownReaders) {
            participant.isShownReaders = true;
            connect(subscriptions.writer(), participant, Rtps.SUBSCRIPTIONS_READER);
        }
    }

    private static void connect(LocalEndpoint local, RemoteParticipant participant, int entity) {
        local.match(participant.addBuiltin(entity, !local.data().writer()));
    }

    /** Forgets a participant's endpoints, one in each step, and then closes it. */
    void disconnect(RemoteParticipant participant) {
        participant.gone = true;
        for (RemoteEndpoint remote : List.copyOf(participant.endpoints.values())) {
            if (remote.isBuiltin()) {
                builtins().forEach(local -> local.unmatch(remote));
            } else {
                discoveryQueue.add(() -> forget(remote));
            }
        }
        discoveryQueue.add(participant::close);
    }

    private List<LocalEndpoint> builtins() {
        return List.of(publications.writer(), publications.reader(), subscriptions.writer(), subscriptions.reader());
    }

    private void onAnnouncement(RemoteParticipant sender, CacheChange change, boolean ofWriter, long receivedNs) {
        EndpointData data = change.ended ? null : EndpointData.read(change, ofWriter);
        Guid guid = change.ended ? ParameterReader.keyOf(change) : data == null ? null : data.guid();
        // A discovery server speaks for its clients, also for those that we have not let in.
        boolean relayed = !shared.scope.servers().isEmpty();
        RemoteParticipant participant =
                guid != null && relayed ? participants.apply(guid.with(Rtps.PARTICIPANT)) : sender;
        if (sender.gone || participant == null) {
            return;
        }
        RemoteEndpoint known = guid == null ? null : participant.endpoints.get(guid);
        if (guid == null
                || !guid.hasPrefixOf(participant.data.guid())
                || guid.entity() == Rtps.SUBSCRIPTIONS_READER
                || (known != null && known.isBuiltin())) {
            shared.drops.malformed.increment();
            return;
        }
        if (known != null && data != null && known.data.matchesLike(data)) {
            return;
        }
        if (known != null) {
            sockets.drainUserPort();
            forget(known);
        }
        if (data != null && hasRoom(participant, data)) {
            // A writer can match as soon as its participant knows ours. One that has changed was read before.
            long sinceNs = known == null ? participant.knowsUsSinceNs() : receivedNs;
            RemoteEndpoint remote =
                    add(participant, data, sinceNs, receivedNs, known != null || participant.hasReturned);
            long evicted = participant.early.takeEvicted(guid.entity());
            remote.writerProxies.forEach(proxy -> proxy.missedEarly(evicted));
            participant.early.take(guid.entity()).forEach(message -> replay.accept(participant, message));
        }
    }

    private RemoteEndpoint add(
            RemoteParticipant participant, EndpointData data, long sinceNs, long announcedNs, boolean matchedBefore) {
        RemoteEndpoint remote =
                new RemoteEndpoint(participant, data, participant.outbox(data.locators()), sinceNs, announcedNs);
        remote.wasMatchedBefore = matchedBefore;
        participant.endpoints.put(data.guid(), remote);
        remoteEndpoints++;
        matcher.add(remote);
        return remote;
    }

    private boolean hasRoom(RemoteParticipant participant, EndpointData data) {
        if (participant.endpoints.size() < MAX_PER_PARTICIPANT
                && remoteEndpoints < MAX_ENDPOINTS
                && participant.memory.charge(bytesOf(data))) {
            return true;
        }
        shared.drops.discoveryFull.increment();
        shared.findings.seen(new Findings.Problem(
                "discovery_full",
                "participant " + participant.data.guid().prefixText(),
                "endpoints of participant " + participant.describe() + " are ignored: a domain holds " + MAX_ENDPOINTS
                        + ", and " + MAX_PER_PARTICIPANT
                        + " of one participant, within its share of the gateway's memory",
                "split the system into several domains"));
        return false;
    }

    /** A writer may bring a topic node, a route and a counterpart on another network with it. */
    private static long bytesOf(EndpointData data) {
        long characters = (long) data.topic().length() + data.type().length();
        return data.writer() ? 2560 + 8 * characters : 1024 + 2 * characters;
    }

    private void forget(RemoteEndpoint remote) {
        remote.participant.endpoints.remove(remote.data.guid());
        remoteEndpoints--;
        remote.participant.memory.refund(bytesOf(remote.data));
        matcher.remove(remote);
    }

    private long wallNs() {
        return shared.link.wallNs(shared.link.nowNs());
    }
}
