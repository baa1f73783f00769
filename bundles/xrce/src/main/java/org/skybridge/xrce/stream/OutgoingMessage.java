package org.skybridge.xrce.stream;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Buffers;
import org.skybridge.internal.support.Slab;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.SessionParameters;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/** A message that is being filled, or that waits to be acknowledged. It is reused. */
final class OutgoingMessage {
    static final int MAX_SUBMESSAGES = 32;

    private static final int BARE_BYTES = Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES;

    private final long[] expiresNs = new long[MAX_SUBMESSAGES];
    private final int[] readers = new int[MAX_SUBMESSAGES];

    /** For each submessage that is or starts a sample, where its drop is reported; else null. */
    private final @Nullable DropReport[] reports = new DropReport[MAX_SUBMESSAGES];

    private final Slab slab;
    private ByteBuffer bytes;
    private int body;
    private int size;
    private int count;
    private boolean sealed;
    private boolean blank;

    /** When it was given its number. */
    long sentNs;

    /** False while it has a number and is withheld, so that a request for it is no sign of loss. */
    boolean wasSent;

    /** When the first sample expires that a device may hold under its number, behind a gap. */
    long heldUntilNs;
    /** Until then, another request for it is taken for an echo of the last one. */
    long quietUntilNs;

    /** It stands for a message that an earlier engine sent, and whose content is lost. */
    boolean standIn;

    /** If it is the first of a gated run of fragments, how many those are; else 0. */
    int gatedRun;

    OutgoingMessage(Buffers memory) {
        slab = new Slab(memory);
        bytes = slab.buffer();
    }

    /** Empties the message, and makes it hold this many bytes. False if memory is short. */
    boolean start(SessionParameters parameters, int stream, int capacity) {
        if (!slab.reserve(capacity, 0)) {
            return false;
        }
        bytes = slab.buffer();
        Header.write(bytes, parameters.session(), stream, parameters.key());
        body = Header.size(parameters.session());
        size = body;
        count = 0;
        blank = false;
        wasSent = false;
        heldUntilNs = Xrce.NEVER;
        quietUntilNs = 0;
        standIn = false;
        gatedRun = 0;
        sealed = false;
        return true;
    }

    int size() {
        return size;
    }

    boolean isFragment() {
        return bytes.get(body) == Xrce.FRAGMENT;
    }

    /** Whether it starts with a sample for a device, and not with one for an agent. */
    boolean isForDevice() {
        return bytes.get(body) != Xrce.WRITE_DATA && !isFragment();
    }

    /** When the first of its samples expires. */
    long firstExpiryNs() {
        long firstNs = Xrce.NEVER;
        for (int i = 0; i < count; i++) {
            firstNs = Math.min(firstNs, expiresNs[i]);
        }
        return firstNs;
    }

    /** From when nothing in it need arrive. */
    long lastExpiryNs() {
        long lastNs = 0;
        for (int i = 0; i < count && !blank; i++) {
            lastNs = Math.max(lastNs, expiresNs[i]);
        }
        return lastNs;
    }

    DropReport report(MessageReports combined) {
        return combined.combine(reports, count);
    }

    void onAcknowledged(long nowNs) {
        for (int i = 0; i < count; i++) {
            if (reports[i] instanceof DeliveryReport report) {
                report.deliveredNs = nowNs;
            }
        }
    }

    /** Reports each of its samples as dropped. */
    void dropSamples(DropReason reason) {
        for (int i = 0; i < count; i++) {
            drop(i, reason);
        }
    }

    private void drop(int index, DropReason reason) {
        DropReport report = reports[index];
        reports[index] = null;
        if (report != null) {
            report.dropped(reason, 1);
        }
    }

    /** Whether the submessage can join it without taking it past the limit. */
    boolean takes(OutgoingSubmessage next, int limit) {
        return !sealed && count < MAX_SUBMESSAGES && Xrce.padded(size) + next.size() <= limit;
    }

    /**
     * micro-ROS loses samples when one message brings several for one subscription, so those travel in separate messages.
     */
    boolean holdsSampleFor(int reader) {
        for (int i = 0; i < count && reader != OutgoingSubmessage.NO_READER; i++) {
            if (readers[i] == reader) {
                return true;
            }
        }
        return false;
    }

    void add(OutgoingSubmessage outgoing) {
        readers[count] = outgoing.reader();
        int at = append(outgoing.size(), outgoing.expiresNs, outgoing.isSample() ? outgoing.report : null);
        outgoing.copy(0, bytes, at, outgoing.size());
        sealed = outgoing.endsMessage();
    }

