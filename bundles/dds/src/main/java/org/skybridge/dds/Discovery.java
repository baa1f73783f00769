package org.skybridge.dds;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Share;
import org.skybridge.api.loop.Task;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the other participants of a domain and lets them find us (SPDP), and keeps their leases. */
final class Discovery implements Handle {
    static final int MAX_PARTICIPANTS = 1024;
    /** Of one process on this host, or of one other host. */
    static final int MAX_PER_PEER = 256;

    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
    private static final long LEASE_NS = 20 * Rtps.SECOND_NS;
    /** A participant with a longer lease, or an endless one, would hold its place long after a crash. */
    private static final long MAX_LEASE_NS = 3600 * Rtps.SECOND_NS;

    private static final long PERIOD_NS = 3 * Rtps.SECOND_NS;
    private static final long QUICK_PERIOD_NS = 100 * Rtps.MILLISECOND_NS;
    /** A participant that has just started can miss the first announcements. */
    private static final int QUICK_ROUNDS = 4;

    /** Probing takes 32 sends. It is seldom needed where newcomers find us by themselves. */
    private static final int ROUNDS_PER_NEEDLESS_PROBE = 10;

    private static final int MAX_LOCATORS = 8;
    private static final int PARTICIPANT_BYTES = 8192;

    private final Shared shared;
    private final int domain;
    private final Guid self;
    private final Sockets sockets;
    private final EndpointDiscovery endpoints;
    private final Task task;
    private final Map<Guid, RemoteParticipant> participants = new LinkedHashMap<>();
    private List<InetAddress> addresses = List.of();
    private ByteBuffer announcement = ByteBuffer.allocate(0);
    private long sequence;
    private long nextRoundNs;
    private int quickRoundsLeft;
    private long rounds;
    private int addressChanges;
    private long refusalNotedNs;
    private boolean closed;

    Discovery(Shared shared, int domain, Guid self, Sockets sockets, EndpointDiscovery endpoints) {
        this.shared = shared;
        this.domain = domain;
        this.self = self;
        this.sockets = sockets;
        this.endpoints = endpoints;
        this.task = shared.link.task("dds discovery", this::announce);
    }

    @Nullable
    RemoteParticipant find(Guid guid) {
        return participants.get(guid);
    }

    Collection<RemoteParticipant> participants() {
        return participants.values();
    }

    /** Starts announcing, or announces afresh if this host's addresses have changed. */
    void followAddresses() {
        if (addressChanges != shared.hosts.changes()) {
            addressChanges = shared.hosts.changes();
            participants.values().forEach(RemoteParticipant::relocate);
        }
        if (addresses.equals(shared.hosts.own()) || shared.reach.range() == Reach.Range.OFF) {
            return;
        }
        addresses = shared.hosts.own();
        sockets.follow(addresses);
        List<InetSocketAddress> locators = addresses.stream()
                .limit(MAX_LOCATORS)
                .map(address -> new InetSocketAddress(address, sockets.port()))
                .toList();
        ParticipantData data = new ParticipantData(
                self,
                domain,
                "",
                "skybridge",
                LEASE_NS,
                locators,
                locators,
                Map.of(),
                shared.link.exchange().mark());
        announcement = message(data.write().toChange(++sequence, wallNs()));
        quickRoundsLeft = QUICK_ROUNDS;
        nextRoundNs = 0;
        task.soon();
    }

    /** The sender's GUID is only borrowed. */
    void onAnnouncement(Guid sender, int vendor, Change change, InetAddress source) {
        RemoteParticipant known = participants.get(sender);
        boolean impostor = known != null && known.onThisHost && !shared.hosts.isOwn(source);
        if (closed || impostor || shared.reach.range() == Reach.Range.OFF) {
            return;
        }
        if (change.ended) {
            if (known != null && sender.equals(Parameters.keyOf(change))) {
                remove(known, "left");
            }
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
            Share memory = new Share(shared.link.buffers());
            if (hasRoomFor(source, RemoteParticipant.processOf(sender, vendor), memory)) {
                RemoteParticipant found = new RemoteParticipant(shared, sockets, self, data, vendor, source, memory);
                found.announced(data, change);
                add(found);
            }
        }
    }

