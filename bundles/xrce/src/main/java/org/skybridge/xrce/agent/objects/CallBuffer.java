package org.skybridge.xrce.agent.objects;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.Slab;
import org.skybridge.xrce.stream.StreamContext;

/** Puts the few bytes by which XRCE matches a reply to its request in front of a call's content. It is reused. */
final class CallBuffer implements Handle {
    private static final int FIRST_BYTES = 256;

    private final DropReport drops;
    private final Sample joined = new Sample();
    private final Slab slab;

    CallBuffer(StreamContext context, DropReport drops) {
        this.drops = drops;
        slab = new Slab(context.memory());
    }

    /** The caller fills in the first {@code headBytes} of the result's buffer. Null, and counted, if memory is short. */
    @Nullable
    Sample around(int headBytes, Sample content) {
        int length = headBytes + content.length();
        if (!slab.reserve(Math.max(FIRST_BYTES, length), 0)) {
            drops.dropped(DropReason.NO_MEMORY, 1);
            return null;
        }
        slab.buffer().put(headBytes, content.buffer(), content.offset(), content.length());
        return joined.wrap(slab.buffer(), 0, length).stamp(content.encoding(), 0, 0, content.receivedNs());
    }

    @Override
    public void close() {
        slab.release();
    }
}
