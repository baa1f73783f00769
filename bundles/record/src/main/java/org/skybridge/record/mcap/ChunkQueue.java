package org.skybridge.record.mcap;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;

/**
 * Message records on their way from the publishers to the disk, in blocks that become chunks. Its monitor is never held
 * across I/O, and the writing thread is woken for a full block, not for a sample.
 */
public final class ChunkQueue {
    static final int BLOCK_BYTES = 256 << 10;

    /** What a slow disk may fall behind. Past it samples are refused, and the rest of the budget is left alone. */
    public static final int MAX_BYTES = 24 << 20;

    private final Buffers buffers;
    private final Runnable onFullBlock;
    private final ArrayDeque<ByteBuffer> full = new ArrayDeque<>();
    private final ArrayDeque<ByteBuffer> spare = new ArrayDeque<>();
    private @Nullable ByteBuffer filling;
    private int heldBytes;
    private long accepted;
    private boolean closed;

    public ChunkQueue(Buffers buffers, Runnable onFullBlock) {
        this.buffers = buffers;
        this.onFullBlock = onFullBlock;
    }

    public static int channel(ByteBuffer records, int at) {
        return Short.toUnsignedInt(records.getShort(at + Mcap.PREFIX_BYTES));
    }

    public static int next(ByteBuffer records, int at) {
        return at + Mcap.PREFIX_BYTES + (int) records.getLong(at + 1);
    }

    /** False if there is no room. */
    public synchronized boolean add(int channel, long logNs, Sample sample) {
        boolean cdr = sample.encoding() != Sample.Encoding.OPAQUE;
        int size = Mcap.DATA_AT + (cdr ? Mcap.CDR_HEADER_BYTES : 0) + sample.length();
        ByteBuffer block = filling;
        if (block == null || block.remaining() < size) {
            if (seal()) {
                onFullBlock.run();
            }
            block = closed ? null : blockFor(size);
            if (block == null) {
                return false;
            }
            filling = block;
        }
        block.put((byte) Mcap.MESSAGE).putLong(size - Mcap.PREFIX_BYTES).putShort((short) channel);
        block.putInt((int) sample.sequence()).putLong(logNs).putLong(logNs);
        if (cdr) {
            block.putInt(sample.encoding() == Sample.Encoding.CDR_LE ? 0x0100 : 0);
        }
        block.put(block.position(), sample.buffer(), sample.offset(), sample.length());
        block.position(block.position() + sample.length());
        accepted++;
        return true;
    }

    /** Ends the block that is being filled, if there is one. */
    public synchronized boolean seal() {
        ByteBuffer block = filling;
        filling = null;
        return block != null && full.add(block.flip());
    }

    /** The oldest sealed block, to be recycled after use. */
    public synchronized @Nullable ByteBuffer poll() {
        return full.poll();
    }

    public synchronized void recycle(ByteBuffer block) {
        spare.push(block.clear());
    }

    public synchronized long accepted() {
        return accepted;
    }

    /** Gives back every block, written or not. */
    public synchronized void close() {
        closed = true;
        seal();
        full.forEach(buffers::release);
        spare.forEach(buffers::release);
        full.clear();
        spare.clear();
    }

    private @Nullable ByteBuffer blockFor(int size) {
        for (int left = spare.size(); left > 0; left--) {
            ByteBuffer block = spare.remove();
            if (block.capacity() >= size) {
                return block;
            }
            spare.add(block);
        }
        int capacity = (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
        while (heldBytes + capacity > MAX_BYTES && !spare.isEmpty()) {
            heldBytes -= spare.element().capacity();
            buffers.release(spare.remove());
        }
        ByteBuffer block = heldBytes + capacity > MAX_BYTES ? null : buffers.take(capacity);
        heldBytes += block == null ? 0 : capacity;
        return block;
    }
}
