package org.skybridge.link.store;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.internal.support.UserFiles;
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

    private static final long RETRY_NS = 5_000_000_000L;

    final SessionFolder folder;
    private final Set<SavedSlot> used = new LinkedHashSet<>();

    /** Files are used again, since the JDK unmaps one only when it is collected. */
    private final ArrayDeque<SavedSlot> vacant = new ArrayDeque<>();

    /** The files that could not be written. */
    private final Set<Path> failing = new HashSet<>();

    private final Task retry;

    /** The subject of the finding for each session whose retained samples do not all fit. */
    private final Map<SavedSlot, String> full = new HashMap<>();

    private @Nullable LinkScope link;
    private @Nullable PeerTable peers;

    LinkStore(SessionFolder folder) {
        this.folder = folder;
        retry = folder.loop.task("saved sessions", () -> used.forEach(slot -> slot.retry(failing)));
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

        for (SavedSlot slot : List.copyOf(used)) {
            if (!slot.handTo(link().protocol.name(), Objects.requireNonNull(peers))) {
                LOG.warn("{}: a session is set aside: it was of another protocol, or not saved", link().name());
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

    private LinkScope link() {
        return Objects.requireNonNull(link);
    }

    private Slot begin(@Nullable LinkPeer peer) {
        SavedSlot slot = vacant.isEmpty() ? new SavedSlot(this, folder.newFile(link().name())) : vacant.remove();
        slot.begin(peer, link().protocol.name());
        used.add(slot);
        return slot;
    }

    void onDiscarded(SavedSlot slot) {
        if (used.remove(slot)) {
            vacant.add(slot);
            String device = full.remove(slot);
            if (device != null) {
                link().health.clear(RETAINED_NOT_SAVED, device);
            }
        }
    }

    /** The file is sound, or no longer needed. */
    void onWritten(Path file) {
        if (failing.remove(file) && failing.isEmpty()) {
            link().health.clear(NOT_SAVED, link().name());
        }
    }

    void onRetainedFull(SavedSlot slot, String device) {
        if (full.putIfAbsent(slot, device) == null) {
            link().health
                    .raise(
                            RETAINED_NOT_SAVED,
                            device,
                            "a durable sample of the device at " + device
                                    + " does not fit the 1 MiB that a session saves, and would be missing after a restart of the gateway",
                            "Have the device publish it again after a restart, or make its durable topics smaller or less deep.");
        }
    }

    /** Work on the writer's thread returns what the loop then does, which is false if the file cannot be mapped. */
    void write(SavedSlot slot, Path file, Callable<BooleanSupplier> work) {
        Consumer<BooleanSupplier> then = finish -> {
            if (finish.getAsBoolean()) {
                onWritten(file);
            } else {
                onFailed(slot, file, "it cannot be mapped");
            }
        };
        link().services
                .offLoop(
                        folder.writer,
                        "saved sessions",
                        work,
                        then,
                        fault -> onFailed(slot, file, UserFiles.reason(fault)));
    }

    void onFailed(SavedSlot slot, Path file, String reason) {
        if (used.contains(slot)) {
            failing.add(file);
            retry.by(folder.loop.nowNs() + RETRY_NS);
            link().health
                    .raise(
                            NOT_SAVED,
                            link().name(),
                            "its sessions cannot be saved, and will not outlive this process: " + file + ": " + reason,
                            "Make room in the state folder, or make it writable. Forwarding is not affected.");
        }
    }
}
