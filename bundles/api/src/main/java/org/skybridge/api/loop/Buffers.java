package org.skybridge.api.loop;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The one budget that rings, histories, stream windows and what peers declare come from. Any thread. */
@ProviderType
public interface Buffers {
    /** A zeroed little-endian heap buffer, or null if the budget is spent. */
    default @Nullable ByteBuffer take(int bytes) {
        return charge(bytes) ? ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN) : null;
    }

    /** Returns a buffer's bytes to the budget, once. The memory itself is left to the collector. */
    default void release(ByteBuffer buffer) {
        refund(buffer.capacity());
    }

    /** Counts an estimate for objects that a peer causes to be kept. False, with nothing counted, if it is too much. */
    boolean charge(long bytes);

    void refund(long bytes);

    /** What is left of the whole gateway's budget. */
    long spareBytes();
}
