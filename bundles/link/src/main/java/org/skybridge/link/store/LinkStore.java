package org.skybridge.link.store;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.peer.LinkPeer;
import org.skybridge.link.peer.PeerTable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions of the link of one name. It outlives the link. On the loop. */
public final class LinkStore implements Store {
    private static final Logger LOG = LoggerFactory.getLogger(LinkStore.class);
    private static final String NOT_SAVED = "sessions_not_saved";
    private static final String RETAINED_NOT_SAVED = "retained_not_saved";

    final SessionFolder folder;
    private final Set<SavedSlot> used = new LinkedHashSet<>();

    /** Files are used again, since the JDK unmaps one only when it is collected. */
    private final ArrayDeque<SavedSlot> vacant = new ArrayDeque<>();

    private final Set<SavedSlot> failing = new HashSet<>();

    /** The subject of the finding for each session whose retained samples do not all fit. */
    private final Map<SavedSlot, String> full = new HashMap<>();

    private @Nullable LinkScope link;
    private @Nullable PeerTable peers;

    LinkStore(SessionFolder folder) {
        this.folder = folder;
    }

    /** Takes a session that an earlier process saved. */
    void add(SavedSlot slot) {
        used.add(slot);
    }

    /** An engine of this link is about to start. */
    public void serve(LinkScope next, PeerTable nextPeers) {
        if (link != next) {
            link = next;
            peers = nextPeers;
            used.forEach(SavedSlot::forgetPeer);
        }
    }

    public boolean hasSessions() {
        return !used.isEmpty();
    }

    @Override
    public long uptimeNs(long monotonicNs) {
        return folder.loopStartNs + monotonicNs;
    }

    @Override
    public List<Slot> inherit() {
        LinkScope heir = Objects.requireNonNull(link);
        for (SavedSlot slot : List.copyOf(used)) {
            if (!slot.handTo(heir.protocol.name(), Objects.requireNonNull(peers))) {
                LOG.warn("{}: a session is set aside: it was of another protocol, or not saved", heir.name());
                slot.discard();
            }
        }
        return List.copyOf(used);
    }

    @Override
    public Slot open(Peer peer) {
        return begin((LinkPeer) peer);
    }

    @Override
    public Slot open() {
        return begin(null);
    }

    private Slot begin(@Nullable LinkPeer peer) {
        LinkScope owner = Objects.requireNonNull(link);
        SavedSlot slot = vacant.isEmpty() ? new SavedSlot(this, folder.newFile(owner.name())) : vacant.remove();
        slot.begin(peer, owner.protocol.name());
        used.add(slot);
        return slot;
    }

    void onDiscarded(SavedSlot slot) {
        if (used.remove(slot)) {
            vacant.add(slot);
            String device = full.remove(slot);
            if (device != null && link != null) {
                link.health.clear(RETAINED_NOT_SAVED, device);
            }
            onWritten(slot);
        }
    }

    void onWritten(SavedSlot slot) {
        if (failing.remove(slot) && failing.isEmpty() && link != null) {
            link.health.clear(NOT_SAVED, link.name());
        }
    }

    void onRetainedFull(SavedSlot slot, String device) {
        if (link != null) {
            full.put(slot, device);
            link.health.raise(
                    RETAINED_NOT_SAVED,
                    device,
                    "a durable sample of the device at " + device
                            + " does not fit the 1 MiB that a session saves, and would be missing after a restart of the gateway",
                    "Have the device publish it again after a restart, or make its durable topics smaller or less deep.");
        }
    }

    void onFailed(SavedSlot slot, String reason) {
        if (link != null && used.contains(slot)) {
            failing.add(slot);
            link.health.raise(
                    NOT_SAVED,
                    link.name(),
                    "its sessions cannot be saved, and will not outlive this process: " + reason,
                    "Make room in the state folder, or make it writable. Forwarding is not affected.");
        }
    }
}
