package org.skybridge.frame;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/**
 * Frames on a stream that loses nothing. Only a frame that arrives in pieces is copied.
 *
 * <pre>
 * length u16 LE | frame
 * </pre>
 */
final class LengthPrefixCodec implements FrameCodec {
    private static final int PREFIX_BYTES = 2;

    private final FrameHandler handler;
    private final FrameBuffer pieces = new FrameBuffer();

    /** Bytes of the frame in hand, with its prefix. */
    private int taken;

    private int frameBytes;

    LengthPrefixCodec(FrameHandler handler) {
        this.handler = handler;
    }

    @Override
    public void decode(ByteBuffer bytes, int offset, int length) {
        int at = offset;
        int end = offset + length;
        bytes.limit(end);
        while (at < end) {
            if (taken == 0) {
                frameBytes = bytes.get(at++) & 0xFF;
                taken = 1;
                continue;
            }
            if (taken == 1) {
                frameBytes |= (bytes.get(at++) & 0xFF) << 8;
                taken = PREFIX_BYTES;
            }
            at += takeBody(bytes, at, end);
        }
    }

    private int takeBody(ByteBuffer bytes, int at, int end) {
        int held = taken - PREFIX_BYTES;
        int count = Math.min(frameBytes - held, end - at);
        if (count == frameBytes) {
            taken = 0;
            FrameBuffer.lend(bytes, at, at + count, handler, NO_ADDRESS);
            return count;
        }
        bytes.get(at, pieces.array(held + count), held, count);
        taken += count;
        if (held + count == frameBytes) {
            taken = 0;
            handler.onFrame(pieces.view(0, frameBytes), NO_ADDRESS);
        }
        return count;
    }

    @Override
    public int pending() {
        return taken;
    }

    @Override
    public boolean encode(ByteBuffer frame, int address, ByteBuffer out) {
        int length = frame.remaining();
        if (length > Framing.MAX_FRAME || out.remaining() < PREFIX_BYTES + length) {
            return false;
        }
        out.put((byte) length).put((byte) (length >> 8));
        out.put(out.position(), frame, frame.position(), length).position(out.position() + length);
        return true;
    }
}
