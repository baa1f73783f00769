package org.skybridge.xrce;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Share;
import org.skybridge.api.topic.Sample;

/** One session's share of the gateway's buffers. Closing it returns them all. */
final class Memory implements Handle {
    /** Enough to grow a buffer to the largest sample while the smaller one is still held. */
    private static final long QUOTA_BYTES = 2L * Sample.MAX_BYTES;

    private final Share budget;
    private final Set<ByteBuffer> taken = Collections.newSetFromMap(new IdentityHashMap<>());

    Memory(Buffers budget) {
        this.budget = new Share(budget, QUOTA_BYTES);
    }

    @Nullable
    ByteBuffer take(int size) {
        ByteBuffer buffer = budget.take(size);
        if (buffer != null) {
            taken.add(buffer);
        }
        return buffer;
    }

    /** The old buffer if it is large enough, else a new one in its place. On null the old one is still held. */
    @Nullable
    ByteBuffer atLeast(@Nullable ByteBuffer old, int size) {
        if (old != null && old.capacity() >= size) {
            return old;
        }
        ByteBuffer larger = take(size);
        if (larger != null) {
            release(old);
        }
        return larger;
    }

    void release(@Nullable ByteBuffer buffer) {
        if (buffer != null && taken.remove(buffer)) {
            budget.release(buffer);
        }
    }

    @Override
    public void close() {
        budget.close();
        taken.clear();
    }
}
