package org.skybridge.testkit;

import java.util.concurrent.atomic.AtomicLong;
import org.skybridge.api.loop.Buffers;

/** A buffer budget that shows what is still out. */
public final class FakeBuffers implements Buffers {
    public final AtomicLong used = new AtomicLong();
    public volatile long limit = 256L << 20;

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
}