    /** Fills the message with a DATA for no reader. */
    void makeBlank() {
        addBlank(Xrce.DATA);
    }

    /**
     * Replaces its content by a fragment that starts a very long DATA for no reader. In skipping that, eProsima's client
     * empties every slot that follows without a gap, and then asks for those messages again.
     */
    void makeBlankFragment(boolean last) {
        size = body;
        count = 0;
        blank = true;
        int at = append(Xrce.SUBHEADER_BYTES + BARE_BYTES, Xrce.NEVER, null);
        Submessage.writeHeader(bytes, at, Xrce.FRAGMENT, last ? Xrce.LAST_FRAGMENT : 0, BARE_BYTES);
        Submessage.writeHeader(bytes, at + Xrce.SUBHEADER_BYTES, Xrce.DATA, 0, 0xFFFF);
        bytes.putInt(at + 2 * Xrce.SUBHEADER_BYTES, Xrce.NO_REQUEST);
        sealed = true;
    }

    /** How far behind its own number the run of fragments that it belongs to ends at the earliest; 0 for no fragment. */
    int fragmentsToEnd() {
        if (!isFragment()) {
            return 0;
        }
        return (bytes.get(body + 1) & Xrce.LAST_FRAGMENT) != 0 ? 1 : 2;
    }

    /** Fills the message with a slice of a submessage. */
    void addFragment(OutgoingSubmessage outgoing, int from, int length) {
        boolean first = from == 0;
        int at = append(
                Xrce.SUBHEADER_BYTES + length,
                first ? outgoing.expiresNs : Xrce.NEVER,
                first && outgoing.isSample() ? outgoing.report : null);
        int flags = from + length == outgoing.size() ? Xrce.LAST_FRAGMENT : 0;
        Submessage.writeHeader(bytes, at, Xrce.FRAGMENT, flags, length);
        outgoing.copy(from, bytes, at + Xrce.SUBHEADER_BYTES, length);

        sealed = true;
    }

    /**
     * Takes out the samples that have expired, and reports them. The message itself must still arrive, or the stream
     * would stall for good.
     */
    void removeExpired(long nowNs) {
        if (firstExpiryNs() > nowNs) {
            return;
        }
        if (isFragment()) {
            voidFragment();
        } else {
            compact(nowNs);
        }
    }

    /** From {@code frameExpiresNs} on, the link must not let it leave; see {@link Peer#send}. */
    boolean send(Peer peer, int sequence, long frameExpiresNs, DropReport report) {
        sealed = true;
        wasSent = true;
        Header.number(bytes, sequence);
        bytes.limit(size);
        boolean sent = frameExpiresNs == Xrce.NEVER ? peer.send(bytes) : peer.send(bytes, frameExpiresNs, report);
        bytes.clear();
        return sent;
    }

    private int append(int length, long expiry, @Nullable DropReport report) {
        int at = Xrce.padded(size);
        zero(size, at);
        size = at + length;
        reports[count] = report;
        expiresNs[count++] = expiry;
        return at;
    }

    /**
     * The first fragment says whom the sample is for, so blanking it voids the whole. The others stay as they are: the
     * receiver may hold the first one already, and must not join it to different bytes.
     */
    private void voidFragment() {
        zero(body + 2 * Xrce.SUBHEADER_BYTES, size);
        expiresNs[0] = Xrce.NEVER;
        drop(0, DropReason.EXPIRED_IN_STREAM);
    }

    private void compact(long nowNs) {
        int id = bytes.get(body);
        int total = count;
        int from = body;
        size = body;
        count = 0;
        for (int i = 0; i < total; i++) {
            int length = Xrce.SUBHEADER_BYTES + Submessage.lengthAt(bytes, from);
            if (expiresNs[i] > nowNs) {
                int to = append(length, expiresNs[i], reports[i]);
                if (to != from) {
                    bytes.put(to, bytes, from, length);
                }
            } else {
                drop(i, DropReason.EXPIRED_IN_STREAM);
            }
            from += Xrce.padded(length);
        }
        if (count == 0) {
            addBlank(id);
        }
    }

    private void addBlank(int id) {
        blank = true;
        sealed = true;
        int at = append(BARE_BYTES, Xrce.NEVER, null);
        Submessage.writeHeader(bytes, at, id, 0, Xrce.REQUEST_BYTES);
        bytes.putInt(at + Xrce.SUBHEADER_BYTES, Xrce.NO_REQUEST);
    }

    private void zero(int from, int to) {
        for (int at = from; at < to; at++) {
            bytes.put(at, (byte) 0);
        }
    }
}
