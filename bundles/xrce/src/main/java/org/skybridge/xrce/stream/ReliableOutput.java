package org.skybridge.xrce.stream;

import static org.skybridge.xrce.stream.StreamCounters.FRAGMENTS_END;
import static org.skybridge.xrce.stream.StreamCounters.GATED;
import static org.skybridge.xrce.stream.StreamCounters.NEXT;
import static org.skybridge.xrce.stream.StreamCounters.UNACKNOWLEDGED;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.xrce.wire.Xrce;

/**
 * The sending half of a reliable stream: a ring of messages, of which the first few are on the wire.
 *
 * <p>A device holds the messages behind a gap, and acts on them when the gap is filled, however late. So once one of
 * them has expired, the gap is filled with a {@link OutgoingMessage#makeBlankFragment blank fragment}, which makes the device
 * discard what it holds. For that, a sample follows unacknowledged messages only if those expire no later than it does.
 *
 * <p>A receiver that holds a sample's first fragment delivers the sample whenever the rest arrives, however late. So the
 * fragments of a sample that can expire are gated: they are on the wire alone, and the first is sent only once the
 * receiver has all the others.
 */
public final class ReliableOutput {
    /** Messages kept for replies and requests, which cannot be refused as samples can. */
    private static final int CONTROL_BACKLOG = 32;

    /** A message that the link takes back is sent again or expires here, and is reported then. */
    private static final DropReport STILL_QUEUED = (reason, messages) -> {};

    /** An ACKNACK must reach one past the run. */
    private static final int MAX_GATED = ReliableInput.WINDOW - 1;

    private static final int BLANK_BYTES = 2 * Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES;

    final int stream;
    final FragmentCapacity capacity;
    private final StreamContext context;
    private final StreamCounters counters;
    private final int window;
    private final RetransmitTimer timer = new RetransmitTimer();
    private @Nullable OutgoingMessage[] ring = {};
    private int head;
    private int queued;
    private boolean withholdsFirst;
    private boolean broken;
    private DropReport earlierMessages;

    ReliableOutput(StreamContext context, int stream) {
        this.context = context;
        this.stream = stream;
        counters = context.counters();
        window = context.parameters().window();
        capacity = new FragmentCapacity(context.parameters());
        earlierMessages = context.drops().counting;
        growRing(capacity.fragments());
    }

    /**
     * Carries on from an earlier engine, with stand-ins for what it left unacknowledged. False if they do not fit.
     *
     * @param report is told of each of those messages that the receiver lacks
     */
    boolean resume(DropReport report) {
        earlierMessages = report;
        int owed = Math.max(inFlight(), counters.ahead(counters.get(stream, FRAGMENTS_END), stream, UNACKNOWLEDGED));
        growRing(Math.min(owed, context.parameters().maxFragments()));
        if (inFlight() < 0 || !reserve(owed, BLANK_BYTES, context.drops().counting)) {
            return false;
        }
        boolean gated = counters.has(stream, GATED) && owed > 0;
        counters.flag(stream, GATED, gated);
        for (; queued < owed; queued++) {
            if (gated) {
                message(queued).makeBlankFragment(queued == owed - 1);
            } else {
                message(queued).makeBlank();
            }
            message(queued).standIn = !gated || queued == 0;
            // Nothing is known of the original, so it may have been a command that is old by now.
            message(queued).heldUntilNs = 0;
            message(queued).sentNs = context.link().nowNs();
        }
        broken = owed > inFlight();
        if (owed > 0) {
            timer.expireNow(context.link().nowNs());
        }
        return !broken;
    }

    /** Whether the receiver waits for a fragment that is lost. Nothing else can fill that gap, so the stream is dead. */
    boolean isBroken() {
        return broken;
    }

    /** Whether a new message would leave with the next flush. */
    boolean hasRoom() {
        return queued < window;
    }

    /** Whether the submessage would start to leave with the next flush. */
    boolean hasRoomFor(OutgoingSubmessage next) {
        return hasRoom() || (queued == window && lastTakes(next));
    }

    /** Queues a submessage, or counts why not. */
    void add(OutgoingSubmessage outgoing) {
        if (lastTakes(outgoing)) {
            message(queued - 1).add(outgoing);
        } else if (outgoing.size() - Xrce.SUBHEADER_BYTES > context.parameters().maxPayload()) {
            addFragments(outgoing);
        } else if (reserve(1, outgoing.size(), outgoing.report)) {
            message(queued++).add(outgoing);
        }
    }

