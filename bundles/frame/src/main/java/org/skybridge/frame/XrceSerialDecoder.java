package org.skybridge.frame;

import static org.skybridge.frame.XrceSerialCodec.AGENT;
import static org.skybridge.frame.XrceSerialCodec.CLIENT;
import static org.skybridge.frame.XrceSerialCodec.CRC_BYTES;
import static org.skybridge.frame.XrceSerialCodec.ESCAPE;
import static org.skybridge.frame.XrceSerialCodec.ESCAPE_XOR;
import static org.skybridge.frame.XrceSerialCodec.FLAG;
import static org.skybridge.frame.XrceSerialCodec.HEADER_BYTES;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;

/**
 * The state machine of {@link XrceSerialCodec}: magic, header, payload, CRC, callback. A flag starts a frame in any
 * state.
 *
 * <p>It reads the input through a window, because an array is far quicker to scan than a buffer. A payload that comes
 * in one call and has no escapes is lent from the input; any other is put together in a buffer.
 */
final class XrceSerialDecoder {
    private static final int WINDOW_BYTES = 2048;
    private static final int ASSEMBLED = -1;

    private enum State {
        MAGIC,
        HEADER,
        PAYLOAD,
        CRC
    }

    private final boolean dials;
    private final FrameHandler handler;
    private final byte[] window = new byte[WINDOW_BYTES];
    private final FrameBuffer assembly = new FrameBuffer();

    /** Where in the input the window starts. */
    private int windowAt;

    private State state = State.MAGIC;

    /** Where in the input the frame's flag is. It is before the input if an earlier call brought it. */
    private int flagAt;

    private int pending;

    /** What to XOR the next byte with: not 0 after an escape. */
    private int unescape;

    /** The header or the CRC, as far as it has come. */
    private int field;

    private int fieldBytes;
    private int header;

    /** Where in the input the payload lies, or {@link #ASSEMBLED}. */
    private int payloadAt = ASSEMBLED;

    private int payloadBytes;

    /** The CRC of the first {@code summedBytes} of the payload. */
    private int crc;

    private int summedBytes;

    XrceSerialDecoder(boolean dials, FrameHandler handler) {
        this.dials = dials;
        this.handler = handler;
    }

    int pending() {
        return pending;
    }

    void decode(ByteBuffer input, int offset, int length) {
        int end = offset + length;
        input.limit(end);
        flagAt = offset - pending;
        for (windowAt = offset; windowAt < end; windowAt += WINDOW_BYTES) {
            int count = Math.min(end - windowAt, WINDOW_BYTES);
            input.get(windowAt, window, 0, count);
            scanWindow(input, count);
        }
        if (state == State.MAGIC) {
            pending = 0;
        } else {
            pending = end - flagAt;
            startAssembling(input);
        }
    }

    private void scanWindow(ByteBuffer input, int end) {
        int at = 0;
        while (at < end) {
            if (window[at] == FLAG) {
                begin(at++);
            } else if (state == State.MAGIC) {
                at = skipNoise(at, end);
            } else if (state == State.PAYLOAD) {
                at = payloadAt == ASSEMBLED ? assemble(at, end) : passOver(input, at, end);
                if (payloadBytes == header >>> 16) {
                    expect(State.CRC);
                }
            } else {
                at = readField(input, at, end);
            }
        }
    }

    private void begin(int at) {
        if (state != State.MAGIC) {
            handler.onFault(Fault.CUT_FRAME, windowAt + at - flagAt);
        }
        flagAt = windowAt + at;
        payloadAt = ASSEMBLED;
        unescape = 0;
        expect(State.HEADER);
    }

    private void expect(State next) {
        state = next;
        field = 0;
        fieldBytes = 0;
    }

    private int skipNoise(int from, int end) {
        byte[] bytes = window;
        int at = from;
        while (at < end && bytes[at] != FLAG) {
            at++;
        }
        handler.onFault(Fault.NOISE, at - from);
        return at;
    }

    private int readField(ByteBuffer input, int from, int end) {
        byte[] bytes = window;
        int wanted = state == State.HEADER ? HEADER_BYTES : CRC_BYTES;
        int value = field;
        int count = fieldBytes;
        int xor = unescape;
        int at = from;
        for (; count < wanted && at < end; at++) {
            int next = bytes[at];
            if (next == FLAG) {
                break;
            }
            if (next == ESCAPE && xor == 0) {
                xor = ESCAPE_XOR;
            } else {
                value |= ((next ^ xor) & 0xFF) << (8 * count++);
                xor = 0;
            }
        }
        field = value;
        fieldBytes = count;
        unescape = xor;
        if (count == wanted) {
            if (state == State.HEADER) {
                startPayload(windowAt + at);
            } else {
                finish(input, windowAt + at - flagAt);
            }
        }
        return at;
    }

    private void startPayload(int inputAt) {
        header = field;
        payloadAt = inputAt;
        payloadBytes = 0;
        summedBytes = 0;
        crc = 0;
        state = State.PAYLOAD;
    }

    /** Sums payload that can stay where it is. */
    private int passOver(ByteBuffer input, int from, int end) {
        byte[] bytes = window;
        int stop = Math.min(end, from + (header >>> 16) - payloadBytes);
        int at = from;
        for (; at < stop; at++) {
            int next = bytes[at];
            if (next >= ESCAPE && next <= FLAG) {
                break;
            }
        }
        crc = Crc.XRCE.update(crc, bytes, from, at);
        payloadBytes += at - from;
        summedBytes = payloadBytes;
        if (at < stop) {
            startAssembling(input);
        }
        return at;
    }

    private void startAssembling(ByteBuffer input) {
        if (payloadAt != ASSEMBLED) {
            input.get(payloadAt, assembly.array(payloadBytes), 0, payloadBytes);
            payloadAt = ASSEMBLED;
        }
    }

    private int assemble(int from, int end) {
        byte[] bytes = window;
        int count = payloadBytes;
        int wanted = Math.min(header >>> 16, count + end - from);
        byte[] payload = assembly.array(wanted);
        int xor = unescape;
        int at = from;
        for (; count < wanted && at < end; at++) {
            int next = bytes[at];
            if (next >= ESCAPE) {
                if (next == FLAG) {
                    break;
                }
                if (next == ESCAPE && xor == 0) {
                    xor = ESCAPE_XOR;
                    continue;
                }
            }
            payload[count++] = (byte) (next ^ xor);
            xor = 0;
        }
        payloadBytes = count;
        unescape = xor;
        return at;
    }

    private void finish(ByteBuffer input, int wireBytes) {
        state = State.MAGIC;
        if (payloadAt == ASSEMBLED) {
            crc = Crc.XRCE.update(crc, assembly.array(payloadBytes), summedBytes, payloadBytes);
        }
        int source = header & 0xFF;
        int destination = (header >> 8) & 0xFF;
        if (crc != field) {
            handler.onFault(Fault.BAD_CRC, wireBytes);
        } else if (payloadBytes == 0) {
            // No message is empty, but a 7E and a run of zeros, as other protocols send, passes the CRC.
            handler.onFault(Fault.NOISE, wireBytes);
        } else if (dials ? destination != CLIENT || source != AGENT : destination != AGENT) {
            handler.onFault(Fault.WRONG_ADDRESS, wireBytes);
        } else if (payloadAt == ASSEMBLED) {
            handler.onFrame(assembly.view(0, payloadBytes), source);
        } else {
            FrameBuffer.lend(input, payloadAt, payloadAt + payloadBytes, handler, source);
        }
    }
}
