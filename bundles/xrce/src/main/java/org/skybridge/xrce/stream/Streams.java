package org.skybridge.xrce.stream;

import static org.skybridge.xrce.stream.StreamCounters.EXPECTED;
import static org.skybridge.xrce.stream.StreamCounters.FRAGMENTS_END;
import static org.skybridge.xrce.stream.StreamCounters.JOINING;
import static org.skybridge.xrce.stream.StreamCounters.NEXT;
import static org.skybridge.xrce.stream.StreamCounters.UNACKNOWLEDGED;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/**
 * All the streams of one session, for either role. Coming in, messages are put in order and fragments are joined. Going
 * out, what a turn gathers shares messages and leaves at its end, behind the acknowledgements.
 */
public final class Streams implements Handle {
    /** Reliable streams in each direction. Clients use one. */
    static final int MAX_RELIABLE = 8;

    /** Takes all but the submessages that run the streams. False if it was malformed. */
    public interface Listener {
        boolean onSubmessage(int stream, Submessage submessage, long receivedNs);
    }

    public final StreamContext context;
    private final LinkContext link;
    private final StreamCounters counters;
    private final XrceDrops drops;
    private final Listener listener;
    private final Task flusher;
    private final Task timer;
    private final List<ReliableInput> inputs = new ArrayList<>();
    private final List<ReliableOutput> outputs = new ArrayList<>();
    private final TailRecovery tail = new TailRecovery();
    private final Submessage submessage = new Submessage();
    private final OutgoingSubmessage outgoing;
    private final BestEffortStreams bestEffort;
    private int gatheredBytes;
    private boolean refusedSample;
    private boolean broken;
    private boolean closed;

    public Streams(StreamContext context, Listener listener) {
        this.context = context;
        this.listener = listener;
        link = context.link();
        counters = context.counters();
        drops = context.drops();
        flusher = link.task("xrce flush", this::flush);
        timer = link.task("xrce streams", this::onTimer);
        bestEffort = new BestEffortStreams(context);
        outgoing = new OutgoingSubmessage(drops.counting);
    }

    /** Carries on from counters that an earlier engine left. False if a stream cannot. */
    public boolean resume(DropReport unacknowledged) {
        bestEffort.resume();
        for (int stream = Xrce.RELIABLE; stream < StreamCounters.STREAMS; stream++) {
            boolean joining = counters.has(stream, JOINING);
            ReliableInput input = joining || counters.get(stream, EXPECTED) != 0 ? input(stream) : null;
            if (input != null && joining) {
                input.fragments.discardRest();
            }
            boolean used = (counters.get(stream, NEXT)
                            | counters.get(stream, UNACKNOWLEDGED)
                            | counters.get(stream, FRAGMENTS_END))
                    != 0;
            if (used || stream == Xrce.RELIABLE) {
                ReliableOutput output = output(stream);
                if (output == null || !output.resume(unacknowledged)) {
                    return false;
                }
                wakeBy(output.deadlineNs());
            }
        }
        return true;
    }

    /** See {@link ReliableOutput#isBroken}. */
    public boolean isBroken() {
        return broken;
    }

    public void receive(Header header, ByteBuffer frame, long receivedNs) {
        int stream = header.stream;
        if (Xrce.isReliable(stream)) {
            ReliableInput input = input(stream);
            if (input != null) {
                flusher.soon();
                input.receive(header.sequence, frame, header.body, frame.limit(), receivedNs);
            }
            return;
        }
        if (stream == Xrce.NO_STREAM || bestEffort.accepts(stream, header.sequence)) {
            dispatch(stream, frame, header.body, frame.limit(), receivedNs);
        }
        if (!closed && tail.asksOnOtherTraffic(link.nowNs())) {
            askForTails();
        }
    }

    /** See {@link TailRecovery#want}. */
    public void expectReliableSamples() {
        tail.want(link.nowNs());
    }

    public int maxSample(int stream) {
        ReliableOutput output = findOutput(stream);
        int fragments = output != null
                ? output.capacity.fragments()
                : context.parameters().sureFragments();
        return context.parameters().maxSample(Xrce.isReliable(stream) ? fragments : 0);
    }

