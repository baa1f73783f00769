package org.skybridge.link.output;

import java.nio.ByteBuffer;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;

/** A buffer from the budget that starts empty and doubles on demand, keeping the bytes below its position. */
public final class GrowingBuffer implements Handle {
    private static final int FIRST_BYTES = 8 << 10;
    private static final int MAX_BYTES = 256 << 10;

    private final Buffers budget;
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    public GrowingBuffer(Buffers budget) {
        this.budget = budget;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public boolean grow() {
        int bytes = Math.max(FIRST_BYTES, 2 * buffer.capacity());
        ByteBuffer larger = bytes > MAX_BYTES ? null : budget.take(bytes);
        if (larger == null) {
            return false;
        }
        larger.put(buffer.flip());
        budget.release(buffer);
        buffer = larger;
        return true;
    }

    @Override
    public void close() {
        budget.release(buffer);
        buffer = ByteBuffer.allocate(0);
    }
}
