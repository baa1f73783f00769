package org.skybridge.dds.discovery;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParameterWriter;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;

/**
 * Tells other participants that ours exists, and that it has left (the sending half of SPDP).
 *
 * <p>Each peer is told only of addresses that it can reach. Fast DDS keeps four locators and sends a copy to each, and
 * Cyclone DDS picks one, so a container bridge or a VPN in the list would cut another host off.
 */
final class ParticipantAnnouncer implements Handle {
    static final long LEASE_NS = 20 * Rtps.SECOND_NS;

    private static final long PERIOD_NS = 3 * Rtps.SECOND_NS;
    private static final long QUICK_PERIOD_NS = 100 * Rtps.MILLISECOND_NS;
    /** A participant that has just started can miss the first announcements. */
    private static final int QUICK_ROUNDS = 4;
    /** Probing takes 32 sends. It is seldom needed where newcomers find us by themselves. */
    private static final int ROUNDS_PER_NEEDLESS_PROBE = 10;

    private static final int MAX_LOCATORS = 8;
    /** Above the number of any announcement, also of one that an earlier process made. */
    private static final long GOODBYE_SEQUENCE = Integer.MAX_VALUE;

    private record Content(List<InetAddress> addresses, long sequence) {}

    private final SharedResources shared;
    private final SavedGuids savedGuids;
    private final int domain;
    private final Guid self;
    private final ParticipantSockets sockets;
    private final DiscoveryQueue discoveryQueue;
    private final Collection<RemoteParticipant> participants;
    private final Task task;
    private final Map<Content, ByteBuffer> announcements = new HashMap<>();

    private List<InetAddress> addresses = List.of();
    /** Of what is broadcast. What one peer is told has the next number, so that it takes the broadcast's place. */
    private long sequence = -1;

    private long nextRoundNs;
    private int quickRoundsLeft;
    private long rounds;
    private boolean closed;

    /** {@code participants} is a live view of those that are known. */
    ParticipantAnnouncer(
            SharedResources shared,
            SavedGuids savedGuids,
            int domain,
            Guid self,
            ParticipantSockets sockets,
            DiscoveryQueue discoveryQueue,
            Collection<RemoteParticipant> participants) {
        this.shared = shared;
        this.savedGuids = savedGuids;
        this.domain = domain;
        this.self = self;
        this.sockets = sockets;
        this.discoveryQueue = discoveryQueue;
        this.participants = participants;
        task = shared.link.task("dds announce", this::announce);
        shared.inherited.take("announcer", self, row -> {
            // The first announcement counts up again. With the same addresses, it must bear the number that peers know.
            sequence = row.nextLong() - (row.nextList(InetAddress.class).equals(shared.hosts.own()) ? 2 : 0);
        });
    }

    void save(Snapshot to) {
        to.add("announcer", self, sequence, addresses);
    }

    /** Starts announcing, or announces afresh if this host's addresses have changed. */
    void followAddresses() {
        if (addresses.equals(shared.hosts.own()) || shared.scope.range() == DiscoveryScope.Range.OFF) {
            return;
        }
        addresses = shared.hosts.own();
        sockets.follow(addresses);
        sequence += 2;
        announcements.clear();
        quickRoundsLeft = QUICK_ROUNDS;
        nextRoundNs = 0;
        task.soon();
    }

    /** Announces to a new participant now, and a few more times until it answers. */
    void greet(RemoteParticipant participant) {
        for (Guid predecessor : savedGuids.predecessors(domain)) {
            later(() -> participant.discoveryOutbox().sendNow(goodbye(predecessor)));
        }
        announceTo(participant);
        participant.greetingsLeft = QUICK_ROUNDS;
        task.by(shared.link.nowNs() + QUICK_PERIOD_NS);
    }

    private void announce() {
        long nowNs = shared.link.nowNs();
        boolean round = nowNs >= nextRoundNs;
        if (round) {
            boolean probes =
                    quickRoundsLeft > 0 || !sockets.isEasilyFound() || ++rounds % ROUNDS_PER_NEEDLESS_PROBE == 0;
            for (Guid predecessor : savedGuids.predecessors(domain)) {
                ByteBuffer goodbye = goodbye(predecessor);
                sockets.broadcast(reachable -> goodbye, probes, this::later);
            }
            sockets.broadcast(reachable -> announcement(reachable, sequence), probes, this::later);
            quickRoundsLeft = Math.max(0, quickRoundsLeft - 1);
            nextRoundNs = nowNs + (quickRoundsLeft > 0 ? QUICK_PERIOD_NS : PERIOD_NS);
        }
        task.at(nextRoundNs);
        for (RemoteParticipant participant : participants) {
            if (round || participant.greetingsLeft > 0) {
                announceTo(participant);
            }
            if (participant.greetingsLeft > 0) {
                participant.greetingsLeft--;
                task.by(nowNs + QUICK_PERIOD_NS);
            }
        }
    }

    private void announceTo(RemoteParticipant participant) {
        later(() -> {
            // A participant on this host may be confined to loopback, or to the interface that it speaks from.
            List<InetAddress> reachable = participant.onThisHost
                    ? Stream.of(HostAddresses.LOOPBACK, participant.source())
                            .distinct()
                            .toList()
                    : shared.hosts.facing(participant.source());
            participant.discoveryOutbox().sendNow(announcement(reachable, sequence + 1));
        });
    }

    /** Each send wakes another process, which may take the processor, so each is a step of its own. */
    private void later(Runnable send) {
        discoveryQueue.add(() -> {
            if (!closed) {
                send.run();
            }
        });
    }

    private ByteBuffer announcement(List<InetAddress> reachable, long number) {
        return announcements.computeIfAbsent(new Content(reachable, number), unused -> {
            ParticipantData data = describe(shared, self, domain, sockets, reachable, Map.of());
            return message(self, data.write().toChange(number, wallNs()));
        });
    }

    static ParticipantData describe(
            SharedResources shared,
            Guid self,
            int domain,
            ParticipantSockets sockets,
            List<InetAddress> reachable,
            Map<String, String> facts) {
        Function<Integer, List<InetSocketAddress>> locators = port -> reachable.stream()
                .limit(MAX_LOCATORS)
                .map(address -> new InetSocketAddress(address, port))
                .toList();
        return new ParticipantData(
                self,
                domain,
                "",
                "skybridge",
                LEASE_NS,
                locators.apply(sockets.discoveryPort()),
                locators.apply(sockets.userPort()),
                facts,
                shared.link.exchange().mark());
    }

    private ByteBuffer goodbye(Guid participant) {
        return message(participant, ParameterWriter.goodbye(participant, GOODBYE_SEQUENCE, wallNs()));
    }

    private static ByteBuffer message(Guid sender, CacheChange change) {
        ByteBuffer message = ByteBuffer.allocate(Rtps.HEADER_BYTES + Submessages.dataBytes(change))
                .order(ByteOrder.LITTLE_ENDIAN);
        Submessages.header(message, sender);
        Submessages.data(message, Rtps.SPDP_READER, Rtps.SPDP_WRITER, change);
        return message.flip();
    }

    private long wallNs() {
        return shared.link.wallNs(shared.link.nowNs());
    }

    /** Says goodbye. */
    @Override
    public void close() {
        closed = true;
        task.close();
        if (!addresses.isEmpty()) {
            ByteBuffer goodbye = goodbye(self);
            participants.forEach(participant -> participant.discoveryOutbox().sendNow(goodbye));
            sockets.broadcast(reachable -> goodbye, true, Runnable::run);
        }
    }
}
