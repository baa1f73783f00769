package org.skybridge.dds.discovery;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Mark;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.EarlyMessages;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.remote.UnintroducedClients;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.support.BudgetShare;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the other participants of a domain (the receiving half of SPDP), and keeps their leases. */
public final class ParticipantDiscovery implements Handle {
    static final int MAX_PARTICIPANTS = 1024;
    /** Of one process on this host, or of one other host. */
    static final int MAX_PER_PEER = 256;

    private static final Logger LOG = LoggerFactory.getLogger(ParticipantDiscovery.class);

    /** A participant with a longer lease, or an endless one, would hold its place long after a crash. */
    private static final long MAX_LEASE_NS = 3600 * Rtps.SECOND_NS;

    /** How long a participant that has said goodbye is kept for an announcement that its samples still wait for. */
    private static final long LINGER_NS = Rtps.SECOND_NS;

    /** A participant that has not listed its writers by then may have no list. */
    private static final long PUBLICATIONS_TIMEOUT_NS = 15 * Rtps.SECOND_NS;

    private static final long REFUSAL_PERIOD_NS = 100 * Rtps.MILLISECOND_NS;
    private static final int PARTICIPANT_BYTES = 8192;

    private final SharedResources shared;
    private final int domain;
    private final Guid self;
    private final ParticipantSockets sockets;
    private final EndpointDiscovery endpoints;
    private final DiscoveryQueue discoveryQueue;
    private final ParticipantAnnouncer announcer;

    /** If there is one, it announces and finds in SPDP's place. */
    private final @Nullable ServerClient client;

    private final Map<Guid, RemoteParticipant> participants = new LinkedHashMap<>();

    /** The latest participants whose leases ended. */
    private final Set<Guid> expired = new LinkedHashSet<>();

    private long sweptNs;
    private int addressChanges;
    private long refusalNotedNs;
    private boolean closed;

    public ParticipantDiscovery(
            SharedResources shared,
            SavedGuids savedGuids,
            int domain,
            Guid self,
            ParticipantSockets sockets,
            DiscoveryQueue discoveryQueue,
            EndpointDiscovery endpoints) {
        this.shared = shared;
        this.domain = domain;
        this.self = self;
        this.sockets = sockets;
        this.endpoints = endpoints;
        this.discoveryQueue = discoveryQueue;
        announcer = new ParticipantAnnouncer(
                shared, savedGuids, domain, self, sockets, discoveryQueue, participants.values());
        client = shared.scope.servers().isEmpty()
                ? null
                : new ServerClient(shared, savedGuids, domain, self, sockets, discoveryQueue, this);
    }

    public void save(Snapshot to) {
        announcer.save(to);
        if (client != null) {
            client.save(to);
        }
        expired.forEach(guid -> to.add("expired", self, guid));
        for (RemoteParticipant remote : participants.values()) {
            ParticipantData data = remote.data;
            to.add(
                    "remote participant",
                    self,
                    data.guid(),
                    data.domain(),
                    data.name(),
                    data.leaseNs(),
                    data.discoveryLocators(),
                    data.userLocators(),
                    data.facts(),
                    data.mark(),
                    remote.vendor,
                    remote.source(),
                    remote.discoveredNs,
                    remote.leavesNs,
                    remote.hasReturned,
                    remote.isIntroduced);
            remote.early.handOver(to, List.of(self, data.guid()));
            endpoints.save(to, remote);
        }
    }

    /** Takes up the participants that the engine before had found. Their leases start again. */
    public void restore() {
        shared.inherited.takeAll("expired", self, row -> expired.add(row.nextGuid()));
        shared.inherited.takeAll("remote participant", self, row -> {
            ParticipantData data = new ParticipantData(
                    row.nextGuid(),
                    row.nextInt(),
                    "",
                    row.nextString(),
                    row.nextLong(),
                    row.nextList(InetSocketAddress.class),
                    row.nextList(InetSocketAddress.class),
                    row.nextTexts(),
                    row.next(Mark.class));
            int vendor = row.nextInt();
            InetAddress source = row.next(InetAddress.class);
            BudgetShare memory = new BudgetShare(shared.link.buffers());
            if (hasRoomFor(source, RemoteParticipant.processOf(data.guid(), vendor), memory)) {
                RemoteParticipant remote = new RemoteParticipant(
                        shared, sockets, discoveryQueue, self, data, vendor, source, memory, row.nextLong());
                remote.leavesNs = row.nextLong();
                remote.hasReturned = row.nextBoolean();
                if (row.nextBoolean()) {
                    remote.markIntroduced();
                }
                remote.early.restore(shared.inherited, List.of(self, data.guid()));
                participants.put(data.guid(), remote);
                endpoints.restore(remote);
            }
        });
        if (client != null) {
            client.restore();
        }
    }

