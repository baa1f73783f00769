package org.skybridge.dds.remote;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.Handle;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.ParticipantData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.support.BudgetShare;

/** Another participant: what it announced, where it is reached, and its endpoints. */
public final class RemoteParticipant implements Handle {
    /** Two samples of the largest size, and what queues behind them. */
    private static final long REASSEMBLY_BYTES = 2L * Sample.MAX_BYTES + (4L << 20);

    private static final int MAX_PORTS = 64;
    private static final int MAX_REMEMBERED_BYTES = 2048;
    private static final long MOVE_AFTER_NS = 9 * Rtps.SECOND_NS;

    public final int vendor;
    public final boolean onThisHost;
    public final long discoveredNs;
    public final Buffers reassembly;
    /** For the participant itself and its endpoints. */
    public final BudgetShare memory;
    /** By GUID, those of discovery included. */
    public final Map<Guid, RemoteEndpoint> endpoints = new HashMap<>();

    public final EarlyMessages early;

    public ParticipantData data;
    public long heardNs;
    /** When it is to be removed, if it has said goodbye and is still kept. */
    public long leavesNs = BatchedTask.NEVER;
    /** It has been told of our readers. */
    public boolean isShownReaders;
    /** We know it from a discovery server, and exchange no announcements with it. */
    public boolean isIntroduced;

    /** Its lease had ended once. */
    public boolean hasReturned;
    /** It has been removed, and steps in the discovery queue may still name it. */
    public boolean gone;
    /** How many more times it is to be told of us without waiting for the next round. */
    public int greetingsLeft;

    private final SharedResources shared;
    private final ParticipantSockets sockets;
    private final Guid self;
    private final Map<List<InetSocketAddress>, Outbox> outboxes = new HashMap<>();
    private final Outbox discoveryOutbox;
    private final Handle met;
    /** The body of the announcement that {@link #data} was read from, unless that is long. */
    private ByteBuffer announcement = ByteBuffer.allocate(0);

    private long announcementSequence;
    private InetAddress source;
    private long sourceHeardNs;

    public RemoteParticipant(
            SharedResources shared,
            ParticipantSockets sockets,
            DiscoveryQueue discoveryQueue,
            Guid self,
            ParticipantData data,
            int vendor,
            InetAddress source,
            BudgetShare memory,
            long receivedNs) {
        this.memory = memory;
        this.shared = shared;
        this.sockets = sockets;
        this.self = self;
        this.data = data;
        this.vendor = vendor;
        this.source = source;
        onThisHost = shared.hosts.isOwn(source);
        reassembly = new BudgetShare(shared.reassembly, REASSEMBLY_BYTES);
        early = new EarlyMessages(memory);
        discoveredNs = receivedNs;
        heardNs = shared.link.nowNs();
        sourceHeardNs = heardNs;
        discoveryOutbox = newOutbox(choose(data.discoveryLocators())).sendingFrom(discoveryQueue);
        met = shared.link.exchange().meet(data.mark());
    }

    /** Its address is a guess until it speaks. */
    public void markIntroduced() {
        isIntroduced = true;
        isShownReaders = true;
        sourceHeardNs -= MOVE_AFTER_NS;
    }

    /** The earliest time at which it can have matched one of our readers. A server may tell it before it tells us. */
    public long knowsUsSinceNs() {
        return isIntroduced ? discoveredNs - EarlyMessages.KEEP_NS : discoveredNs;
    }

    /** Another host cannot speak for a participant of this one. */
    public boolean maySpeakFrom(InetAddress from) {
        return !onThisHost || shared.hosts.isOwn(from);
    }

    /** Adds one of its endpoints for discovery. */
    public RemoteEndpoint addBuiltin(int entity, boolean writer) {
        EndpointData builtin = EndpointData.builtin(data.guid().with(entity), writer);
        RemoteEndpoint endpoint = new RemoteEndpoint(this, builtin, discoveryOutbox, discoveredNs, discoveredNs);
        endpoints.put(builtin.guid(), endpoint);
        return endpoint;
    }

    public InetAddress source() {
        return source;
    }

    /** What the participants of one process have in common: 4 bytes of the prefix in Cyclone DDS, and 8 in Fast DDS. */
    public static long processOf(Guid guid, int vendor) {
        return vendor == Rtps.VENDOR_CYCLONE ? guid.head() >>> Integer.SIZE : guid.head();
    }

    public Outbox discoveryOutbox() {
        return discoveryOutbox;
    }

    /** Endpoints at one port share an outbox. With no locators of its own, an endpoint is at the default port. */
    public Outbox outbox(List<InetSocketAddress> endpointLocators) {
        boolean own = !endpointLocators.isEmpty() && outboxes.size() < MAX_PORTS;
        List<InetSocketAddress> locators = own ? endpointLocators : data.userLocators();
        InetSocketAddress address = choose(locators);
        for (Outbox outbox : outboxes.values()) {
            if (outbox.address().getPort() == address.getPort()) {
                return outbox;
            }
        }
        return outboxes.size() > MAX_PORTS
                ? discoveryOutbox
                : outboxes.computeIfAbsent(locators, l -> newOutbox(address).sendingAfter(discoveryOutbox));
    }

