package org.skybridge.xrce;

import java.nio.ByteBuffer;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Slab;

/** A message that is being filled, or that waits to be acknowledged. It is reused. */
final class OutMessage {
    private static final int MAX_SUBMESSAGES = 32;
    private static final int BARE_BYTES = Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES;

    private final long[] expiresNs = new long[MAX_SUBMESSAGES];
    private final Slab slab;
    private ByteBuffer bytes;
    private int body;
    private int size;
    private int count;
    private int samples;
    private boolean sealed;
    /** Until then, another request for it is taken for an echo of the last one. */
    long quietUntilNs;

    /** It stands for a message that an earlier engine sent, and whose content is lost. */
    boolean standIn;

    /** If it is the first of a gated run of fragments, how many those are; else 0. */
    int gatedRun;

    OutMessage(Buffers memory) {
        slab = new Slab(memory);
        bytes = slab.buffer();
    }

    /** Empties the message, and makes it hold this many bytes. False if memory is short. */
    boolean start(Terms terms, int stream, int capacity) {
        if (!slab.reserve(capacity, 0)) {
            return false;
        }
        bytes = slab.buffer();
        Header.write(bytes, terms.session(), stream, terms.key());
        body = Header.size(terms.session());
        size = body;
        count = 0;
        samples = 0;
        quietUntilNs = 0;
        standIn = false;
        gatedRun = 0;
        sealed = false;
        return true;
    }

    /** How many samples start in it, and have not expired. */
    int samples() {
        return samples;
    }

    /** Whether a request and this many bytes can join it without taking it past the limit. */
    boolean takes(int length, int limit) {
        return !sealed && count < MAX_SUBMESSAGES && Xrce.padded(size) + BARE_BYTES + length <= limit;
    }

    void add(Outgoing outgoing) {
        int at = append(outgoing.size(), outgoing.expiresNs);
        outgoing.copy(0, bytes, at, outgoing.size());
        samples += outgoing.isSample() ? 1 : 0;
        sealed = outgoing.endsMessage();
    }

    /** Fills the message with a DATA for no reader. */
    void makeBlank() {
        addBlank(Xrce.DATA);
        sealed = true;
    }

    /** Fills it with a fragment that starts a DATA for no reader, so long that the receiver skips all that it holds. */
    void makeBlankFragment(boolean last) {
        int at = append(Xrce.SUBHEADER_BYTES + BARE_BYTES, Xrce.NEVER);
        Submessage.writeHeader(bytes, at, Xrce.FRAGMENT, last ? Xrce.LAST_FRAGMENT : 0, BARE_BYTES);
        Submessage.writeHeader(bytes, at + Xrce.SUBHEADER_BYTES, Xrce.DATA, 0, 0xFFFF);
        bytes.putInt(at + 2 * Xrce.SUBHEADER_BYTES, Xrce.NO_REQUEST);
        sealed = true;
    }

    /** How far behind its own number the run of fragments that it belongs to ends at the earliest; 0 for no fragment. */
    int fragmentsToEnd() {
        if (bytes.get(body) != Xrce.FRAGMENT) {
            return 0;
        }
        return (bytes.get(body + 1) & Xrce.LAST_FRAGMENT) != 0 ? 1 : 2;
    }

    /** Fills the message with a slice of a submessage. */
    void addFragment(Outgoing outgoing, int from, int length) {
        boolean first = from == 0;
        int at = append(Xrce.SUBHEADER_BYTES + length, first ? outgoing.expiresNs : Xrce.NEVER);
        int flags = from + length == outgoing.size() ? Xrce.LAST_FRAGMENT : 0;
        Submessage.writeHeader(bytes, at, Xrce.FRAGMENT, flags, length);
        outgoing.copy(from, bytes, at + Xrce.SUBHEADER_BYTES, length);
        samples += first && outgoing.isSample() ? 1 : 0;
        sealed = true;
    }

    /**
     * Takes out the samples that have expired, and returns how many. The message itself must still arrive, or the
     * stream would stall for good.
     */
    int removeExpired(long nowNs) {
        int before = samples;
        if (bytes.get(body) == Xrce.FRAGMENT) {
            voidFragment(nowNs);
        } else {
            compact(nowNs);
        }
        return before - samples;
    }

    boolean send(Peer peer, int sequence) {
        sealed = true;
        Header.number(bytes, sequence);
        boolean sent = peer.send(bytes.limit(size));
        bytes.clear();
        return sent;
    }

    private int append(int length, long expiry) {
        int at = Xrce.padded(size);
        zero(size, at);
        size = at + length;
        expiresNs[count++] = expiry;
        return at;
    }

    /**
     * The first fragment says whom the sample is for, so blanking it voids the whole. The others stay as they are: the
     * receiver may hold the first one already, and must not join it to different bytes.
     */
    private void voidFragment(long nowNs) {
        if (expiresNs[0] <= nowNs) {
            zero(body + 2 * Xrce.SUBHEADER_BYTES, size);
            expiresNs[0] = Xrce.NEVER;
            samples = 0;
        }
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
                int to = append(length, expiresNs[i]);
                if (to != from) {
                    bytes.put(to, bytes, from, length);
                }
            } else {
                samples--;
            }
            from += Xrce.padded(length);
        }
        if (count == 0) {
            addBlank(id);
        }
    }

    private void addBlank(int id) {
        int at = append(BARE_BYTES, Xrce.NEVER);
        Submessage.writeHeader(bytes, at, id, 0, Xrce.REQUEST_BYTES);
        bytes.putInt(at + Xrce.SUBHEADER_BYTES, Xrce.NO_REQUEST);
    }

    private void zero(int from, int to) {
        for (int at = from; at < to; at++) {
            bytes.put(at, (byte) 0);
        }
    }
}