    public @Nullable RemoteParticipant find(Guid guid) {
        return participants.get(guid);
    }

    /** Where an unknown participant's messages can wait; null unless a discovery server may still introduce it. */
    public @Nullable UnintroducedClients awaitingIntroduction(Guid participant) {
        return client != null && client.unintroduced.mayBeIntroduced(participant) ? client.unintroduced : null;
    }

    public Collection<RemoteParticipant> participants() {
        return participants.values();
    }

    public boolean isAlone() {
        return participants.values().stream().allMatch(participant -> client != null && client.isServer(participant));
    }

    public boolean lacksServer() {
        return client != null && !client.hasAnswer();
    }

    /** Starts announcing, or announces afresh if this host's addresses have changed. */
    public void followAddresses() {
        if (addressChanges != shared.hosts.changes()) {
            addressChanges = shared.hosts.changes();
            participants.values().forEach(RemoteParticipant::relocate);
        }
        if (client != null) {
            client.followAddresses();
        } else {
            announcer.followAddresses();
        }
    }

    /** The sender's GUID is only borrowed. */
    public void onAnnouncement(Guid sender, int vendor, CacheChange change, InetAddress source, long receivedNs) {
        RemoteParticipant known = participants.get(sender);
        boolean impostor = known != null && !known.maySpeakFrom(source);
        if (closed || impostor || shared.scope.range() == DiscoveryScope.Range.OFF) {
            return;
        }
        if (change.ended) {
            if (known != null && sender.equals(ParameterReader.keyOf(change))) {
                discoveryQueue.add(() -> onGoodbye(known));
            }
            return;
        }
        if (client != null) {
            client.onAnnouncement(sender, change, source);
            return;
        }
        if (known != null && known.repeats(change)) {
            known.spokeFrom(source, shared.link.nowNs());
            return;
        }
        ParticipantData data = ParticipantData.read(change, sender.with(Rtps.PARTICIPANT));
        if (data == null) {
            shared.drops.malformed.increment();
        } else if ((data.domain() != ParticipantData.NO_DOMAIN && data.domain() != domain)
                || !data.domainTag().isEmpty()) {
            refuseDomain(data, source);
        } else if (known != null) {
            known.announced(data, change);
            known.spokeFrom(source, shared.link.nowNs());
        } else {
            RemoteParticipant found = add(data, vendor, source, false, receivedNs);
            if (found != null) {
                found.announced(data, change);
            }
        }
    }

    /** An RTPS message came from a host that is out of range. */
    public void refusedHost(InetAddress source) {
        if (shared.link.nowNs() - refusalNotedNs < REFUSAL_PERIOD_NS) {
            return;
        }
        refusalNotedNs = shared.link.nowNs();
        String host = source.getHostAddress();
        shared.findings.seen(new Findings.Problem(
                "other_host",
                host,
                "a DDS participant at " + host + " is ignored because it is on another host, and the range is "
                        + shared.scope.range().word(),
                "if it should reach the devices, add it to peers or ROS_STATIC_PEERS, or set the range to subnet"
                        + " (--ros-range subnet)"));
    }

    /** Ends the leases that have run out, and gives up the samples of writers that were never announced. */
    public void sweep(long nowNs) {
        // Leases are judged one sweep late. After a stall, the announcements that renew them are still in the sockets.
        long previousSweepNs = sweptNs;
        sweptNs = nowNs;
        if (client != null) {
            client.unintroduced.dropBefore(nowNs - EarlyMessages.KEEP_NS);
        }
        for (RemoteParticipant participant : participants.values()) {
            participant.dropEarlyMessagesBefore(nowNs - EarlyMessages.KEEP_NS);
            if (nowNs - participant.discoveredNs > PUBLICATIONS_TIMEOUT_NS) {
                endpoints.showReadersTo(participant);
            }
            if (nowNs >= participant.leavesNs) {
                discoveryQueue.add(() -> remove(participant, "left"));
            } else if (previousSweepNs - participant.heardNs > Math.min(participant.data.leaseNs(), MAX_LEASE_NS)
                    && (client == null || !client.vouchesFor(participant))) {
                discoveryQueue.add(() -> remove(participant, "fell silent"));
                expired.add(participant.data.guid());
                if (expired.size() > MAX_PARTICIPANTS) {
                    expired.remove(expired.iterator().next());
                }
            }
        }
    }

