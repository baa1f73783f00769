package org.skybridge.internal.support;

import java.nio.ByteBuffer;
import org.skybridge.api.loop.Buffers;

/** A buffer from the gateway's budget that starts empty and grows on demand. */
public final class Slab {
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);
    private static final int SMALLEST_BYTES = 64;

    private final Buffers buffers;
    private ByteBuffer buffer = EMPTY;

    public Slab(Buffers buffers) {
        this.buffers = buffers;
    }

    /** Another one after {@link #reserve} or {@link #release}. */
    public ByteBuffer buffer() {
        return buffer;
    }

    public int capacity() {
        return buffer.capacity();
    }

    /** Makes room for so many bytes, keeping the first {@code kept}. False, with nothing changed, past the budget. */
    public boolean reserve(int bytes, int kept) {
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

    /** Empties it. It may be used again. */
    public void release() {
        if (capacity() > 0) {
            buffers.release(buffer);
            buffer = EMPTY;
        }
    }
}
