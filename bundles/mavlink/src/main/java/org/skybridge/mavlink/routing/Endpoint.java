package org.skybridge.mavlink.routing;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.mavlink.dialect.LongMap;

/** One peer of a link: a port, a connection or a UDP client, with the components that were heard behind it. */
final class Endpoint {

    private static final byte RECORD_VERSION = 1;
    private static final int RECORD_HEAD = 2;
    private static final int RECORD_ENTRY = 5;
    /** Long enough for a rival to count as one that was heard beside the holder. */
    private static final long INHERITED_AGE_NS = 2_000_000_000L;

    final String link;
    final Peer peer;
    final FrameQueues queues;
    final @Nullable Group group;
    /** Its senders; in a group, those of all members. */
    final AddressSet known;

    final List<Sender> senders = new ArrayList<>();
    /** The systems whose autopilot is behind it. */
    final BitSet vehicles = new BitSet();
    /** Whether it is a UDP client, of which only silence says that it has gone. */
    final boolean isClient;

    long heardNs;
    boolean unsaved = true;
    boolean closed;

    private final Store.Slot slot;
    private final LongMap<Sender> byAddress = new LongMap<>();

    Endpoint(LinkContext context, Store.Slot slot, Peer peer, @Nullable Group group, boolean isClient) {
        this.slot = slot;
        this.peer = peer;
        this.group = group;
        this.isClient = isClient;
        link = context.name();
        queues = new FrameQueues(peer, context.buffers());
        known = group == null ? new AddressSet() : group.known;
        heardNs = context.nowNs();
        peer.session(this);
    }

    /** The endpoint that an earlier engine saved, or null if the record is of another version. */
    static @Nullable Endpoint inherit(
            LinkContext context, Store.Slot slot, @Nullable Group group, MavlinkNetwork network) {
        ByteBuffer record = ByteBuffer.wrap(slot.record());
        if (record.remaining() % RECORD_ENTRY != RECORD_HEAD || record.get() != RECORD_VERSION) {
            return null;
        }
        Endpoint endpoint = new Endpoint(context, slot, slot.peer(), group, record.get() != 0);
        while (record.hasRemaining()) {
            Sender sender = endpoint.add(record.getChar(), context.nowNs());
            network.known.add(sender.address);
            sender.presentNs -= INHERITED_AGE_NS;
            endpoint.describe(sender, record.get() & 0xFF, record.get() & 0xFF);
            boolean wasHolder = record.get() != 0;
            if (sender.isVehicle()) {
                network.claims.restore(endpoint, sender, wasHolder);
            }
        }
        return endpoint;
    }

    void save(SystemIdClaims claims) {
        unsaved = false;
        ByteBuffer record = ByteBuffer.allocate(RECORD_HEAD + RECORD_ENTRY * senders.size())
                .put(RECORD_VERSION)
                .put((byte) (isClient ? 1 : 0));
        for (Sender sender : senders) {
            record.putChar((char) sender.address)
                    .put((byte) sender.type)
                    .put((byte) sender.autopilot)
                    .put((byte) (sender.isVehicle() && !claims.refuses(this, sender.system()) ? 1 : 0));
        }
        slot.save(record.array());
    }

    @Nullable
    Sender find(int address) {
        return byAddress.get(address);
    }

    Sender add(int address, long nowNs) {
        Sender sender = new Sender(address, nowNs);
        senders.add(sender);
        index(sender);
        unsaved = true;
        return sender;
    }

    void describe(Sender sender, int type, int autopilot) {
        if (sender.type != type || sender.autopilot != autopilot) {
            sender.identify(type, autopilot);
            unsaved = true;
            vehicles.set(
                    sender.system(),
                    senders.stream().anyMatch(other -> other.system() == sender.system() && other.isVehicle()));
        }
    }

    /** Returns whether any has gone. It is for {@link MavlinkNetwork#forget}, which then fills the look-up tables again. */
    boolean forget(Predicate<Sender> which) {
        List<Sender> gone = senders.stream().filter(which).toList();
        gone.forEach(Sender::closeStreams);
        unsaved |= !gone.isEmpty();
        return senders.removeAll(gone);
    }

    /** Fills the look-up tables again. {@link #known} has been cleared. */
    void reindex() {
        byAddress.clear();
        vehicles.clear();
        senders.forEach(this::index);
    }

    private void index(Sender sender) {
        byAddress.put(sender.address, sender);
        known.add(sender.address);
        if (sender.isVehicle()) {
            vehicles.set(sender.system());
        }
    }

    String nameOf(Sender sender) {
        return AddressSet.text(sender.address) + " at " + peer.address();
    }

    /** The peer has gone for good. */
    void discard() {
        close();
        slot.discard();
        peer.session(null);
    }

    void close() {
        closed = true;
        queues.close();
        senders.forEach(Sender::closeStreams);
    }
}
