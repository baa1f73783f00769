package org.skybridge.dds;

import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;

/** Gives out the GUIDs of a gateway's participants. They share a head, by which they know each other. On the loop. */
final class ParticipantGuids {
    private long head;
    private int lastTail;

    ParticipantGuids(long head, int lastTail) {
        this.head = head;
        this.lastTail = lastTail;
    }

    Guid next() {
        lastTail++;
        return last();
    }

    Guid last() {
        return new Guid(head, lastTail, Rtps.PARTICIPANT);
    }

    /** Goes on from the last GUID that the bundle before this one gave out. */
    void continueFrom(Guid last) {
        head = last.head();
        lastTail = Math.max(lastTail, last.tail());
    }
}