    /** Whether a sample that is past {@link #maxSample} is to wait, since the other side may yet show room for it. */
    public boolean measuresFor(int stream, int length) {
        ReliableOutput output =
                Xrce.isReliable(stream) && length > maxSample(stream) && !closed ? output(stream) : null;
        if (output == null || !output.measuresFor(length)) {
            return false;
        }
        wakeBy(output.deadlineNs());
        refusedSample = true;
        return true;
    }

    /** As {@link Sink#offer}, for a sample that the caller has found to be within {@link #maxSample}. */
    public boolean offer(int stream, int id, int request, Sample sample, long expiresNs, DropReport report) {
        if (dropsBigEndian(sample, report)) {
            return true;
        }
        if (expiresNs <= link.nowNs()) {
            report.dropped(DropReason.EXPIRED_IN_STREAM, 1);
            return true;
        }
        if (gatheredBytes > 0 && gatheredBytes >= context.peer().room()) {
            flush();
        }
        if (context.peer().room() <= 0) {
            return false;
        }
        OutgoingSubmessage next = outgoing.sample(id, request, sample, expiresNs, report);
        ReliableOutput output = findOutput(stream);
        if (output != null && !output.hasRoomFor(next)) {
            refusedSample = true;
            return false;
        }
        add(stream, next);
        return true;
    }

    /** Queues a request or a reply, whatever room there is. */
    public void send(int stream, int id, int flags, int request, CdrWriter content) {
        add(stream, outgoing.control(id, flags, request, content));
    }

    /** Queues a service's reply whatever room there is, since nothing would offer it again. */
    public void sendReply(int stream, int request, Sample reply, DropReport report) {
        if (!dropsBigEndian(reply, report)) {
            add(stream, outgoing.sample(Xrce.DATA, request, reply, Xrce.NEVER, report));
        }
    }

    /** Both real peers take every sample for little endian, whatever its flag says. */
    private static boolean dropsBigEndian(Sample sample, DropReport report) {
        boolean bigEndian = sample.encoding() == Sample.Encoding.CDR_BE;
        if (bigEndian) {
            report.dropped(DropReason.BIG_ENDIAN, 1);
        }
        return bigEndian;
    }

    /** Whether the stream's window takes another message. */
    public boolean hasRoom(int stream) {
        ReliableOutput output = findOutput(stream);
        return output == null || output.hasRoom();
    }

    /** Whether this number is one that the receiver of a reliable stream could report next. */
    public boolean expectsAcknack(int stream, int firstMissing) {
        ReliableOutput output = findOutput(stream);
        return output != null && output.expects(firstMissing);
    }

