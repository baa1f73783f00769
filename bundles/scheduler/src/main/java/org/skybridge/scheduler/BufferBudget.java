package org.skybridge.scheduler;

import java.util.concurrent.atomic.AtomicLong;
import org.skybridge.api.loop.Buffers;

/** Counts the bytes that are out against a limit. */
public final class BufferBudget implements Buffers {
    private final AtomicLong used = new AtomicLong();
    private final long limit;

    public BufferBudget(long limit) {
        this.limit = limit;
    }

    @Override
    public boolean charge(long bytes) {
        if (used.addAndGet(bytes) > limit) {
            refund(bytes);
            return false;
        }
        return true;
    }

    @Override
    public long spareBytes() {
        return limit - used.get();
    }

    @Override
    public void refund(long bytes) {
        used.addAndGet(-bytes);
    }

    long used() {
        return used.get();
    }

    long limit() {
        return limit;
    }
}
