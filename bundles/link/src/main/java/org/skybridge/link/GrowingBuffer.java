package org.skybridge.link;

import java.nio.ByteBuffer;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;

/** A buffer from the budget that starts empty and doubles on demand, keeping the bytes below its position. */
final class GrowingBuffer implements Handle {
    private final Buffers budget;
    private final int firstBytes;
    private final int maxBytes;
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    GrowingBuffer(Buffers budget, int firstBytes, int maxBytes) {
        this.budget = budget;
        this.firstBytes = firstBytes;
        this.maxBytes = maxBytes;
    }

    ByteBuffer buffer() {
        return buffer;
    }

    boolean grow() {
        int bytes = Math.max(firstBytes, 2 * buffer.capacity());
        ByteBuffer larger = bytes > maxBytes ? null : budget.take(bytes);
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