    public void flush() {
        if (closed) {
            return;
        }
        gatheredBytes = 0;
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).flush();
        }
        for (int i = 0; i < outputs.size(); i++) {
            outputs.get(i).flush();
            wakeBy(outputs.get(i).deadlineNs());
        }
        bestEffort.flush();
    }

    /** Starts every stream again at 0. */
    public void reset() {
        abandon();
        counters.reset();
        link.exchange().resume();
    }

    /** Sends nothing more: the next session on this wire must not get what was meant for this one. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            abandon();
            flusher.close();
            timer.close();
            context.memory().close();
            counters.close();
        }
    }

    private void abandon() {
        inputs.forEach(ReliableInput::abandon);
        outputs.forEach(ReliableOutput::abandon);
        bestEffort.abandon();
    }

    private void dispatch(int stream, ByteBuffer buffer, int start, int end, long receivedNs) {
        int at = start;
        while (!closed && at + Xrce.SUBHEADER_BYTES <= end) {
            if (!submessage.read(buffer, at, end)) {
                drops.malformed.increment();
                return;
            }
            at = submessage.next;
            boolean wellFormed = switch (submessage.id) {
                case Xrce.ACKNACK -> onAcknack(submessage.payload);
                case Xrce.HEARTBEAT -> stream == Xrce.NO_STREAM && onHeartbeat(submessage.payload);
                case Xrce.FRAGMENT -> Xrce.isReliable(stream) && onFragment(stream, receivedNs);
                default -> deliver(stream, submessage, receivedNs);
            };
            if (!wellFormed) {
                drops.malformed.increment();
            }
        }
    }

    private boolean deliver(int stream, Submessage whole, long receivedNs) {
        if (whole.id == Xrce.WRITE_DATA && Xrce.isReliable(stream)) {
            tail.onReliableSample(link.nowNs());
            wakeBy(tail.deadlineNs());
        }
        return listener.onSubmessage(stream, whole, receivedNs);
    }

    private boolean onFragment(int stream, long receivedNs) {
        Reassembly fragments = Objects.requireNonNull(input(stream)).fragments;
        boolean complete = fragments.add(submessage, receivedNs);
        counters.flag(stream, JOINING, fragments.isJoining());
        wakeBy(fragments.deadlineNs());
        return !complete || deliver(stream, fragments.whole, fragments.completedNs());
    }

    private boolean onAcknack(CdrReader in) {
        int first = in.u16();
        int missing = in.octets2();
        ReliableOutput output = findOutput(in.u8());
        if (output != null && in.ok()) {
            if (output.onAcknack(first, missing)) {
                flusher.soon();
                if (refusedSample) {
                    refusedSample = false;
                    link.exchange().resume();
                }
            }
            broken |= output.isBroken();
            wakeBy(output.deadlineNs());
        }
        return in.ok();
    }

    private boolean onHeartbeat(CdrReader in) {
        int first = in.u16();
        int last = in.u16();
        int stream = in.u8();
        if (!in.ok() || !Xrce.isReliable(stream) || Xrce.ahead(last + 1, first) < 0) {
            return false;
        }
        ReliableInput input = input(stream);
        if (input != null) {
            flusher.soon();
            input.onHeartbeat(first, last);
        }
        return true;
    }

    private void add(int stream, OutgoingSubmessage next) {
        if (closed) {
            next.report.dropped(DropReason.SESSION_ENDED, 1);
            return;
        }
        if (Xrce.isReliable(stream)) {
            ReliableOutput output = output(stream);
            if (output != null) {
                output.add(next);
            }
        } else {
            if (bestEffort.isInTheWayOf(stream, next)) {
                flush();
            }
            bestEffort.add(stream, next);
        }
        gatheredBytes += next.size();
        flusher.soon();
    }

    /** Has the other side send again all that is unacknowledged. */
    public void askForTails() {
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).askForNext();
        }
    }

    private void onTimer() {
        long nowNs = link.nowNs();
        if (tail.asksOnTimer(nowNs)) {
            askForTails();
        }
        wakeBy(tail.deadlineNs());
        for (int i = 0; i < outputs.size(); i++) {
            outputs.get(i).onTimer(nowNs);
            wakeBy(outputs.get(i).deadlineNs());
        }
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).fragments.onTimer(nowNs);
            wakeBy(inputs.get(i).fragments.deadlineNs());
        }
    }

    private void wakeBy(long deadlineNs) {
        if (deadlineNs != Xrce.NEVER) {
            timer.by(deadlineNs);
        }
    }

    private @Nullable ReliableInput input(int stream) {
        for (int i = 0; i < inputs.size(); i++) {
            if (inputs.get(i).stream == stream) {
                return inputs.get(i);
            }
        }
        return admit(inputs, new ReliableInput(context, stream, this::dispatch));
    }

    private @Nullable ReliableOutput output(int stream) {
        ReliableOutput output = findOutput(stream);
        return output != null ? output : admit(outputs, new ReliableOutput(context, stream));
    }

    private @Nullable ReliableOutput findOutput(int stream) {
        for (int i = 0; i < outputs.size(); i++) {
            if (outputs.get(i).stream == stream) {
                return outputs.get(i);
            }
        }
        return null;
    }

    private <T> @Nullable T admit(List<T> open, T stream) {
        if (open.size() == MAX_RELIABLE) {
            drops.tooManyStreams.increment();
            return null;
        }
        open.add(stream);
        return stream;
    }
}
