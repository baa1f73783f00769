package org.skybridge.dds.writer;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Qos;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;

/**
 * A topic writer's history: what waits to be sent or acknowledged, and what late readers are owed. It takes no
 * memory until a reader needs it, grows on need and shrinks again. When it may not grow, the oldest sample goes.
 *
 * <pre>
 * entry: length i32 | scheme i32 | source time i64 | expiry i64 | written at i64 | body
 * </pre>
 */
public final class TopicHistory implements HistoryCache, Handle {
    static final int MAX_SAMPLES = Qos.MAX_DEPTH;

    private static final int ENTRY_HEAD_BYTES = 32;
    private static final int MIN_BYTES = 256;
    private static final int SMALL_BYTES = 4096;
    private static final int MAX_BYTES = 4 << 20;
    /** Large samples get room for as many as a route queues, up to this; and always for two. */
    private static final int MAX_LARGE_BYTES = 12 << 20;
    /** A reader that has been behind for longer is stuck, and gets no more memory. */
    private static final long STUCK_READER_NS = 5 * Rtps.SECOND_NS;

    private final Buffers small;
    private final Buffers large;
    private final int retainedDepth;
    private final CacheChange view = new CacheChange();
    private @Nullable ByteBuffer bytes;
    private int[] offsets = new int[2];
    private long first = 1;
    private long last;
    private long withheldThrough;
    private int writeAt;
    private int usedBytes;
    private int peakBytes;

    /** A volatile writer retains 0. Small rings have a budget apart, which the backlog of a stuck reader cannot spend. */
    public TopicHistory(Buffers small, Buffers large, int retainedDepth) {
        this.small = small;
        this.large = large;
        this.retainedDepth = retainedDepth;
    }

    /** Numbers a sample without keeping it, or any older one. */
    public void skip() {
        last++;
        dropBelow(last + 1);
    }

    /** Keeps the change, which bears the next number. If there is no memory for it, skips it and returns false. */
    public boolean add(CacheChange change, long nowNs) {
        int size = ENTRY_HEAD_BYTES + change.length;
        if (last - first + 1 == MAX_SAMPLES) {
            dropBelow(first + 1);
        }
        int at = place(size);
        if (at < 0 && mayGrow(nowNs)) {
            grow(size);
            at = place(size);
        }
        for (; at < 0 && first <= last; at = place(size)) {
            dropBelow(first + 1);
        }
        if (at < 0) {
            resize(0);
            resize(size);
            at = place(size);
        }
        if (at < 0 || bytes == null) {
            skip();
            return false;
        }
        bytes.putInt(at, change.length).putInt(at + 4, change.scheme).putLong(at + 8, change.sourceWallNs);
        bytes.putLong(at + 16, change.expiresNs).putLong(at + 24, nowNs);
        bytes.put(at + ENTRY_HEAD_BYTES, change.buffer, change.offset, change.length);
        index(at);
        writeAt = at + size;
        usedBytes += size;
        peakBytes = Math.max(peakBytes, usedBytes);
        return true;
    }

    /** Late readers get nothing up to this number. Returns the earlier limit. */
    public long withholdThrough(long sequence) {
        long earlier = withheldThrough;
        withheldThrough = sequence;
        return earlier;
    }

    /** Gives back memory that has not been needed since the last call. */
    public void releaseIdleMemory() {
        if (bytes != null && peakBytes < bytes.capacity() / 8) {
            resize(2 * peakBytes);
        }
        peakBytes = usedBytes;
    }

    @Override
    public long first() {
        return first;
    }

    @Override
    public long last() {
        return last;
    }

    @Override
    public long firstRetained() {
        return Math.max(Math.max(first, withheldThrough + 1), last + 1 - retainedDepth);
    }

    @Override
    public long heldFrom(long sequence) {
        return Math.min(Math.max(sequence, first), last + 1);
    }

