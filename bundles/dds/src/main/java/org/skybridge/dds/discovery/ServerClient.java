package org.skybridge.dds.discovery;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Mark;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.reader.StatefulReader;
import org.skybridge.dds.remote.ReaderMatch;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.remote.UnintroducedClients;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.SampleIdentity;
import org.skybridge.dds.wire.Submessages;

/**
 * A client of Fast DDS's Discovery Server, in place of SPDP.
 *
 * <p>The participant announces itself to the servers alone. A server passes on the announcements of its other clients,
 * reliably and under its own numbers, and their goodbyes too, so those clients have no lease here. Endpoints go through
 * the servers in the same way, and samples go straight from client to client. We are a super client, which is told of
 * every endpoint: routes with wildcards must know the topics that nothing here reads yet.
 */
final class ServerClient implements StatefulReader.Listener, Handle {
    private static final long PERIOD_NS = Rtps.SECOND_NS;
    private static final long QUICK_PERIOD_NS = 250 * Rtps.MILLISECOND_NS;

    /** A server announces itself every 3 s. */
    private static final long SILENCE_NS = 7 * Rtps.SECOND_NS;

    /** No datagram is overtaken by so much. */
    private static final long REORDERING_NS = 500 * Rtps.MILLISECOND_NS;

    private static final int GOODBYE_ROUNDS = 3;

    /** Above a killed process's last number, and not by much: a server steps through each number that it skips. */
    private static final long PREDECESSORS_GOODBYE = 4096;

    private static final int PORTS_PER_DOMAIN = Rtps.multicastPort(1) - Rtps.multicastPort(0);

    /** From this domain on, the ports are among those that Linux gives out at random. */
    private static final int FIRST_EPHEMERAL_DOMAIN = 102;

    /** One listed server. It is also our announcement's match with that server's reader. */
    private final class Server implements ReaderMatch {
        final InetSocketAddress address;

        /** They outlast the server, since their samples do not need it. */
        final Set<Guid> introduced = new HashSet<>();

        @Nullable
        RemoteParticipant participant;

        long acknowledgedBelow;
        long firstAcknowledgedNs;

        Server(InetSocketAddress address) {
            this.address = address;
        }

        boolean answers() {
            return participant != null && !participant.gone && shared.link.nowNs() - participant.heardNs < SILENCE_NS;
        }

        boolean isAt(ParticipantData data, InetAddress source) {
            InetAddress host = address.getAddress();
            boolean sameHost = host.equals(source) || (shared.hosts.isOwn(host) && shared.hosts.isOwn(source));
            return data.discoveryLocators().stream()
                    .anyMatch(
                            locator -> locator.equals(address) || (sameHost && locator.getPort() == address.getPort()));
        }

        @Override
        public int writerEntity() {
            return Rtps.SPDP_WRITER;
        }

        @Override
        public void onAckNack(NumberSet missing, int count, boolean asks) {
            long nowNs = shared.link.nowNs();
            RemoteParticipant known = Objects.requireNonNull(participant);
            if (missing.base() > sequence) {
                firstAcknowledgedNs = acknowledgedBelow == 0 ? nowNs : firstAcknowledgedNs;
                acknowledgedBelow = missing.base();
            } else if (!missing.isEmpty()) {
                announceTo(this, false);
            } else if (acknowledgedBelow == 0 || nowNs - firstAcknowledgedNs < REORDERING_NS) {
                announceTo(this, asks);
            } else if (asks && missing.base() <= 1) {
                // It has matched us anew: it has restarted, or our lease there had ended.
                acknowledgedBelow = 0;
                discoveryQueue.add(() -> connect(this, known.data, known.source()));
            }
        }

        @Override
        public void onNackFrag(long fragmented, NumberSet missing, int count) {}

        @Override
        public void heartbeat(boolean asks) {
            announceTo(this, true);
        }
    }

    final UnintroducedClients unintroduced;

    private final SharedResources shared;
    private final SavedGuids savedGuids;
    private final int domain;
    private final Guid self;
    private final ParticipantSockets sockets;
    private final DiscoveryQueue discoveryQueue;
    private final ParticipantDiscovery discovery;
    private final List<Server> servers;
    private final StatefulReader reader;
    private final Task task;

    private List<InetAddress> addresses = List.of();
    private long sequence;
    private int rounds;
    private boolean closed;

    ServerClient(
            SharedResources shared,
            SavedGuids savedGuids,
            int domain,
            Guid self,
            ParticipantSockets sockets,
            DiscoveryQueue discoveryQueue,
            ParticipantDiscovery discovery) {
        this.shared = shared;
        this.savedGuids = savedGuids;
        this.domain = domain;
        this.self = self;
        this.sockets = sockets;
        this.discoveryQueue = discoveryQueue;
        this.discovery = discovery;
        unintroduced = new UnintroducedClients(shared);
        servers = shared.scope.servers().stream().map(Server::new).toList();
        reader = new StatefulReader(shared, EndpointData.builtin(self.with(Rtps.SPDP_READER), false), this);
        task = shared.link.task("dds announce", this::announce);
    }