    /** Whether an announcement is outdated or says what the last one said, as nearly all do, and need not be read. */
    public boolean repeats(CacheChange change) {
        if (change.sequence < announcementSequence) {
            return true;
        }
        boolean same = change.length > 0 && change.length == announcement.capacity();
        for (int i = 0; same && i < change.length; i++) {
            same = announcement.get(i) == change.buffer.get(change.offset + i);
        }
        return same;
    }

    public void announced(ParticipantData fresh, CacheChange change) {
        data = fresh;
        announcementSequence = change.sequence;
        int length = change.length <= MAX_REMEMBERED_BYTES ? change.length : 0;
        announcement = ByteBuffer.allocate(length).put(0, change.buffer, change.offset, length);
    }

    /** One with several interfaces speaks from each of them, so it is followed only once the first is silent. */
    public void spokeFrom(InetAddress from, long nowNs) {
        if (from.equals(source)) {
            sourceHeardNs = nowNs;
        } else if (nowNs - sourceHeardNs > MOVE_AFTER_NS || !isAnnouncedAt(source)) {
            source = from;
            sourceHeardNs = nowNs;
            relocate();
        }
    }

    private boolean isAnnouncedAt(InetAddress address) {
        List<InetSocketAddress> locators = data.discoveryLocators();
        for (int i = 0; i < locators.size(); i++) {
            if (locators.get(i).getAddress().equals(address)) {
                return true;
            }
        }
        return false;
    }

    /** Chooses its addresses again, after its own or ours have changed. */
    public void relocate() {
        discoveryOutbox.moveTo(choose(data.discoveryLocators()));
        outboxes.forEach((locators, outbox) -> outbox.moveTo(choose(locators)));
    }

    /** Gives up waiting for the announcements of the writers whose samples came before a time. */
    public void dropEarlyMessagesBefore(long timeNs) {
        int samples = early.dropBefore(timeNs);
        if (samples > 0) {
            shared.drops.unknownWriter.add(samples);
            shared.findings.seen(new Findings.Problem(
                    "unknown_writer",
                    "participant " + data.guid().prefixText(),
                    "samples of participant " + describe()
                            + " were dropped, because their writer's announcement, which names the topic, did not arrive",
                    "check the network and this host's load; a node should stay for a moment after its last sample"));
        }
    }

    /** Such as {@code 010f... (Fast DDS, pid 12, at 127.0.0.1)}. */
    public String describe() {
        StringBuilder text =
                new StringBuilder(data.guid().prefixText()).append(" (").append(vendorName());
        if (!data.name().isEmpty()) {
            text.append(", name ").append(data.name());
        }
        for (String fact : List.of("process", "pid")) {
            if (data.facts().containsKey(fact)) {
                text.append(", ").append(fact).append(' ').append(data.facts().get(fact));
            }
        }
        return text.append(", at ").append(source.getHostAddress()).append(')').toString();
    }

    public SessionInfo info(int domain) {
        Map<String, String> details = new TreeMap<>(data.facts());
        details.put("domain", Integer.toString(domain));
        details.put("vendor", vendorName());
        InetSocketAddress address = discoveryOutbox.address();
        long nowNs = shared.link.nowNs();
        return new SessionInfo(
                shared.link.name(),
                domain + ":" + data.guid().prefixText(),
                data.name(),
                address.getAddress().getHostAddress() + ":" + address.getPort(),
                nowNs - discoveredNs,
                nowNs - heardNs,
                count(true),
                count(false),
                details);
    }

    private int count(boolean writers) {
        return (int) endpoints.values().stream()
                .filter(endpoint -> endpoint.data.writer() == writers && !endpoint.isBuiltin())
                .count();
    }

    private String vendorName() {
        return switch (vendor) {
            case Rtps.VENDOR_FAST_DDS -> "Fast DDS";
            case Rtps.VENDOR_CYCLONE -> "Cyclone DDS";
            default -> "vendor " + HexFormat.of().toHexDigits((short) vendor);
        };
    }

    private InetSocketAddress choose(List<InetSocketAddress> locators) {
        return shared.hosts.choose(locators, source, onThisHost);
    }

    private Outbox newOutbox(InetSocketAddress address) {
        return new Outbox(shared, sockets, self, data.guid(), address, onThisHost);
    }

    @Override
    public void close() {
        dropEarlyMessagesBefore(Long.MAX_VALUE);
        discoveryOutbox.close();
        outboxes.values().forEach(Outbox::close);
        met.close();
        memory.close();
    }
}