    /** An RTPS message came from a host that is out of range. */
    void refusedHost(InetAddress source) {
        if (shared.link.nowNs() - refusalNotedNs < QUICK_PERIOD_NS) {
            return;
        }
        refusalNotedNs = shared.link.nowNs();
        String host = source.getHostAddress();
        shared.findings.seen(new Findings.Problem(
                "other_host",
                host,
                "a DDS participant at " + host + " is ignored because it is on another host, and the range is "
                        + shared.reach.range().word(),
                "if it should reach the devices, add it to peers or ROS_STATIC_PEERS, or set the range to subnet"
                        + " (--ros-range subnet)"));
    }

    void expireLeases(long nowNs) {
        List<RemoteParticipant> silent = new ArrayList<>(0);
        for (RemoteParticipant participant : participants.values()) {
            if (nowNs - participant.heardNs > Math.min(participant.data.leaseNs(), MAX_LEASE_NS)) {
                silent.add(participant);
            }
        }
        silent.forEach(participant -> remove(participant, "fell silent"));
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

    private boolean hasRoomFor(InetAddress source, long process, Share memory) {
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

    private void add(RemoteParticipant participant) {
        participants.put(participant.data.guid(), participant);
        LOG.info("{}: found participant {} in domain {}", shared.link.name(), participant.describe(), domain);
        participant.discoveryOutbox().sendNow(announcement);
        participant.greetingsLeft = QUICK_ROUNDS;
        task.by(shared.link.nowNs() + QUICK_PERIOD_NS);
        endpoints.connect(participant);
    }

    private void remove(RemoteParticipant participant, String how) {
        participants.remove(participant.data.guid());
        LOG.info("{}: participant {} {}", shared.link.name(), participant.describe(), how);
        endpoints.disconnect(participant);
        participant.close();
    }

    private void announce() {
        long nowNs = shared.link.nowNs();
        boolean round = nowNs >= nextRoundNs;
        boolean probes = false;
        if (round) {
            probes = quickRoundsLeft > 0 || !sockets.isEasilyFound() || ++rounds % ROUNDS_PER_NEEDLESS_PROBE == 0;
            sockets.broadcast(announcement, probes);
            quickRoundsLeft = Math.max(0, quickRoundsLeft - 1);
            nextRoundNs = nowNs + (quickRoundsLeft > 0 ? QUICK_PERIOD_NS : PERIOD_NS);
        }
        task.at(nextRoundNs);
        for (RemoteParticipant participant : participants.values()) {
            boolean probed =
                    probes && sockets.probes(participant.discoveryOutbox().address());
            if (!probed && (round || participant.greetingsLeft > 0)) {
                participant.discoveryOutbox().sendNow(announcement);
            }
            if (participant.greetingsLeft > 0) {
                participant.greetingsLeft--;
                task.by(nowNs + QUICK_PERIOD_NS);
            }
        }
    }

    private ByteBuffer message(Change change) {
        ByteBuffer message = ByteBuffer.allocate(Rtps.HEADER_BYTES + Submessages.dataBytes(change))
                .order(ByteOrder.LITTLE_ENDIAN);
        Submessages.header(message, self);
        Submessages.data(message, Rtps.SPDP_READER, Rtps.SPDP_WRITER, change);
        return message.flip();
    }

    private long wallNs() {
        return shared.link.wallNs(shared.link.nowNs());
    }

    /** Says goodbye, after what is still gathered. */
    @Override
    public void close() {
        closed = true;
        task.close();
        ByteBuffer goodbye = message(ParameterWriter.goodbye(self, sequence + 1, wallNs()));
        for (RemoteParticipant participant : List.copyOf(participants.values())) {
            participant.endpoints.values().forEach(endpoint -> endpoint.outbox.flush());
            participant.discoveryOutbox().sendNow(goodbye);
            endpoints.disconnect(participant);
            participant.close();
        }
        participants.clear();
        if (!addresses.isEmpty()) {
            sockets.broadcast(goodbye, true);
        }
    }
}