    /** Starts announcing, or announces afresh if this host's addresses have changed. */
    void followAddresses() {
        List<InetAddress> fresh = shared.hosts.forClients();
        if (!fresh.equals(addresses)) {
            addresses = fresh;
            sequence++;
            task.soon();
        }
    }

    boolean hasAnswer() {
        return servers.stream().anyMatch(Server::answers);
    }

    boolean isServer(RemoteParticipant participant) {
        return serverOf(participant) != null;
    }

    /** Whether it needs no lease. A silent server is kept too: it may not have noticed, and would repeat nothing. */
    boolean vouchesFor(RemoteParticipant participant) {
        return isServer(participant)
                || servers.stream().anyMatch(server -> server.introduced.contains(participant.data.guid()));
    }

    private @Nullable Server serverOf(RemoteParticipant participant) {
        return servers.stream()
                .filter(server -> server.participant == participant)
                .findFirst()
                .orElse(null);
    }

    private void announce() {
        servers.forEach(server -> announceTo(server, server.acknowledgedBelow <= sequence));
        if (rounds < GOODBYE_ROUNDS) {
            rounds++;
            savedGuids.predecessors(domain).forEach(predecessor -> sayGoodbye(predecessor, PREDECESSORS_GOODBYE));
        }
        task.at(shared.link.nowNs() + (hasAnswer() ? PERIOD_NS : QUICK_PERIOD_NS));
    }

    /** It renews our lease there, and is how a server that has just started learns of us. */
    private void announceTo(Server server, boolean asks) {
        ParticipantData data = ParticipantAnnouncer.describe(
                shared, self, domain, sockets, addresses, Map.of(ParticipantData.ROLE, "super_client"));
        CacheChange change = data.write().toChange(sequence, wallNs());
        send(server, self, change, asks && server.participant != null ? shared.nextCount() : 0);
    }

    /** The heartbeat lets the server's reader skip to the goodbye's number. */
    private void sayGoodbye(Guid participant, long number) {
        CacheChange goodbye = ParameterWriter.goodbye(participant, number, wallNs());
        servers.forEach(server -> send(server, participant, goodbye, Integer.MAX_VALUE));
    }

