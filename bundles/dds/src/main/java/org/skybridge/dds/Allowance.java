package org.skybridge.dds;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;

/** A share of a buffer budget, so that one use of it cannot starve the others. */
final class Allowance implements Buffers {
    private final Buffers budget;
    private long leftBytes;

    Allowance(Buffers budget, long bytes) {
        this.budget = budget;
        this.leftBytes = bytes;
    }

    @Override
    public @Nullable ByteBuffer take(int bytes) {
        ByteBuffer buffer = bytes > leftBytes ? null : budget.take(bytes);
        if (buffer != null) {
            leftBytes -= buffer.capacity();
        }
        return buffer;
    }

    @Override
    public void release(ByteBuffer buffer) {
        leftBytes += buffer.capacity();
        budget.release(buffer);
    }
}
