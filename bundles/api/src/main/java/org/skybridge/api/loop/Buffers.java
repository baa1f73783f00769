package org.skybridge.api.loop;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The one budget that rings, histories and stream windows come from. Any thread. */
@ProviderType
public interface Buffers {
    /** A zeroed little-endian heap buffer, or null if the budget is spent. */
    @Nullable
    ByteBuffer take(int bytes);

    /** Returns a buffer's bytes to the budget, once. The memory itself is left to the collector. */
    void release(ByteBuffer buffer);
}