    @Override
    public CacheChange read(long sequence) {
        ByteBuffer ring = Objects.requireNonNull(bytes);
        int at = offset(sequence);
        view.reset(sequence, ring.getLong(at + 8)).expiresNs = ring.getLong(at + 16);
        return view.body(ring.getInt(at + 4), ring, at + ENTRY_HEAD_BYTES, ring.getInt(at));
    }

    @Override
    public void acknowledgedBelow(long sequence) {
        dropBelow(Math.min(sequence, last + 1 - retainedDepth));
    }

    private int offset(long sequence) {
        return offsets[(int) (sequence & (offsets.length - 1))];
    }

    private void index(int at) {
        if (last - first + 1 == offsets.length) {
            int[] larger = new int[2 * offsets.length];
            for (long sequence = first; sequence <= last; sequence++) {
                larger[(int) (sequence & (larger.length - 1))] = offset(sequence);
            }
            offsets = larger;
        }
        offsets[(int) (++last & (offsets.length - 1))] = at;
    }

    private void dropBelow(long sequence) {
        if (sequence > last) {
            first = last + 1;
            usedBytes = 0;
        }
        for (; first < Math.min(sequence, last + 1); first++) {
            usedBytes -= ENTRY_HEAD_BYTES + Objects.requireNonNull(bytes).getInt(offset(first));
        }
    }

    /** Where an entry fits in one piece, or -1. */
    private int place(int size) {
        if (bytes == null) {
            return -1;
        }
        if (first > last) {
            return size <= bytes.capacity() ? 0 : -1;
        }
        int oldestAt = offset(first);
        if (writeAt <= oldestAt) {
            return size <= oldestAt - writeAt ? writeAt : -1;
        }
        if (size <= bytes.capacity() - writeAt) {
            return writeAt;
        }
        return size <= oldestAt ? 0 : -1;
    }

    private boolean mayGrow(long nowNs) {
        return bytes == null
                || last - first < retainedDepth
                || nowNs - bytes.getLong(offset(first) + 24) < STUCK_READER_NS;
    }

    private void grow(int size) {
        int capacity = bytes == null ? 0 : bytes.capacity();
        int forLarge = Math.max(2 * size, Math.min(Qos.DEFAULT.depth() * size, MAX_LARGE_BYTES));
        int wanted = Math.min(Math.max(MAX_BYTES, forLarge), Math.max(2 * capacity, usedBytes + size));
        if (wanted > capacity) {
            resize(Math.max(MIN_BYTES, wanted));
        }
    }

    private Buffers budget(int capacity) {
        return capacity <= SMALL_BYTES ? small : large;
    }

    /** Moves what is held into a buffer of a size that it fits, if the budget has one. */
    private void resize(int capacity) {
        ByteBuffer resized = capacity == 0 ? null : budget(capacity).take(capacity);
        if (resized == null && capacity > 0) {
            return;
        }
        writeAt = 0;
        if (bytes != null) {
            for (long sequence = first; resized != null && sequence <= last; sequence++) {
                int size = ENTRY_HEAD_BYTES + bytes.getInt(offset(sequence));
                resized.put(writeAt, bytes, offset(sequence), size);
                offsets[(int) (sequence & (offsets.length - 1))] = writeAt;
                writeAt += size;
            }
            budget(bytes.capacity()).release(bytes);
        }
        bytes = resized;
        view.reset(0, CacheChange.NO_TIME);
    }

    @Override
    public void close() {
        dropBelow(last + 1);
        resize(0);
    }

    public void save(Snapshot to, Object subject) {
        to.add("history", subject, first, withheldThrough);
        for (long sequence = first; sequence <= last; sequence++) {
            to.add("change", subject, read(sequence));
        }
    }

    public void restore(Snapshot from, Object subject, long nowNs) {
        from.take("history", subject, row -> {
            first = row.nextLong();
            last = first - 1;
            withheldThrough = row.nextLong();
        });
        from.takeAll("change", subject, row -> add(row.nextChange(), nowNs));
    }
}
