package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import org.skybridge.api.loop.Buffers;

/** A buffer from the gateway's budget that starts empty and grows on demand. */
final class Slab {
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);
    private static final int SMALLEST_BYTES = 64;

    private final Buffers buffers;
    private ByteBuffer buffer = EMPTY;

    Slab(Buffers buffers) {
        this.buffers = buffers;
    }

    ByteBuffer buffer() {
        return buffer;
    }

    int capacity() {
        return buffer.capacity();
    }

    /** Makes room for so many bytes, keeping the first {@code kept}. False if the budget is spent. */
    boolean reserve(int bytes, int kept) {
        if (bytes <= capacity()) {
            return true;
        }
        ByteBuffer larger = buffers.take(Math.max(Math.max(bytes, SMALLEST_BYTES), kept + kept / 2));
        if (larger == null) {
            return false;
        }
        larger.put(0, buffer, 0, kept);
        release();
        buffer = larger;
        return true;
    }

    void release() {
        if (capacity() > 0) {
            buffers.release(buffer);
            buffer = EMPTY;
        }
    }
}
