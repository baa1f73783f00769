package org.skybridge.xrce.stream;

import static org.skybridge.xrce.stream.StreamCounters.EXPECTED;
import static org.skybridge.xrce.stream.StreamCounters.NEXT;

import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.LinkContext;
import org.skybridge.xrce.wire.Xrce;

/** A session's best-effort streams: their numbering, and the one message that is being gathered for them. */
final class BestEffortStreams {
    /** After an outage, a best-effort number that seems far behind is ahead by more than half the range. */
    private static final long OUTAGE_NS = 2 * Xrce.SECOND_NS;

    private static final int FAR_BEHIND = -256;
    private static final int NOT_GATHERING = -1;

    private final StreamContext context;
    private final LinkContext link;
    private final StreamCounters counters;
    private final XrceDrops drops;
    private final OutgoingMessage message;
    private final MessageReports reports = new MessageReports();
    private int gathering = NOT_GATHERING;
    private long heardNs;

    /** When the first sample of the message in hand expires. */
    private long firstAddedExpiresNs;

    BestEffortStreams(StreamContext context) {
        this.context = context;
        link = context.link();
        counters = context.counters();
        drops = context.drops();
        message = new OutgoingMessage(context.memory());
        heardNs = link.nowNs();
    }

    /** The counters are an earlier engine's, so any number of messages may have passed since. */
    void resume() {
        heardNs -= OUTAGE_NS;
    }

    /** False for a message that was overtaken or came twice. Counts those that it skips. */
    boolean accepts(int stream, int sequence) {
        int skipped = counters.ahead(sequence, stream, EXPECTED);
        if (skipped < 0 && (skipped > FAR_BEHIND || link.nowNs() - heardNs < OUTAGE_NS)) {
            drops.outOfOrder.increment();
            return false;
        }
        drops.lostOnWire.add(skipped & 0xFFFF);
        counters.set(stream, EXPECTED, sequence + 1);
        heardNs = link.nowNs();
        return true;
    }

    /** Whether the message in hand must leave before this is added. */
    boolean isInTheWayOf(int stream, OutgoingSubmessage next) {
        return gathering != NOT_GATHERING
                && (stream != gathering
                        || !message.takes(next, context.batchBytes())
                        || message.holdsSampleFor(next.reader())
                        || expiresMuchApart(next.expiresNs));
    }

    /** The link takes a message back whole, so a sample that is nearly too old must not share one with a fresh sample. */
    private boolean expiresMuchApart(long expiresNs) {
        long earlierNs = Math.min(expiresNs, firstAddedExpiresNs);
        return Math.max(expiresNs, firstAddedExpiresNs) - earlierNs > (earlierNs - link.nowNs()) / 8;
    }

    void add(int stream, OutgoingSubmessage next) {
        if (gathering != NOT_GATHERING || context.start(message, stream, next.size(), next.report)) {
            firstAddedExpiresNs = gathering == NOT_GATHERING ? next.expiresNs : firstAddedExpiresNs;
            gathering = stream;
            message.add(next);
        }
    }

    void flush() {
        int stream = gathering;
        if (stream == NOT_GATHERING) {
            return;
        }
        gathering = NOT_GATHERING;
        int sequence = counters.get(stream, NEXT);
        if (stream != Xrce.NO_STREAM) {
            // Counted before it leaves, so that the next process cannot use the number again.
            counters.set(stream, NEXT, sequence + 1);
        }
        // A message that did not leave uses no number: after 32,768 of those the receiver would take the rest for old.
        if (!message.send(context.peer(), sequence, message.firstExpiryNs(), message.report(reports))) {
            counters.set(stream, NEXT, sequence);
            message.dropSamples(DropReason.NOT_SENT);
        }
    }

    void abandon() {
        if (gathering != NOT_GATHERING) {
            message.dropSamples(DropReason.SESSION_ENDED);
            gathering = NOT_GATHERING;
        }
    }
}
