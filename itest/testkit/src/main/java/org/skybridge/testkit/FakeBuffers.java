package org.skybridge.testkit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;
import org.skybridge.api.loop.Buffers;

/** A buffer budget that shows what is still out. */
public final class FakeBuffers implements Buffers {
    public final AtomicLong used = new AtomicLong();
    public volatile long limit = 256L << 20;

    @Override
    public ByteBuffer take(int bytes) {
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
}
