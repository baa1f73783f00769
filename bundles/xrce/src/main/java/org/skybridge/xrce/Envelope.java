package org.skybridge.xrce;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** Puts the few bytes by which XRCE matches a reply to its request in front of a call's content. It is reused. */
final class Envelope implements Handle {
    private static final int FIRST_BYTES = 256;

    private final Channel channel;
    private final Sample joined = new Sample();
    private @Nullable ByteBuffer buffer;

    Envelope(Channel channel) {
        this.channel = channel;
    }

    /** The caller fills in the first {@code headBytes} of the result's buffer. Null, and counted, if memory is short. */
    @Nullable
    Sample around(int headBytes, Sample content) {
        int length = headBytes + content.length();
        ByteBuffer target = channel.memory().atLeast(buffer, Math.max(FIRST_BYTES, length));
        if (target == null) {
            channel.drops().noMemory.increment();
            return null;
        }
        buffer = target.put(headBytes, content.buffer(), content.offset(), content.length());
        return joined.wrap(target, 0, length).stamp(content.encoding(), 0, 0, content.receivedNs());
    }

    @Override
    public void close() {
        channel.memory().release(buffer);
        buffer = null;
    }
}
