package org.skybridge.zenoh.session;

import java.nio.ByteBuffer;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;

/**
 * Packs one session's messages into numbered batches. A batch holds one Frame, since zenoh-pico reads no more. Messages that
 * expire on the line share a batch only with those of their own topic and age, since the link takes a batch back whole.
 */
final class Batcher {
    /** For what is not a sample, such as a declaration. */
    static final DropReport UNCOUNTED = (reason, count) -> {};

    private static final long SAME_AGE_NS = 1_000_000;

    /** A header, a sequence number and a fragment's mark. */
    private static final int FRAME_HEADER_BYTES = 6;
    /** The agreed size counts a stream's length prefix. */
    private static final int PREFIX_BYTES = 2;

    private static final int LARGEST_BYTES = 16 << 10;
    /** Fits an Ethernet frame under IPv6, and Zenoh's serial frame. */
    private static final int LARGEST_PACKET_BYTES = 1450;

    private final Peer peer;
    private final Task flusher;
    private final ByteBuffer buffer;
    private final WireWriter batch;
    private final int sequenceMask;
    private final boolean marksFragments;
    private int nextReliable;
    private int nextBestEffort;
    private boolean batchIsReliable;
    private int limit;
    private int credit;
    private long sent;
    private int batchSamples;
    private long batchExpiresNs = SessionSender.NEVER;
    private DropReport batchReport = UNCOUNTED;

    @SuppressWarnings("ByteBufferBackingArray") // The budget's buffers are whole arrays.
    Batcher(Peer peer, Task flusher, ByteBuffer buffer, Init agreed, int firstSequence) {
        this.peer = peer;
        this.flusher = flusher;
        this.buffer = buffer;
        this.batch = new WireWriter(buffer.array());
        this.sequenceMask = agreed.sequenceMask();
        this.marksFragments = agreed.marksFragments();
        this.nextReliable = firstSequence;
        this.nextBestEffort = firstSequence;
    }

    static int bufferBytes(Init agreed) {
        return Math.min(agreed.batchBytes() - PREFIX_BYTES, LARGEST_BYTES);
    }

    /**
     * Whether the wire takes another message, beyond those gathered here. Sends the gathered batch if that has used up
     * the room.
     */
    boolean hasRoom() {
        if (batch.length() >= credit) {
            // A swap may have changed the medium.
            limit = Math.min(buffer.capacity(), peer.medium() == Medium.STREAM ? LARGEST_BYTES : LARGEST_PACKET_BYTES);
            credit = peer.room();
            if (batch.length() >= credit && batch.length() > 0) {
                flush();
                credit = peer.room();
            }
        }
        return credit > 0;
    }

    /** Whether a message needs no fragments. Ask {@link #hasRoom} first. */
    boolean fits(int length) {
        return length <= limit - FRAME_HEADER_BYTES;
    }

    /** Makes room in the batch for a message that {@link #fits}, and returns where to write the message. */
    WireWriter frame(int length, boolean reliable, long expiresNs, DropReport report) {
        // A datagram leaves at once, so there is nothing to take back.
        boolean expires = expiresNs != SessionSender.NEVER && peer.medium() != Medium.DATAGRAM;
        boolean joins = expires
                ? report.equals(batchReport) && expiresNs >= batchExpiresNs && expiresNs - batchExpiresNs < SAME_AGE_NS
                : batchExpiresNs == SessionSender.NEVER;
        if (!joins || reliable != batchIsReliable || batch.length() + length > limit) {
            flush();
        }
        if (expires) {
            batchExpiresNs = Math.min(batchExpiresNs, expiresNs);
            batchReport = report;
            batchSamples++;
        }
        if (batch.length() == 0) {
            start(Zenoh.FRAME, reliable);
            flusher.soon();
        }
        return batch;
    }

    /** Sends the next piece of a message, and returns its length. */
    int fragment(
            byte[] bytes,
            int offset,
            int remaining,
            boolean first,
            boolean reliable,
            long expiresNs,
            DropReport report) {
        flush();
        int length = Math.min(remaining, limit - FRAME_HEADER_BYTES);
        boolean marked = first && marksFragments;
        start(
                Zenoh.FRAGMENT | (length < remaining ? Zenoh.MORE_FRAGMENTS : 0) | (marked ? Zenoh.EXTENDED : 0),
                reliable);
        if (marked) {
            batch.u8(Zenoh.EXT_FIRST_FRAGMENT);
        }
        batch.raw(bytes, offset, length);
        batchExpiresNs = expiresNs;
        batchReport = report;
        batchSamples = length < remaining ? 0 : 1;
        flush();
        return length;
    }

    /** Passes over a sequence number, upon which the receiver discards the fragments that it holds. */
    void abandonFragments(boolean reliable) {
        if (marksFragments) {
            start(Zenoh.FRAGMENT | Zenoh.EXTENDED, reliable);
            batch.u8(Zenoh.EXT_DROP_FRAGMENTS);
            flush();
        } else {
            nextSequence(reliable);
        }
    }

    void keepAlive() {
        flush();
        batch.u8(Zenoh.KEEP_ALIVE);
        flush();
    }

    void flush() {
        if (batch.length() > 0) {
            peer.send(buffer.limit(batch.length()), batchExpiresNs, batchReport, batchSamples);
            batchSamples = 0;
            batchExpiresNs = SessionSender.NEVER;
            batchReport = UNCOUNTED;
            batch.reset();
            credit = 0;
            sent++;
        }
    }

    /** How many batches have left. */
    long sent() {
        return sent;
    }

    private void start(int header, boolean reliable) {
        batchIsReliable = reliable;
        batch.u8(header | (reliable ? Zenoh.RELIABLE : 0)).varint(nextSequence(reliable));
    }

    private int nextSequence(boolean reliable) {
        return (reliable ? nextReliable++ : nextBestEffort++) & sequenceMask;
    }
}
