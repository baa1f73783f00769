package org.skybridge.scheduler;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;

/** Counts the buffers that are out against a limit. */
public final class BufferBudget implements Buffers {
    private final AtomicLong used = new AtomicLong();
    private final long limit;

    public BufferBudget(long limit) {
        this.limit = limit;
    }

    @Override
    public @Nullable ByteBuffer take(int bytes) {
        if (used.addAndGet(bytes) > limit) {
            used.addAndGet(-bytes);
            return null;
        }
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void release(ByteBuffer buffer) {
        used.addAndGet(-buffer.capacity());
    }

    long used() {
        return used.get();
    }

    long limit() {
        return limit;
    }
}
