package org.skybridge.record.capture;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;
import org.skybridge.record.mcap.Mcap;

/**
 * Message records on their way from the publishers to the disk, in blocks that become chunks. Its monitor is never held
 * across I/O, and the writing thread is woken for a full block, not for a sample.
 */
public final class BlockQueue {
    /** What a slow disk may fall behind. Past it samples are refused, and the rest of the budget is left alone. */
    public static final int MAX_BYTES = 24 << 20;

    /** What is held while nothing is written. The rest stays free for the samples that come meanwhile. */
    private static final int MAX_HELD_BYTES = 16 << 20;

    private static final int BLOCK_BYTES = 256 << 10;

    /** MCAP message records, except that their channels are places in {@code tracks} and their times are the loop's. */
    static final class Block {
        final ByteBuffer records;
        final List<Track> tracks = new ArrayList<>();
        int samples;
        long latestNs;

        Block(ByteBuffer records) {
            this.records = records;
        }
    }

    private final Buffers buffers;
    private final Runnable onFullBlock;
    private final ArrayDeque<Block> full = new ArrayDeque<>();
    private final ArrayDeque<Block> spare = new ArrayDeque<>();
    private @Nullable Block filling;
    private int takenBytes;
    private int fullBytes;
    private long removedNs;
    private boolean closed;

    BlockQueue(Buffers buffers, Runnable onFullBlock) {
        this.buffers = buffers;
        this.onFullBlock = onFullBlock;
    }

    /** False if there is no room. A track's times never go back, so readers that sort by time keep its order. */
    synchronized boolean add(Track track, long timeNs, Sample sample) {
        boolean opaque = track.key.opaque();
        int size = Mcap.DATA_AT + Mcap.CDR_HEADER_BYTES + (opaque ? Integer.BYTES : 0) + sample.length();
        Block block = filling;
        if (block == null || block.records.remaining() < size) {
            if (seal()) {
                onFullBlock.run();
            }
            block = closed ? null : blockFor(size);
            if (block == null) {
                return false;
            }
            filling = block;
        }
        if (track.index >= block.tracks.size() || !track.equals(block.tracks.get(track.index))) {
            track.index = block.tracks.size();
            block.tracks.add(track);
        }
        track.latestNs = Math.max(track.latestNs, timeNs);
        block.latestNs = Math.max(block.latestNs, track.latestNs);
        block.samples++;
        if (track.bytes != sample.length()) {
            track.bytes = sample.length();
        }
        ByteBuffer records = block.records;
        records.put((byte) Mcap.MESSAGE).putLong(size - Mcap.PREFIX_BYTES).putShort((short) track.index);
        records.putInt((int) sample.sequence()).putLong(track.latestNs).putLong(0);
        records.putInt(sample.encoding() == Sample.Encoding.CDR_BE ? 0 : 0x0100);
        if (opaque) {
            records.putInt(sample.length());
        }
        records.put(records.position(), sample.buffer(), sample.offset(), sample.length());
        records.position(records.position() + sample.length());
        return true;
    }

    /** Ends the block that is being filled, if there is one. */
    synchronized boolean seal() {
        Block block = filling;
        filling = null;
        if (block != null) {
            fullBytes += block.records.flip().capacity();
            full.add(block);
        }
        return block != null;
    }

    /** The oldest sealed block. It stays in the queue until {@link #remove}. */
    synchronized @Nullable Block peek() {
        return full.peek();
    }

    /** Takes the oldest block out, for its memory to be used again. Returns how many samples it had. */
    synchronized int remove() {
        Block block = full.remove();
        int samples = block.samples;
        fullBytes -= block.records.clear().capacity();
        removedNs = Math.max(removedNs, block.latestNs);
        block.tracks.clear();
        block.samples = 0;
        block.latestNs = 0;
        spare.push(block);
        return samples;
    }

    /** Removes the blocks that end before a time, and the oldest if it holds too much. Returns their samples' count. */
    synchronized long trim(long beforeNs) {
        long samples = 0;
        while (!full.isEmpty() && (full.element().latestNs < beforeNs || fullBytes > MAX_HELD_BYTES)) {
            samples += remove();
        }
        return samples;
    }

    /** The time of the newest sample that has been removed, or 0. */
    synchronized long removedNs() {
        return removedNs;
    }

    /** Gives back every block. Returns how many samples were still waiting. */
    synchronized long close() {
        closed = true;
        seal();
        long samples = trim(Long.MAX_VALUE);
        spare.forEach(block -> buffers.release(block.records));
        spare.clear();
        return samples;
    }

    private @Nullable Block blockFor(int size) {
        for (int left = spare.size(); left > 0; left--) {
            Block block = spare.remove();
            if (block.records.capacity() >= size) {
                return block;
            }
            spare.add(block);
        }
        int capacity = (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
        while (takenBytes + capacity > MAX_BYTES && !spare.isEmpty()) {
            takenBytes -= spare.element().records.capacity();
            buffers.release(spare.remove().records);
        }
        ByteBuffer records = takenBytes + capacity > MAX_BYTES ? null : buffers.take(capacity);
        if (records == null) {
            return null;
        }
        takenBytes += capacity;
        return new Block(records);
    }
}
