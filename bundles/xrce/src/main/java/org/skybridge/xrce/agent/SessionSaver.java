package org.skybridge.xrce.agent;

import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.xrce.stream.StreamCounters;
import org.skybridge.xrce.wire.Xrce;

/** Keeps a session's slot in the link's store up to date, so that the next engine or process can resume it. */
final class SessionSaver {
    // The slot's numbers behind the stream counters. Milliseconds wrap, and are only subtracted.
    private static final int ALIVE_SECONDS = StreamCounters.COUNT;
    private static final int HEARD_MS = ALIVE_SECONDS + 1;
    private static final int REFUSED = ALIVE_SECONDS + 2;
    private static final int HAS_CLOCK = ALIVE_SECONDS + 3;
    private static final int CLOCK_OFFSET_MS = ALIVE_SECONDS + 4;
    private static final int SUPERSEDED = ALIVE_SECONDS + 5;

    /** A device creates its objects in a burst, which is saved in a few pieces. */
    private static final long SAVE_AFTER_NS = 20 * Xrce.MILLISECOND_NS;

    final Store.Slot slot;

    private final LinkContext link;

    private final AgentSession session;
    private final Task saver;
    private boolean changed;
    private long lateFramesEndNs;

    /** What a slot says of its session beside the record. */
    record LastState(long downSeconds, int heardMs, boolean refused, boolean hasClock, int clockOffsetMs) {
        static LastState of(Store.Slot slot, LinkContext link) {
            return new LastState(
                    Math.max(0, uptimeNs(link) / Xrce.SECOND_NS - slot.get(ALIVE_SECONDS)),
                    slot.get(HEARD_MS),
                    slot.get(REFUSED) != 0,
                    slot.get(HAS_CLOCK) != 0,
                    slot.get(CLOCK_OFFSET_MS));
        }
    }

    SessionSaver(LinkContext link, Store.Slot slot, AgentSession session) {
        this.link = link;
        this.slot = slot;
        this.session = session;
        saver = link.task("xrce save", this::save);
        lateFramesEndNs = link.nowNs();
    }

    static long uptimeNs(LinkContext link) {
        return link.store().uptimeNs(link.nowNs());
    }

    static int millis(long nanos) {
        return (int) (nanos / Xrce.MILLISECOND_NS);
    }

    /** Call it before the device hears of the change. */
    void onChange() {
        changed = true;
        slot.invalidate();
        saver.by(link.nowNs() + SAVE_AFTER_NS);
    }

    void onTimestamp(long deviceNs) {
        slot.set(CLOCK_OFFSET_MS, millis(deviceNs - uptimeNs(link)));
        slot.set(HAS_CLOCK, 1);
    }

    /** Whether a session with the same key has been opened since this one was last heard. */
    boolean isSuperseded() {
        return slot.get(SUPERSEDED) != 0;
    }

    void supersede() {
        if (!isSuperseded()) {
            slot.set(SUPERSEDED, 1);
            lateFramesEndNs = link.nowNs() + SessionIdentity.COPY_NS;
        }
    }

    /** What a device sent just before its reboot can arrive after its next CREATE_CLIENT, and is no sign of life. */
    void onHeard(long receivedNs) {
        if (receivedNs - lateFramesEndNs >= 0) {
            slot.set(SUPERSEDED, 0);
        }
    }

    void saveState() {
        slot.set(ALIVE_SECONDS, (int) (uptimeNs(link) / Xrce.SECOND_NS));
        if (session.confirmed) {
            slot.set(HEARD_MS, millis(link.store().uptimeNs(session.heardNs())));
            slot.set(REFUSED, session.device.isRefused() ? 1 : 0);
        }
    }

    /** Leaves the slot to the next engine. */
    void suspend() {
        saver.close();
        if (changed) {
            slot.save(session.record().toBytes());
        }
        if (session.isProved()) {
            slot.keep(session.device);
        }
        // A closed device is no longer refused, so that flag stays as it was last noted.
        slot.set(ALIVE_SECONDS, (int) (uptimeNs(link) / Xrce.SECOND_NS));
    }

    void discard() {
        saver.close();
        slot.discard();
    }

    private void save() {
        changed = false;
        saveState();
        slot.save(session.record().toBytes());
    }
}
