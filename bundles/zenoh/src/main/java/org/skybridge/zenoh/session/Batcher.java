package org.skybridge.zenoh.session;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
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

    /** A header, a sequence number, a priority and a fragment's mark. */
    private static final int FRAME_HEADER_BYTES = 8;

    /** Where each priority has a channel, fragments have this one to themselves, so that whole messages can pass. */
    private static final int FRAGMENT_PRIORITY = Zenoh.PRIORITIES - 1;
    /** The agreed size counts a stream's length prefix. */
    private static final int PREFIX_BYTES = 2;

    private static final int LARGEST_BYTES = 16 << 10;
    /** Fits an Ethernet frame under IPv6, and Zenoh's serial frame. */
    private static final int LARGEST_PACKET_BYTES = 1450;

    private final Peer peer;
    private final Task flusher;
    private final ByteBuffer buffer;
    private final WireWriter batch;
    private final Init agreed;
    private final LinkContext link;
    private final @Nullable CongestionWindow window;

    /** By channel: twice the priority, and one more if it is reliable. */
    private final int[] nextSequence = new int[2 * Zenoh.PRIORITIES];

    private int batchChannel;
    private int limit;

    /** For a batch of one message, which is not worth fragmenting if it fits a packet. */
    private int wholeLimit;

    private int credit;
    private long sent;
    private int batchSamples;
    private long batchExpiresNs = Expiry.NEVER;
    private DropReport batchReport = UNCOUNTED;

    @SuppressWarnings("ByteBufferBackingArray") // The budget's buffers are whole arrays.
    Batcher(
            LinkContext link,
            ZenohSession session,
            Task flusher,
            ByteBuffer buffer,
            @Nullable CongestionWindow window) {
        this.link = link;
        this.window = window;
        this.peer = session.peer;
        this.flusher = flusher;
        this.buffer = buffer;
        this.batch = new WireWriter(buffer.array());
        this.agreed = session.agreed();
        Arrays.fill(nextSequence, session.firstSequence());
        chooseLimit();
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
            chooseLimit();
            credit = peer.room();
            if (batch.length() >= credit && batch.length() > 0) {
                flush();
                credit = peer.room();
            }
        }
        return credit > 0;
    }

    /** A swap may have changed the medium. */
    private void chooseLimit() {
        int largest =
                Math.min(buffer.capacity(), peer.medium() == Medium.STREAM ? LARGEST_BYTES : LARGEST_PACKET_BYTES);
        limit = window == null ? largest : Math.min(largest, window.batchBytes());
        wholeLimit = Math.min(largest, Math.max(limit, LARGEST_PACKET_BYTES));
    }

    /** Whether a whole message may go between two fragments of another. */
    boolean interleaves() {
        return agreed.offersQos();
    }

    private int channel(int priority, boolean reliable) {
        return 2 * (interleaves() ? priority : Zenoh.DATA_PRIORITY) + (reliable ? 1 : 0);
    }

    /** Whether a message needs no fragments. Ask {@link #hasRoom} first. */
    boolean fits(int length) {
        return length <= wholeLimit - FRAME_HEADER_BYTES;
    }

    /** Makes room in the batch for a message that {@link #fits}, and returns where to write the message. */
    WireWriter frame(int length, int priority, boolean reliable, long expiresNs, DropReport report) {
        int channel = channel(Math.min(priority, FRAGMENT_PRIORITY - 1), reliable);
        // A datagram leaves at once, so there is nothing to take back.
        boolean expires = expiresNs != Expiry.NEVER && peer.medium() != Medium.DATAGRAM;
        boolean joins = expires
                ? report.equals(batchReport) && expiresNs >= batchExpiresNs && expiresNs - batchExpiresNs < SAME_AGE_NS
                : batchExpiresNs == Expiry.NEVER;
        if (!joins || channel != batchChannel || batch.length() + length > limit) {
            flush();
        }
        if (expires) {
            batchExpiresNs = Math.min(batchExpiresNs, expiresNs);
            batchReport = report;
            batchSamples++;
        }
        if (batch.length() == 0) {
            start(Zenoh.FRAME, channel);
            flusher.soon();
        }
        return batch;
    }

    /** Sends the piece of a queue's first message that starts at the offset, and returns its length. */
    int fragment(MessageQueue queue, int offset, long expiresNs) {
        flush();
        int remaining = queue.firstLength() - offset;
        int length = Math.min(remaining, limit - FRAME_HEADER_BYTES);
        boolean marked = offset == 0 && agreed.marksFragments();
        int flags = (length < remaining ? Zenoh.MORE_FRAGMENTS : 0) | (marked ? Zenoh.EXTENDED : 0);
        start(Zenoh.FRAGMENT | flags, channel(FRAGMENT_PRIORITY, queue.firstIsReliable()));
        if (marked) {
            batch.u8(Zenoh.EXT_FIRST_FRAGMENT);
        }
        batch.raw(queue.array(), queue.firstAt() + offset, length);
        batchExpiresNs = expiresNs;
        batchReport = queue.firstReport();
        batchSamples = length < remaining ? 0 : 1;
        flush();
        return length;
    }

    /** Passes over a sequence number, upon which the receiver discards the fragments that it holds. */
    void abandonFragments(boolean reliable) {
        int channel = channel(FRAGMENT_PRIORITY, reliable);
        flush();
        if (agreed.marksFragments()) {
            start(Zenoh.FRAGMENT | Zenoh.EXTENDED, channel);
            batch.u8(Zenoh.EXT_DROP_FRAGMENTS);
            flush();
        } else {
            nextSequence[channel]++;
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
            if (window != null) {
                window.onSent(batch.length(), link.nowNs());
            }
            batchSamples = 0;
            batchExpiresNs = Expiry.NEVER;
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

    /** With {@link Zenoh#EXTENDED} in the header, the caller adds one extension. */
    private void start(int header, int channel) {
        batchChannel = channel;
        boolean prioritised = channel / 2 != Zenoh.DATA_PRIORITY;
        batch.u8(header | (channel % 2 == 1 ? Zenoh.RELIABLE : 0) | (prioritised ? Zenoh.EXTENDED : 0));
        batch.varint(nextSequence[channel]++ & agreed.sequenceMask());
        if (prioritised) {
            batch.u8(Zenoh.EXT_PRIORITY | (header & Zenoh.EXTENDED)).u8(channel / 2);
        }
    }
}
