package org.skybridge.xrce;

import static org.skybridge.xrce.StreamCounters.FRAGMENTS_END;
import static org.skybridge.xrce.StreamCounters.GATED;
import static org.skybridge.xrce.StreamCounters.NEXT;
import static org.skybridge.xrce.StreamCounters.UNACKNOWLEDGED;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a reliable stream: a ring of messages, of which the first few are on the wire.
 *
 * <p>A receiver that holds a sample's first fragment delivers the sample whenever the rest arrives, however late. So the
 * fragments of a sample that can expire are gated: they are on the wire alone, and the first is sent only once the
 * receiver has all the others.
 */
final class ReliableOutput {
    /** Messages kept for replies and requests, which cannot be refused as samples can. */
    private static final int CONTROL_BACKLOG = 32;

    private static final long FIRST_HEARTBEAT_NS = 50 * Xrce.MILLISECOND_NS;
    private static final long SLOWEST_HEARTBEAT_NS = Xrce.SECOND_NS;
    /** Every message behind a gap reports that gap again. */
    private static final long RESEND_PAUSE_NS = 20 * Xrce.MILLISECOND_NS;

    /** An ACKNACK must reach one past the run. */
    private static final int MAX_GATED = ReliableInput.WINDOW - 1;

    private static final int BLANK_BYTES = 2 * Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES;

    final int stream;
    final Capacity capacity;
    private final Channel channel;
    private final StreamCounters counters;
    private final int window;
    private @Nullable OutMessage[] ring = {};
    private int head;
    private int queued;
    private boolean withholdsFirst;
    private boolean broken;
    private long heartbeatNs = Xrce.NEVER;
    private long heartbeatPauseNs = FIRST_HEARTBEAT_NS;

    ReliableOutput(Channel channel, int stream) {
        this.channel = channel;
        this.stream = stream;
        counters = channel.counters();
        window = channel.terms().window();
        capacity = new Capacity(channel.terms());
        growRing(capacity.fragments());
    }

    /** Carries on from an earlier engine, with stand-ins for what it left unacknowledged. False if they do not fit. */
    boolean resume() {
        int owed = Math.max(inFlight(), counters.ahead(counters.get(stream, FRAGMENTS_END), stream, UNACKNOWLEDGED));
        growRing(Math.min(owed, channel.terms().maxFragments()));
        if (inFlight() < 0 || !reserve(owed, BLANK_BYTES)) {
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
        }
        broken = owed > inFlight();
        heartbeatNs = owed == 0 ? Xrce.NEVER : channel.link().nowNs();
        return !broken;
    }

    /** Whether the receiver waits for a fragment that is lost. Nothing else can fill that gap, so the stream is dead. */
    boolean isBroken() {
        return broken;
    }

    /** Whether content of this length would start to leave with the next flush. */
    boolean hasRoom(int length) {
        return queued < window || (queued == window && lastTakes(length));
    }

    /** Queues a submessage, or counts why not. */
    void add(Outgoing outgoing) {
        if (lastTakes(outgoing.length)) {
            message(queued - 1).add(outgoing);
        } else if (outgoing.size() - Xrce.SUBHEADER_BYTES > channel.terms().maxPayload()) {
            addFragments(outgoing);
        } else if (reserve(1, outgoing.size())) {
            message(queued++).add(outgoing);
        }
    }