    void onGoodbye(RemoteParticipant participant) {
        sockets.drainUserPort();
        if (participant.early.isEmpty()) {
            remove(participant, "left");
        } else {
            participant.leavesNs = Math.min(participant.leavesNs, shared.link.nowNs() + LINGER_NS);
        }
    }

    private void refuseDomain(ParticipantData data, InetAddress source) {
        shared.drops.otherDomain.increment();
        String theirs = data.domainTag().isEmpty()
                ? "is in domain " + data.domain()
                : "has the domain tag '" + data.domainTag() + "'";
        shared.findings.seen(new Findings.Problem(
                "domain_mismatch",
                "participant " + data.guid().prefixText(),
                "the participant at " + source.getHostAddress() + " " + theirs + ", and is ignored in domain " + domain,
                "give both sides the same ROS_DOMAIN_ID, and no domain tag"));
    }

    private boolean hasRoomFor(InetAddress source, long process, BudgetShare memory) {
        boolean here = shared.hosts.isOwn(source);
        long ofThatPeer = participants.values().stream()
                .filter(other -> here
                        ? other.onThisHost && RemoteParticipant.processOf(other.data.guid(), other.vendor) == process
                        : other.source().equals(source))
                .count();
        // Other hosts, all together, leave places for this one.
        int places = here ? MAX_PARTICIPANTS : MAX_PARTICIPANTS - MAX_PER_PEER;
        boolean room = participants.size() < places && ofThatPeer < MAX_PER_PEER && memory.charge(PARTICIPANT_BYTES);
        if (!room) {
            shared.drops.discoveryFull.increment();
            shared.findings.seen(new Findings.Problem(
                    "discovery_full",
                    "domain " + domain,
                    "a participant at " + source.getHostAddress() + " is ignored: a domain holds " + MAX_PARTICIPANTS
                            + ", and " + MAX_PER_PEER + " of one process or of one other host, while memory lasts",
                    "split the system into several domains, or narrow the range"));
        }
        return room;
    }

    /** Null if there is no room for it. */
    @Nullable
    RemoteParticipant add(ParticipantData data, int vendor, InetAddress source, boolean introduced, long receivedNs) {
        BudgetShare memory = new BudgetShare(shared.link.buffers());
        if (!hasRoomFor(source, RemoteParticipant.processOf(data.guid(), vendor), memory)) {
            return null;
        }
        RemoteParticipant participant =
                new RemoteParticipant(shared, sockets, discoveryQueue, self, data, vendor, source, memory, receivedNs);
        participant.hasReturned = expired.remove(data.guid());
        if (introduced) {
            participant.markIntroduced();
        }
        participants.put(data.guid(), participant);
        LOG.info("{}: found participant {} in domain {}", shared.link.name(), participant.describe(), domain);
        if (client == null) {
            announcer.greet(participant);
        } else {
            client.unintroduced.onIntroduced(participant);
        }
        endpoints.connect(participant);
        return participant;
    }

    void remove(RemoteParticipant participant, String how) {
        if (participants.remove(participant.data.guid(), participant)) {
            LOG.info("{}: participant {} {}", shared.link.name(), participant.describe(), how);
            if (client != null) {
                client.onRemoved(participant);
            }
            endpoints.disconnect(participant);
        }
    }

    /** Says goodbye, after what is still gathered. */
    @Override
    public void close() {
        closed = true;
        for (RemoteParticipant participant : participants.values()) {
            participant.endpoints.values().forEach(endpoint -> endpoint.outbox.flush());
        }
        announcer.close();
        if (client != null) {
            client.close();
        }
        endpoints.close();
        participants.values().forEach(endpoints::disconnect);
        participants.clear();
    }
}