    /** See {@link Streams#measuresFor}. It begins once nothing else is queued. */
    boolean measuresFor(int length) {
        int slots = capacity.trialFor(length, context.link().nowNs());
        if (slots == 0 || queued > 0) {
            return slots > 0;
        }
        growRing(slots);
        if (!reserve(slots, BLANK_BYTES, context.drops().counting)) {
            return false;
        }
        while (queued < slots) {
            message(queued++).makeBlank();
        }
        capacity.begin(slots, counters.get(stream, NEXT));
        // The receiver asks for the others.
        number(slots);
        send(slots - 1);
        return true;
    }

    /** Sends what the window allows. */
    void flush() {
        for (int i = inFlight(); i < Math.min(queued, window) && !counters.has(stream, GATED); i++) {
            OutgoingMessage message = message(i);
            if (message.gatedRun > 0) {
                if (i == 0) {
                    sendGated(message.gatedRun);
                }
                return;
            }
            if (i > 0 && !mayFollowUnacknowledged(i)) {
                return;
            }
            if (message.fragmentsToEnd() > 0) {
                counters.set(stream, FRAGMENTS_END, counters.get(stream, NEXT) + message.fragmentsToEnd());
            }
            number(1);
            send(i);
        }
    }

    /** Samples of several topics are seldom in exact order of age, so an earlier one may be given up a little early. */
    private boolean mayFollowUnacknowledged(int index) {
        long expiresNs = message(index).firstExpiryNs();
        if (expiresNs == Xrce.NEVER || !message(index).isForDevice()) {
            return true;
        }
        long slackNs = Math.max(0, expiresNs - context.link().nowNs()) / 8;
        for (int i = 0; i < index; i++) {
            if (message(i).lastExpiryNs() - slackNs > expiresNs) {
                return false;
            }
        }
        return true;
    }

    private void sendGated(int run) {
        counters.flag(stream, GATED, true);
        number(run);
        withholdsFirst = true;
        for (int i = 1; i < run; i++) {
            send(i);
        }
        heartbeat();
    }

    /** From now on the next messages count as sent. */
    private void number(int messages) {
        long nowNs = context.link().nowNs();
        for (int i = inFlight(); i < inFlight() + messages; i++) {
            message(i).sentNs = nowNs;
        }
        counters.set(stream, NEXT, counters.get(stream, NEXT) + messages);
        if (timer.deadlineNs() == Xrce.NEVER) {
            timer.start(nowNs);
        }
    }

    /** Whether an acknowledgement up to this number can come from the stream's receiver. */
    boolean expects(int firstMissing) {
        int acknowledged = counters.ahead(firstMissing, stream, UNACKNOWLEDGED);
        return acknowledged >= 0 && acknowledged <= inFlight();
    }

    /** True if the window moved. */
    boolean onAcknack(int firstMissing, int missing) {
        if (!expects(firstMissing)) {
            return false;
        }
        int acknowledged = counters.ahead(firstMissing, stream, UNACKNOWLEDGED);
        if (counters.ahead(firstMissing, stream, FRAGMENTS_END) > 0) {
            counters.set(stream, FRAGMENTS_END, firstMissing);
        }
        long nowNs = context.link().nowNs();
        if (acknowledged > 0) {
            timer.measure(nowNs - message(acknowledged - 1).sentNs);
        } else if (missing == 0) {
            timer.onNeedlessRepeat();
        }
        for (int i = 0; i < acknowledged; i++) {
            message(i).onAcknowledged(nowNs);
        }
        counters.set(stream, UNACKNOWLEDGED, firstMissing);
        queued -= acknowledged;
        // Starting over at 0 keeps a quiet stream within its first few buffers.
        head = queued == 0 ? 0 : (head + acknowledged) % ring.length;
        capacity.onAcknack(firstMissing, missing, nowNs);
        if (inFlight() == 0) {
            counters.flag(stream, GATED, false);
        }
        withholdsFirst &= acknowledged == 0 && !lacksOnlyFirst(missing);
        for (int i = withholdsFirst ? 1 : 0; i < inFlight() && missing >> i != 0; i++) {
            if ((missing & (1 << i)) != 0 && nowNs >= message(i).quietUntilNs) {
                if (message(i).wasSent) {
                    timer.onLoss(nowNs);
                }
                resend(i, nowNs);
            }
        }
        if (inFlight() == 0) {
            timer.stop();
        } else {
            timer.start(nowNs);
        }
        return acknowledged > 0;
    }

    /** A clear bit means that a message is there only if a later bit is set; see {@link #heartbeat()}. */
    private boolean lacksOnlyFirst(int missing) {
        return Integer.numberOfTrailingZeros(missing >> 1) + 1 == inFlight();
    }

    long deadlineNs() {
        return timer.deadlineNs();
    }