    /** See {@link Streams#measuresFor}. It begins once nothing else is queued. */
    boolean measuresFor(int length) {
        int slots = capacity.trialFor(length, channel.link().nowNs());
        if (slots == 0 || queued > 0) {
            return slots > 0;
        }
        growRing(slots);
        if (!reserve(slots, BLANK_BYTES)) {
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
            OutMessage message = message(i);
            if (message.gatedRun > 0) {
                if (i == 0) {
                    sendGated(message.gatedRun);
                }
                return;
            }
            if (message.fragmentsToEnd() > 0) {
                counters.set(stream, FRAGMENTS_END, counters.get(stream, NEXT) + message.fragmentsToEnd());
            }
            number(1);
            send(i);
        }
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
        counters.set(stream, NEXT, counters.get(stream, NEXT) + messages);
        if (heartbeatNs == Xrce.NEVER) {
            heartbeatNs = channel.link().nowNs() + heartbeatPauseNs;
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
        counters.set(stream, UNACKNOWLEDGED, firstMissing);
        queued -= acknowledged;
        // Starting over at 0 keeps a quiet stream within its first few buffers.
        head = queued == 0 ? 0 : (head + acknowledged) % ring.length;
        long nowNs = channel.link().nowNs();
        capacity.onAcknack(firstMissing, missing, nowNs);
        if (inFlight() == 0) {
            counters.flag(stream, GATED, false);
        }
        withholdsFirst &= acknowledged == 0 && !lacksOnlyFirst(missing);
        for (int i = withholdsFirst ? 1 : 0; i < inFlight() && missing >> i != 0; i++) {
            if ((missing & (1 << i)) != 0 && nowNs >= message(i).quietUntilNs) {
                message(i).quietUntilNs = nowNs + RESEND_PAUSE_NS;
                send(i);
            }
        }
        heartbeatPauseNs = FIRST_HEARTBEAT_NS;
        heartbeatNs = inFlight() == 0 ? Xrce.NEVER : nowNs + heartbeatPauseNs;
        return acknowledged > 0;
    }

    /** A clear bit means that a message is there only if a later bit is set; see {@link #heartbeat()}. */
    private boolean lacksOnlyFirst(int missing) {
        return Integer.numberOfTrailingZeros(missing >> 1) + 1 == inFlight();
    }

    long deadlineNs() {
        return heartbeatNs;
    }

    void onTimer(long nowNs) {
        if (nowNs >= heartbeatNs) {
            heartbeat();
            heartbeatPauseNs = Math.min(2 * heartbeatPauseNs, SLOWEST_HEARTBEAT_NS);
            heartbeatNs = nowNs + heartbeatPauseNs;
        }
    }

    /** Behind a gated run it announces one message more, so that the answer covers the run's last. */
    private void heartbeat() {
        int last = counters.get(stream, NEXT) - (withholdsFirst ? 0 : 1);
        channel.control().heartbeat(stream, counters.get(stream, UNACKNOWLEDGED), last);
    }

    static void heartbeat(Channel channel, int stream) {
        StreamCounters counters = channel.counters();
        channel.control().heartbeat(stream, counters.get(stream, UNACKNOWLEDGED), counters.get(stream, NEXT) - 1);
    }

    /** Forgets all that is unacknowledged. The caller resets the counters, or ends the session. */
    void abandon() {
        for (int i = 0; i < queued; i++) {
            channel.drops().sessionEnded.add(message(i).samples());
        }
        queued = 0;
        head = 0;
        withholdsFirst = false;
        capacity.abandon();
        heartbeatNs = Xrce.NEVER;
    }

    private boolean lastTakes(int length) {
        return queued > 0 && message(queued - 1).takes(length, channel.batchBytes());
    }

    private void addFragments(Outgoing outgoing) {
        int slice = channel.terms().fragmentBytes();
        int run = channel.terms().fragments(outgoing.length);
        if (reserve(run, Xrce.SUBHEADER_BYTES + slice)) {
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

    private boolean reserve(int messages, int bytes) {
        if (queued + messages > ring.length) {
            channel.drops().replyBacklog.increment();
            return false;
        }
        for (int i = 0; i < messages; i++) {
            if (!channel.start(message(queued + i), stream, bytes)) {
                return false;
            }
        }
        return true;
    }

    private void send(int index) {
        OutMessage message = message(index);
        if (message.standIn) {
            if (counters.ahead(counters.get(stream, UNACKNOWLEDGED) + index, stream, FRAGMENTS_END) < 0) {
                broken = true;
                return;
            }
            message.standIn = false;
            channel.drops().lostInRestart.increment();
        }
        channel.drops().expired.add(message.removeExpired(channel.link().nowNs()));
        message.send(channel.peer(), counters.get(stream, UNACKNOWLEDGED) + index);
    }

    private int inFlight() {
        return counters.ahead(counters.get(stream, NEXT), stream, UNACKNOWLEDGED);
    }

    private OutMessage message(int index) {
        int slot = (head + index) % ring.length;
        OutMessage message = ring[slot];
        if (message == null) {
            message = new OutMessage(channel.memory());
            ring[slot] = message;
        }
        return message;
    }
}
