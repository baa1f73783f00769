package org.skybridge.xrce.stream;

import java.nio.ByteBuffer;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.Slab;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/** Joins the fragments of one reliable stream into the submessage that they were cut from. */
final class Reassembly {
    private static final int MAX_BYTES = Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES + Sample.MAX_BYTES;
    private static final int FIRST_BYTES = 2048;
    /** A buffer above this size goes back to the budget when it has been idle for a while. */
    private static final int KEPT_BYTES = 64 << 10;

    private static final long IDLE_NS = 10 * Xrce.SECOND_NS;

    /** Valid after {@link #add} has returned true. */
    final Submessage whole = new Submessage();

    private final StreamContext context;
    private final Slab slab;
    private int size;
    private boolean discarding;
    private long completedNs;

    Reassembly(StreamContext context) {
        this.context = context;
        slab = new Slab(context.memory());
    }

    /** When the last of its fragments to arrive did so. */
    long completedNs() {
        return completedNs;
    }

    /** True if this fragment completed a submessage. */
    boolean add(Submessage fragment, long receivedNs) {
        completedNs = size == 0 ? receivedNs : Math.max(completedNs, receivedNs);
        discarding = discarding || !append(fragment.payload);
        if ((fragment.flags & Xrce.LAST_FRAGMENT) == 0) {
            return false;
        }
        boolean complete = !discarding && parse();
        size = 0;
        discarding = false;
        return complete;
    }

    /** Whether a submessage has arrived in part. */
    boolean isJoining() {
        return size > 0 || discarding;
    }

    /** The start of the submessage that is arriving went to an earlier engine. */
    void discardRest() {
        discarding = true;
        context.drops().counting.dropped(DropReason.LOST_IN_RESTART, 1);
    }

    /** A message was lost for good, so the submessage in hand has a hole. */
    void spoil() {
        discarding = discarding || size > 0;
    }

    void abandon() {
        context.drops().counting.dropped(DropReason.SESSION_ENDED, size > 0 && !discarding ? 1 : 0);
        size = 0;
        discarding = false;
    }

    long deadlineNs() {
        return size == 0 && slab.capacity() > KEPT_BYTES ? completedNs + IDLE_NS : Xrce.NEVER;
    }

    void onTimer(long nowNs) {
        if (nowNs >= deadlineNs()) {
            slab.release();
            whole.payload.wrap(slab.buffer(), 0, 0, true);
        }
    }

    private boolean append(CdrReader slice) {
        int needed = size + slice.remaining();
        if (needed > MAX_BYTES) {
            context.drops().oversizeReliable.increment();
            return false;
        }
        // The last step is a long one, so that the old buffer and the new fit the session's share together.
        int doubled = Math.max(FIRST_BYTES, 2 * needed);
        if (needed > slab.capacity() && !slab.reserve(doubled > MAX_BYTES / 2 ? MAX_BYTES : doubled, size)) {
            context.drops().counting.dropped(DropReason.NO_MEMORY, 1);
            return false;
        }
        slab.buffer().put(size, slice.buffer(), slice.position(), slice.remaining());
        size = needed;
        return true;
    }

    private boolean parse() {
        ByteBuffer joined = slab.buffer();
        if (size >= Xrce.SUBHEADER_BYTES) {
            if (Submessage.lengthAt(joined, 0) == 0) {
                whole.readToEnd(joined, 0, size);
                return true;
            }
            if (whole.read(joined, 0, size)) {
                return true;
            }
        }
        context.drops().malformed.increment();
        return false;
    }
}
