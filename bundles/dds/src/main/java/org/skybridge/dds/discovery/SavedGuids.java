package org.skybridge.dds.discovery;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Store;
import org.skybridge.dds.wire.Guid;

/**
 * Keeps the GUIDs of a link's participants in its store. A process that is killed says no goodbye, and ROS 2 would go on
 * counting its endpoints until the lease ends. The next process says goodbye for it.
 *
 * <pre>
 * record: domain i32 | GUID
 * </pre>
 */
public final class SavedGuids {
    private static final int RECORD_BYTES = 20;

    private record Predecessor(int domain, Guid guid, Store.Slot slot) {}

    private final Store store;
    private final long startedNs;
    private final List<Predecessor> predecessors = new ArrayList<>();

    public SavedGuids(LinkContext link) {
        store = link.store();
        startedNs = link.nowNs();
        for (Store.Slot slot : store.inherit()) {
            ByteBuffer record = ByteBuffer.wrap(slot.record()).order(ByteOrder.LITTLE_ENDIAN);
            if (record.capacity() == RECORD_BYTES) {
                predecessors.add(new Predecessor(record.getInt(0), Guid.read(record, Integer.BYTES), slot));
            } else {
                slot.discard();
            }
        }
    }

    /** Keeps a participant's GUID until the handle is closed, which is after its own goodbye. */
    public Handle save(int domain, Guid participant) {
        ByteBuffer record =
                ByteBuffer.allocate(RECORD_BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(domain);
        participant.put(record);
        Store.Slot slot = store.open();
        slot.save(record.array());
        return slot::discard;
    }

    /** The domains in which a goodbye is owed. */
    public List<Integer> domains() {
        return predecessors.stream().map(Predecessor::domain).distinct().toList();
    }

    /** The participants that left a domain with no goodbye, and that peers may still know. */
    List<Guid> predecessors(int domain) {
        return predecessors.stream()
                .filter(predecessor -> predecessor.domain() == domain)
                .map(Predecessor::guid)
                .toList();
    }

    /** Forgets the predecessors once their leases have ended. */
    public void sweep(long nowNs) {
        if (nowNs - startedNs > ParticipantAnnouncer.LEASE_NS) {
            predecessors.forEach(predecessor -> predecessor.slot().discard());
            predecessors.clear();
        }
    }
}
