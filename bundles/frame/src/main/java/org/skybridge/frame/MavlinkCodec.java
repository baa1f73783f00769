package org.skybridge.frame;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;

/**
 * Finds MAVLink frames, and hands each on whole, from its start byte to its signature.
 *
 * <p>MAVLink escapes nothing, so any byte may be a false start. When a start fails, the search goes on at the very next
 * byte, and finds the frames that its false length covered. A frame of a message that is not in the table has only 8 bits
 * of its check sum to go by, so it gives way to any frame that starts inside it and reaches its end.
 */
final class MavlinkCodec implements FrameCodec {
    /** What a start byte turns out to be. */
    private enum Verdict {
        FRAME,
        FALSE_START,
        UNFINISHED
    }

    private final FrameHandler handler;
    private final byte[] array = new byte[2048];
    private final ByteBuffer view = ByteBuffer.wrap(array);
    /** A header that names a sender which was heard before is hardly noise. */
    private final BitSet senders = new BitSet();

    private int end;
    /** Whether the first byte held follows a frame, or starts the stream. */
    private boolean inStep = true;

    MavlinkCodec(FrameHandler handler) {
        this.handler = handler;
    }

    @Override
    public void decode(ByteBuffer bytes, int offset, int length) {
        bytes.limit(offset + length);
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, array.length - end);
            bytes.get(offset + done, array, end, count);
            end += count;
            done += count;
            scan(false);
        }
    }

    @Override
    public int pending() {
        return end;
    }

    @Override
    public boolean holdsFrame() {
        return end > 0 && (isWhole(0) || hidesFrame(1));
    }

    @Override
    public void onPause() {
        scan(true);
    }

    private void scan(boolean paused) {
        int at = 0;
        int noise = 0;
        while (at < end) {
            Verdict verdict = judge(at, paused);
            if (verdict == Verdict.UNFINISHED) {
                break;
            }
            if (verdict == Verdict.FALSE_START) {
                if (inStep && hasHeader(at) && isPlausible(at, false)) {
                    handler.onFault(isWhole(at) ? Fault.BAD_CRC : Fault.CUT_FRAME, 1);
                } else {
                    noise++;
                }
                inStep = false;
                at++;
            } else {
                int start = at;
                at += Frames.length(array, start);
                inStep = true;
                senders.set(Frames.source(array, start));
                handler.onFrame(view.order(ByteOrder.LITTLE_ENDIAN).limit(at).position(start), NO_ADDRESS);
            }
        }
        if (noise > 0) {
            handler.onFault(Fault.NOISE, noise);
        }
        end -= at;
        System.arraycopy(array, at, array, 0, end);
    }

    private Verdict judge(int at, boolean paused) {
        if (!mayStart(at, inStep)) {
            return Verdict.FALSE_START;
        }
        if (!isWhole(at)) {
            // A sender pauses between frames, so an unfinished one that hides another was cut.
            return paused && hidesFrame(at + 1) ? Verdict.FALSE_START : Verdict.UNFINISHED;
        }
        int seed = Frames.seed(array, at);
        if (seed == Frames.NO_SEED) {
            return Verdict.FALSE_START;
        }
        return isKnown(at, seed) ? Verdict.FRAME : judgeUnknown(at, paused);
    }

    private boolean isKnown(int at, int seed) {
        MessageLayout known = MessageLayout.builtIn(Frames.id(array, at));
        return known != null && known.seed() == seed;
    }

    private boolean hasKnownSender(int at) {
        return senders.get(Frames.source(array, at));
    }

    private Verdict judgeUnknown(int at, boolean paused) {
        int stop = at + Frames.length(array, at);
        // Only a likely frame of a new message keeps a frame inside it as its payload. Any other is damaged or noise.
        boolean likely = isPlausible(at, false)
                && (inStep || hasKnownSender(at))
                && MessageLayout.builtIn(Frames.id(array, at)) == null;
        int reach = likely ? stop : at;

        Verdict verdict = Verdict.FRAME;
        for (int inner = at + 1; inner < stop; inner++) {
            if (!mayStart(inner, false)) {
                continue;
            }
            if (!isWhole(inner)) {
                verdict = paused ? verdict : Verdict.UNFINISHED;
            } else if (inner + Frames.length(array, inner) >= reach && outranks(inner, at)) {
                return Verdict.FALSE_START;
            }
        }
        return verdict;
    }

    private boolean outranks(int inner, int outer) {
        int seed = Frames.seed(array, inner);
        return seed != Frames.NO_SEED && (isKnown(inner, seed) || hasKnownSender(inner) || !hasKnownSender(outer));
    }

    /**
     * Whether a frame ends the input, or comes from a known sender and is followed by another start. A frame inside
     * another, as in the transfer of a telemetry log, does neither.
     */
    private boolean hidesFrame(int from) {
        for (int at = from; at < end; at++) {
            if (isWhole(at) && isPlausible(at, false)) {
                int next = at + Frames.length(array, at);
                if ((next == end || (hasKnownSender(at) && mayStart(next, true)))
                        && Frames.seed(array, at) != Frames.NO_SEED) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean hasHeader(int at) {
        return Frames.isStart(array[at]) && at + Frames.headerBytes(array, at) <= end;
    }

    private boolean isWhole(int at) {
        return hasHeader(at) && at + Frames.length(array, at) <= end;
    }

    /** Judges as much of a header as has come. */
    private boolean mayStart(int at, boolean followsFrame) {
        if (hasHeader(at)) {
            return isPlausible(at, followsFrame);
        }
        return array[at] == Frames.START_1 || (array[at] == Frames.START_2 && (at + 2 >= end || hasKnownFlags(at)));
    }

    /** Signing is the only incompatible flag. */
    private boolean hasKnownFlags(int at) {
        return (array[at + 2] & 0xFE) == 0;
    }

    /** Whether a header is worth waiting for its frame, and computing its check sum. */
    private boolean isPlausible(int at, boolean followsFrame) {
        if (array[at] == Frames.START_2) {
            // No compatible flag is in use, but a frame may carry any.
            return hasKnownFlags(at)
                    && (array[at + 3] == 0 || followsFrame || MessageLayout.builtIn(Frames.id(array, at)) != null);
        }
        // Version 1 has no flags that tell a header from noise.
        if (followsFrame || hasKnownSender(at)) {
            return true;
        }
        MessageLayout known = MessageLayout.builtIn(Frames.id(array, at));
        int bytes = Frames.payloadBytes(array, at);
        return known != null && bytes >= known.baseBytes() && bytes <= known.fullBytes();
    }

    @Override
    @SuppressWarnings(
            "ByteBufferBackingArray") // Frames stay in heap buffers, between which a copy needs no native call.
    public boolean encode(ByteBuffer frame, int address, ByteBuffer out) {
        int length = frame.remaining();
        if (length > out.remaining()) {
            return false;
        }
        out.put(frame.array(), frame.arrayOffset() + frame.position(), length);
        return true;
    }
}
