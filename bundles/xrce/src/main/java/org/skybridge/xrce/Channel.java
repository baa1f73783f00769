package org.skybridge.xrce;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Share;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.wire.Medium;

/** What the streams of one session share. */
record Channel(
        LinkContext link, Peer peer, Terms terms, Control control, StreamCounters counters, Share memory, Drops drops) {
    /** On a serial line a reply waits for the message ahead of it, so gathering stops at what devices use. */
    private static final int SERIAL_BATCH_BYTES = 508;
    /** Elsewhere it stops short of IP fragmentation. */
    private static final int BATCH_BYTES = 1400;

    /** Enough to grow a buffer to the largest sample while the smaller one is still held. */
    private static final long QUOTA_BYTES = 2L * Sample.MAX_BYTES;

    /** Null if memory is short. */
    static @Nullable Channel open(LinkContext link, Peer peer, Terms terms, Drops drops) {
        Share memory = new Share(link.buffers(), QUOTA_BYTES);
        if (!memory.charge(StreamCounters.BYTES)) {
            drops.noMemory.increment();
            return null;
        }
        Control control = new Control(peer, terms.session(), terms.key());
        return new Channel(link, peer, terms, control, new StreamCounters(), memory, drops);
    }

    /** The size up to which submessages share a message. */
    int batchBytes() {
        return Math.min(terms.mtu(), peer.medium() == Medium.SERIAL ? SERIAL_BATCH_BYTES : BATCH_BYTES);
    }

    /** Starts a message that holds a batch, or these bytes of submessage if they are more. Reports a failure. */
    boolean start(OutMessage message, int stream, int bytes, DropReport report) {
        int capacity = Math.max(Math.min(terms.mtu(), BATCH_BYTES), Header.size(terms.session()) + bytes);
        if (message.start(terms, stream, capacity)) {
            return true;
        }
        report.dropped(DropReason.NO_MEMORY, 1);
        return false;
    }
}
