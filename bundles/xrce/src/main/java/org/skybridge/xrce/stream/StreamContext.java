package org.skybridge.xrce.stream;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.xrce.wire.ControlSender;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.SessionParameters;

/** What the streams of one session share. */
public record StreamContext(
        LinkContext link,
        Peer peer,
        SessionParameters parameters,
        ControlSender control,
        StreamCounters counters,
        BudgetShare memory,
        XrceDrops drops) {
    /** On a serial line a reply waits for the message ahead of it, so gathering stops at what devices use. */
    private static final int SERIAL_BATCH_BYTES = 508;
    /** Elsewhere it stops short of IP fragmentation. */
    private static final int BATCH_BYTES = 1400;

    /** Enough to grow a buffer to the largest sample while the smaller one is still held. */
    private static final long QUOTA_BYTES = 2L * Sample.MAX_BYTES;

    /** Null if memory is short. */
    public static @Nullable StreamContext open(
            LinkContext link, Peer peer, SessionParameters parameters, XrceDrops drops) {
        BudgetShare memory = new BudgetShare(link.buffers(), QUOTA_BYTES);
        if (!memory.charge(StreamCounters.BYTES)) {
            drops.counting.dropped(DropReason.NO_MEMORY, 1);
            return null;
        }
        ControlSender control = new ControlSender(peer, parameters.session(), parameters.key());
        return new StreamContext(link, peer, parameters, control, new StreamCounters(), memory, drops);
    }

    /** The size up to which submessages share a message. */
    int batchBytes() {
        return Math.min(parameters.mtu(), peer.medium() == Medium.SERIAL ? SERIAL_BATCH_BYTES : BATCH_BYTES);
    }

    /** Starts a message that holds a batch, or these bytes of submessage if they are more. Reports a failure. */
    boolean start(OutgoingMessage message, int stream, int bytes, DropReport report) {
        int capacity = Math.max(Math.min(parameters.mtu(), BATCH_BYTES), Header.size(parameters.session()) + bytes);
        if (message.start(parameters, stream, capacity)) {
            return true;
        }
        report.dropped(DropReason.NO_MEMORY, 1);
        return false;
    }
}
