package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.ZenohSession;
import org.skybridge.zenoh.tables.Face;

/**
 * Brings zenoh-pico devices on UDP back after a restart. Such a device answers a Close with one Init, and gives up for
 * good if nobody hears that. So the engine that stops sends none. It leaves the addresses, and the next one does.
 */
final class DatagramPicos {
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(50);

    /** The port may open later than the engine starts. */
    private static final int TRIES = 100;

    private final LinkContext link;
    private final Map<ZenohSession, Store.Slot> slots = new LinkedHashMap<>();
    private final List<Store.Slot> inherited;
    private final Task wake;
    private int triesLeft = TRIES;

    DatagramPicos(LinkContext link) {
        this.link = link;
        inherited = new ArrayList<>(link.store().inherit());
        wake = link.task("zenoh return", this::wake);
        wake.soon();
    }

    private void wake() {
        triesLeft--;
        for (Store.Slot slot : List.copyOf(inherited)) {
            if (slot.peer().session() != null || ZenohSession.sendClose(slot.peer(), Zenoh.GENERIC) || triesLeft == 0) {
                inherited.remove(slot);
                slot.discard();
            }
        }
        if (!inherited.isEmpty()) {
            wake.at(link.nowNs() + RETRY_NS);
        }
    }

    void onOpened(Face face) {
        if (face.isPico && face.session.peer.medium() == Medium.DATAGRAM) {
            Store.Slot slot = link.store().open(face.session.peer);
            slot.save(face.remote.zid().toWire());
            slots.put(face.session, slot);
            face.held.add(() -> {
                if (slots.remove(face.session, slot)) {
                    slot.discard();
                }
            });
        }
    }

    /** Ends their sessions without a Close, and leaves their slots to the next engine. */
    void handOver() {
        List<ZenohSession> sessions = List.copyOf(slots.keySet());
        slots.clear();
        sessions.forEach(session -> session.end("the link is closing", true));
    }
}
