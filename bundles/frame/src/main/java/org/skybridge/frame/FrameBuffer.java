package org.skybridge.frame;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/**
 * A codec's array for one frame, and a reusable view of it. It holds the frames of PX4, micro-ROS and zenoh-pico from
 * the start. It grows for larger ones, a few times in its life, so that a thousand connections do not cost 64 KiB each.
 */
final class FrameBuffer {
    private static final int FIRST_BYTES = 2048;

    /** The largest frame with COBS's overhead. */
    private static final int MOST_BYTES = Framing.MAX_FRAME + 512;

    private byte[] array = new byte[FIRST_BYTES];
    private ByteBuffer view = ByteBuffer.wrap(array);

    /** The array, with its content kept and room for this many bytes. */
    byte[] array(int bytes) {
        if (bytes > array.length) {
            array = Arrays.copyOf(array, Math.max(bytes, Math.min(2 * array.length, MOST_BYTES)));
            view = ByteBuffer.wrap(array);
        }
        return array;
    }

    ByteBuffer view(int from, int to) {
        return view.order(ByteOrder.LITTLE_ENDIAN).limit(to).position(from);
    }

    /** Shows a handler a frame where it lies in the input, then undoes what it did to the limit and byte order. */
    static void lend(ByteBuffer input, int from, int to, FrameHandler handler, int address) {
        int limit = input.limit();
        ByteOrder order = input.order();
        handler.onFrame(input.order(ByteOrder.LITTLE_ENDIAN).limit(to).position(from), address);
        input.order(order).limit(limit);
    }
}