    /** A fresh sample is sent again at once, since asking first would give loss two more chances. */
    void onTimer(long nowNs) {
        if (nowNs < timer.deadlineNs()) {
            return;
        }
        OutgoingMessage oldest = message(0);
        long expiresNs = Math.min(oldest.firstExpiryNs(), heldBehindNs(0));
        boolean fresh = oldest.firstExpiryNs() != Xrce.NEVER && nowNs < expiresNs && !oldest.isFragment();
        if (fresh && context.peer().room() >= oldest.size()) {
            resend(0, nowNs);
        } else {
            heartbeat();
        }
        timer.waitAgain(nowNs);
    }

    /** Every message behind a gap reports that gap again, so requests are ignored for a moment. */
    private void resend(int index, long nowNs) {
        message(index).quietUntilNs = nowNs + timer.crossingNs();
        send(index);
    }

    /** Behind a gated run it announces one message more, so that the answer covers the run's last. */
    private void heartbeat() {
        int last = counters.get(stream, NEXT) - (withholdsFirst ? 0 : 1);
        context.control().heartbeat(stream, counters.get(stream, UNACKNOWLEDGED), last);
    }

    public static void heartbeat(StreamContext context, int stream) {
        StreamCounters counters = context.counters();
        context.control().heartbeat(stream, counters.get(stream, UNACKNOWLEDGED), counters.get(stream, NEXT) - 1);
    }

    /** Forgets all that is unacknowledged. The caller resets the counters, or ends the session. */
    void abandon() {
        for (int i = 0; i < queued; i++) {
            message(i).dropSamples(DropReason.SESSION_ENDED);
        }
        queued = 0;
        head = 0;
        withholdsFirst = false;
        capacity.abandon();
        timer.stop();
    }

    /** A reader's samples share a message only on a slow link, where the window would otherwise limit their rate. */
    private boolean lastTakes(OutgoingSubmessage next) {
        return queued > 0
                && message(queued - 1).takes(next, context.batchBytes())
                && (!message(queued - 1).holdsSampleFor(next.reader()) || timer.isSlow());
    }

    private void addFragments(OutgoingSubmessage outgoing) {
        int slice = context.parameters().fragmentBytes();
        int run = context.parameters().fragments(outgoing.length);
        if (reserve(run, Xrce.SUBHEADER_BYTES + slice, outgoing.report)) {
            message(queued).gatedRun = outgoing.expiresNs != Xrce.NEVER && run <= MAX_GATED ? run : 0;
            for (int from = 0; from < outgoing.size(); from += slice) {
                message(queued++).addFragment(outgoing, from, Math.min(slice, outgoing.size() - from));
            }
        }
    }

    /** Only while it is empty. */
    private void growRing(int fragments) {
        ring = Arrays.copyOf(ring, Math.max(ring.length, window + fragments + CONTROL_BACKLOG));
    }

    private boolean reserve(int messages, int bytes, DropReport report) {
        if (queued + messages > ring.length) {
            report.dropped(DropReason.REPLY_BACKLOG, 1);
            return false;
        }
        for (int i = 0; i < messages; i++) {
            if (!context.start(message(queued + i), stream, bytes, report)) {
                return false;
            }
        }
        return true;
    }

    private void send(int index) {
        OutgoingMessage message = message(index);
        if (message.standIn) {
            if (counters.ahead(counters.get(stream, UNACKNOWLEDGED) + index, stream, FRAGMENTS_END) < 0) {
                broken = true;
                return;
            }
            message.standIn = false;
            earlierMessages.dropped(DropReason.LOST_IN_RESTART, 1);
        }
        long nowNs = context.link().nowNs();
        long behindNs = message.isFragment() ? Xrce.NEVER : heldBehindNs(index);
        if (behindNs <= nowNs) {
            message.dropSamples(DropReason.EXPIRED_IN_STREAM);
            message.makeBlankFragment(true);
            behindNs = Xrce.NEVER;
        }
        message.removeExpired(nowNs);
        long expiresNs = message.firstExpiryNs();
        if (message.isForDevice()) {
            message.heldUntilNs = Math.min(message.heldUntilNs, expiresNs);
        }
        int sequence = counters.get(stream, UNACKNOWLEDGED) + index;
        message.send(context.peer(), sequence, Math.min(expiresNs, behindNs), STILL_QUEUED);
    }

    /** When the first sample expires that the arrival of this message could release. */
    private long heldBehindNs(int index) {
        long firstNs = Xrce.NEVER;
        for (int i = index + 1; i < inFlight(); i++) {
            firstNs = Math.min(firstNs, message(i).heldUntilNs);
        }
        return firstNs;
    }

    private int inFlight() {
        return counters.ahead(counters.get(stream, NEXT), stream, UNACKNOWLEDGED);
    }

    private OutgoingMessage message(int index) {
        int slot = (head + index) % ring.length;
        OutgoingMessage message = ring[slot];
        if (message == null) {
            message = new OutgoingMessage(context.memory());
            ring[slot] = message;
        }
        return message;
    }
}