    /** With a count other than 0, a heartbeat follows. */
    private void send(Server server, Guid sender, CacheChange change, int heartbeatCount) {
        change.related = new SampleIdentity(sender.with(Rtps.SPDP_WRITER), change.sequence);
        ByteBuffer message = ByteBuffer.allocate(
                        Rtps.HEADER_BYTES + Submessages.dataBytes(change) + Submessages.HEARTBEAT_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        // A server takes only Fast DDS's vendor id, which release 3 reads from here.
        Submessages.header(message, sender, Rtps.VENDOR_FAST_DDS);
        Submessages.data(message, Rtps.SPDP_READER, Rtps.SPDP_WRITER, change);
        if (heartbeatCount != 0) {
            Submessages.heartbeat(
                    message,
                    Rtps.SPDP_READER,
                    Rtps.SPDP_WRITER,
                    change.sequence,
                    change.sequence,
                    heartbeatCount,
                    !change.ended);
        }
        sockets.send(message.flip(), server.address, shared.hosts.isOwn(server.address.getAddress()));
    }

    /** Takes a listed server's announcement of itself. A server's prefix is not known beforehand, but its address is. */
    void onAnnouncement(Guid sender, CacheChange change, InetAddress source) {
        ParticipantData data = change.ended ? null : ParticipantData.read(change, sender.with(Rtps.PARTICIPANT));
        if (data == null || !data.isServer()) {
            return;
        }
        RemoteParticipant known = discovery.find(data.guid());
        Server server = known == null ? null : serverOf(known);
        if (known != null && server != null) {
            // Before Fast DDS 3, a server that restarts has the same prefix.
            if (!known.data.facts().equals(data.facts())) {
                connect(server, data, source);
            }
        } else {
            servers.stream()
                    .filter(listed -> listed.isAt(data, source))
                    .findFirst()
                    .ifPresent(listed -> connect(listed, data, source));
        }
    }

    /** Starts afresh with a server. Those whom it had introduced have a lease, until it introduces them again. */
    private void connect(Server server, ParticipantData data, InetAddress source) {
        if (closed) {
            return;
        }
        for (RemoteParticipant earlier : List.copyOf(discovery.participants())) {
            if (earlier == server.participant || earlier.data.guid().equals(data.guid())) {
                discovery.remove(earlier, "starts afresh");
            } else if (server.introduced.contains(earlier.data.guid())) {
                earlier.heardNs = shared.link.nowNs();
            }
        }
        server.introduced.clear();
        server.acknowledgedBelow = 0;
        server.participant = discovery.add(data, Rtps.VENDOR_FAST_DDS, source, false, shared.link.nowNs());
        match(server);
        announceTo(server, true);
    }

    private void match(Server server) {
        RemoteParticipant participant = server.participant;
        if (participant != null) {
            participant.addBuiltin(Rtps.SPDP_READER, false).readerProxies.add(server);
            reader.match(participant.addBuiltin(Rtps.SPDP_WRITER, true));
        }
    }

    void onRemoved(RemoteParticipant participant) {
        for (Server server : servers) {
            server.introduced.remove(participant.data.guid());
            if (server.participant == participant) {
                server.participant = null;
                participant.endpoints.values().forEach(endpoint -> endpoint.readerProxies.remove(server));
                List.copyOf(participant.endpoints.values()).forEach(reader::unmatch);
            }
        }
    }

    @Override
    public void onChange(RemoteEndpoint from, CacheChange change, long receivedNs) {
        CacheChange kept = change.copy();
        discoveryQueue.add(kept.length, () -> onRelayed(from.participant, kept, receivedNs));
    }

    private void onRelayed(RemoteParticipant from, CacheChange change, long receivedNs) {
        Server server = serverOf(from);
        Guid guid = ParameterReader.keyOf(change);
        // The links of one gateway share the head of their prefix, and never talk to each other.
        if (closed || server == null || guid == null || guid.head() == self.head()) {
            return;
        }
        RemoteParticipant known = discovery.find(guid);
        if (change.ended) {
            server.introduced.remove(guid);
            if (known != null
                    && (known == from || !isServer(known))
                    && servers.stream().noneMatch(other -> other.answers() && other.introduced.contains(guid))) {
                discovery.onGoodbye(known);
            }
            return;
        }
        ParticipantData data = ParticipantData.read(change, guid);
        if (data == null) {
            shared.drops.malformed.increment();
        } else if (known == null ? introduce(data, from, receivedNs) : !isServer(known)) {
            server.introduced.add(guid);
            if (known != null) {
                known.data = data;
                known.relocate();
            }
        } else if (known == null) {
            unintroduced.onRefused(guid);
        }
    }

    /** A server mixes all domains. They are kept apart here, since they may be what tells two vehicles apart. */
    private boolean introduce(ParticipantData data, RemoteParticipant server, long receivedNs) {
        int theirs = data.domain() != ParticipantData.NO_DOMAIN
                ? data.domain()
                : domainOfPort(data.discoveryLocators().get(0).getPort());
        if (theirs != domain && !data.isServer()) {
            shared.drops.otherDomain.increment();
            return false;
        }
        InetAddress host = shared.hosts.hostOf(data.discoveryLocators(), server.source());
        if (!shared.hosts.admits(host)) {
            shared.drops.otherHost.increment();
            discovery.refusedHost(host);
            return false;
        }
        // A gateway gives Fast DDS's vendor id to a server, as we do.
        int vendor = data.mark().equals(Mark.NONE) ? Rtps.VENDOR_FAST_DDS : Rtps.VENDOR_UNREGISTERED;
        return discovery.add(data, vendor, host, true, receivedNs) != null;
    }

    /** For a release that does not announce its domain. A port that follows no domain's rule counts as ours. */
    private int domainOfPort(int port) {
        int offset = port - Rtps.unicastPort(0, 0);
        return offset >= 0 && offset % 2 == 0 && port < Rtps.multicastPort(FIRST_EPHEMERAL_DOMAIN)
                ? offset / PORTS_PER_DOMAIN
                : domain;
    }

    private long wallNs() {
        return shared.link.wallNs(shared.link.nowNs());
    }

    void save(Snapshot to) {
        to.add("client", self, sequence, addresses);
        reader.save(to);
        unintroduced.handOver(to, self);
        for (Server server : servers) {
            List<Object> subject = List.of(self, server.address);
            server.introduced.forEach(guid -> to.add("introduced", subject, guid));
            if (server.participant != null) {
                to.add(
                        "server",
                        subject,
                        server.participant.data.guid(),
                        server.acknowledgedBelow,
                        server.firstAcknowledgedNs);
            }
        }
    }

    /** Call it once the participants are restored. */
    void restore() {
        unintroduced.restore(shared.inherited, self);
        shared.inherited.take("client", self, row -> {
            sequence = row.nextLong();
            addresses = row.nextList(InetAddress.class);
            task.soon();
        });
        for (Server server : servers) {
            List<Object> subject = List.of(self, server.address);
            shared.inherited.takeAll("introduced", subject, row -> server.introduced.add(row.nextGuid()));
            shared.inherited.take("server", subject, row -> {
                server.participant = discovery.find(row.nextGuid());
                server.acknowledgedBelow = row.nextLong();
                server.firstAcknowledgedNs = row.nextLong();
                match(server);
            });
        }
    }

    /** Says goodbye. */
    @Override
    public void close() {
        closed = true;
        task.close();
        unintroduced.close();
        sayGoodbye(self, sequence + 1);
        List.copyOf(discovery.participants()).forEach(this::onRemoved);
    }
}
